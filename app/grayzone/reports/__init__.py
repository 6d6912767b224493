"""Results as pictures and pages, made without Qt."""
