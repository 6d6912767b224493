"""The main window: its start screen, menus, keys and tabs."""
