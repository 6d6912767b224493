"""The list of notes, and their themes."""
