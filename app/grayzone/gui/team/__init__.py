"""Agreement with colleagues, and settling disagreements."""
