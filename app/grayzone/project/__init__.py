"""The one way into the core, for the window, the commands and scripts alike."""
