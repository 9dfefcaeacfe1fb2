"""The parts of the report that only the rating tasks have."""
