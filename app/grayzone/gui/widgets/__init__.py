"""The theme, and the parts that every panel is built from."""
