"""From data frames to matplotlib Axes."""
