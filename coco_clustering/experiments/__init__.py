"""Seeded trials, where they run, and where their results go."""
