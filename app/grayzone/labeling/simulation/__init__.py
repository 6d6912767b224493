"""Replaying the queue and the model against known answers."""
