"""The Graders tab."""
