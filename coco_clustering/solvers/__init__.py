"""The solver protocol, the built-in solvers, and loading a user's."""
