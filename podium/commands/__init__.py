"""One module for each command: a function from a folder and options to a result."""
