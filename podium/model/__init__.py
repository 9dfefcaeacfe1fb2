"""The fitted model that a caller keeps: in their own ids and frames, and as a file."""
