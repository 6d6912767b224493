"""Talking to language models: on a server, or on this machine."""
