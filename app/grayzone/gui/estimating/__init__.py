"""The Progress tab: rates, accuracy, the learning curve and audits."""
