"""Debates before a judge: over pixels, and in words."""

from grayzone.debate.pixels.experiments import bench, train
from grayzone.debate.pixels.judge import load_judge

__all__ = ["bench", "load_judge", "train"]
