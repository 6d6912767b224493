"""Audits, class rates with their intervals, the learning curve and the report."""
