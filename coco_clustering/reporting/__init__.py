"""From result folders to a report."""
