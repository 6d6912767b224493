"""Grouping notes into themes, with no LLM, and the edits that an analyst makes to them."""
