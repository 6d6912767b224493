"""Graders that are trained on a truth: probes of hidden states, and baselines."""
