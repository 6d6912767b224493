"""The Debate tab."""
