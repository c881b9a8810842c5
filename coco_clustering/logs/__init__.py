"""The result folder: its records and rows, and how it is written and read."""
