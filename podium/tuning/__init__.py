"""Tuning: what the searches are judged on, and the order in which they run."""
