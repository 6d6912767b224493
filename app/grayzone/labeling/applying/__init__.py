"""Saving the model, and labeling responses that are not in the project."""
