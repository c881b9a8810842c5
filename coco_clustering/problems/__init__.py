"""Datasets, suite files and the objective."""
