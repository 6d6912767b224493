"""The pixel debate as a study: what its organizer and its participants see."""
