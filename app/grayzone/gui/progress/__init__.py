"""The Progress tab: rates, accuracy, the learning curve, and the checks on the labels."""
