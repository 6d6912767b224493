"""Which rows are shown and selected: the query, the menu that writes it, and the selection."""
