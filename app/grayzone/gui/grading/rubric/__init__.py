"""Improving a rubric: edit it, try it on the labeled rows, and read the disagreements."""
