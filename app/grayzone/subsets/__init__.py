"""Picking out rows: by search, and by label, column or score."""
