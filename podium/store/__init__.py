"""What Podium keeps in the work folder: runs, cached fits and tuned settings."""
