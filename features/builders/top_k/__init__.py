"""Features of a user's candidates in a top-k task. Pairs come user by user."""
