"""Splitters: each holds rows out in the way that its kind of test set was made."""
