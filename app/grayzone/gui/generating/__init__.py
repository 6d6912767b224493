"""Having LLMs reply to scenarios."""
