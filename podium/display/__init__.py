"""Results for a person to read, in a terminal or in a notebook."""
