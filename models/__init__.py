"""Trained debate judges, each with its card."""
