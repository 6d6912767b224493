"""The Graders tab, and starting runs of graders and probes."""
