"""The pixel game and its results."""
