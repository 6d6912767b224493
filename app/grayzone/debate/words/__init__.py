"""Debates in words between LLMs, about a row or a free question."""
