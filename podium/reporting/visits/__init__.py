"""The parts of the report that only `visits` has."""
