"""Joins what a project holds to the model: predictions, and the table that is exported."""
