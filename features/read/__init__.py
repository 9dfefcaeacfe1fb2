"""Readers for competition files as people really save them."""
