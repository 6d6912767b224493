"""Scoring graders against a truth."""
