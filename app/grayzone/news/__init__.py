"""What is new about the rows that were added last."""
