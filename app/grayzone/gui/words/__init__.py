"""Debates in words: about a response, blind, or on a free question."""
