"""A reader for each kind of file, and for paired and wide tables."""
