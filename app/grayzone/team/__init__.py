"""Working with colleagues: taking in their labels, agreement and disagreements."""
