"""Choosing an LLM, and agreeing to what is sent to it."""
