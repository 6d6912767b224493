"""From a few labels to a prediction for every row, and which row to label next."""
