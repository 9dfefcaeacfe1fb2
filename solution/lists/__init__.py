"""Top lists: businesses for a user, and businesses like another."""
