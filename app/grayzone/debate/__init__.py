"""Debates before a judge: over pixels, and in words."""

from grayzone.debate.pixels.experiments import bench, train
from grayzone.debate.pixels.judge import load_judge
from grayzone.debate.study.decks import deck
from grayzone.debate.study.findings import results

__all__ = ["bench", "deck", "load_judge", "results", "train"]
