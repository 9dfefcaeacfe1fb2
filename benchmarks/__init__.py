"""Scores and timings beside the peers. Not installed; `make bench` runs them."""
