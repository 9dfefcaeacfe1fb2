"""A pipeline on a competition's split: its estimate, its leaderboard, and the worth of a change."""
