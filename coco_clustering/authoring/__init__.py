"""Making a suite from tables of points."""
