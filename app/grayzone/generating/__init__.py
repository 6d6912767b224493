"""Having LLMs reply to scenarios, into a project."""
