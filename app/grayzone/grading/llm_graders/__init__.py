"""Asking LLMs to grade rows: the prompts, the plan, the run and the answers."""
