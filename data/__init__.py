"""The demo sets."""
