"""The window. This file imports nothing, since worker processes load modules from this package."""
