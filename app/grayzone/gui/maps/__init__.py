"""The Map tab: the canvas, its controls, its legend and the table."""
