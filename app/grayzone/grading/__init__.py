"""Graders, which give an opinion on rows without a person, and how well they do."""
