"""Results as pictures and pages, made without Qt."""

PICTURE_SUFFIXES = (".svg", ".png", ".pdf")
