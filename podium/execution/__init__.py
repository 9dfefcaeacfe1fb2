"""Running the user's own code, and running fits on other machines."""
