"""The pixel-reveal debate of Irving, Christiano and Amodei (arXiv 1805.00899, section 3.1)."""

from grayzone.debate.judge import load_judge

__all__ = ["load_judge"]
