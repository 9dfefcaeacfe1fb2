"""Feature builders: plain functions from what is known, and the pairs asked about, to a frame."""
