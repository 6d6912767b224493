"""The SQLite project file: responses, questions with their label history, and cached arrays."""
