"""From files to responses, one reader a format, and from labeled rows back to files."""
