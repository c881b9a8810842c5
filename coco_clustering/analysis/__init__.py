"""Pure functions from trials to data frames."""
