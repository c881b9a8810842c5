"""The command line: it reads the options, calls the other parts, and gives the exit status."""
