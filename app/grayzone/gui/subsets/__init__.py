"""Which rows are shown and selected: search, filters and the selection."""
