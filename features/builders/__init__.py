"""Feature builders: plain functions from the data and the queries to a frame."""
