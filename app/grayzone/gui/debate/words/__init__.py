"""Debates in words: about a row, blind, or on a free question."""
