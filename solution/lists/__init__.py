"""Top lists: items for a user, and items like another."""
