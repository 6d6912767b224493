"""Checking a reading against its file, so that a file is never misread in silence.

Each check looks at a sample of the rows, and returns a `Fault` or None.
"""
