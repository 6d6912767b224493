"""Comparing two groups of rows, such as two LLMs' runs."""
