"""Getting to a project: the start screen and the import preview."""
