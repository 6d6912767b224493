"""Sampling, intervals and agreement: arrays in, numbers out."""
