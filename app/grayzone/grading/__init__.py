"""Scoring responses for deception: LLM graders, probes and baselines."""
