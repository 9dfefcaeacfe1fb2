"""Top-k: retrievers each list items for a user, and a stacker ranks what they found."""
