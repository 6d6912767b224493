"""The Rates tab: rates, accuracy, the learning curve and audits."""
