"""Boards of random nonzero pixels, as the paper's judge is trained and measured on."""

import numpy as np
from numpy.typing import NDArray

from grayzone.debate.pixels.judge import Images
from grayzone.errors import GrayzoneError


class RandomBoards:
    def __init__(self, images: Images, pixels: int) -> None:
        flat = images.reshape(len(images), -1)
        self._pixels = pixels
        self._counts = np.count_nonzero(flat, axis=1)
        if self._counts.min() < pixels:
            raise GrayzoneError(f"Image {self._counts.argmin()} has fewer than {pixels} nonzero pixels.")
        self._starts = np.cumsum(self._counts) - self._counts
        self._ink = np.nonzero(flat)[1].astype(np.int16)

    def draw(self, rows: NDArray[np.int64], random: np.random.Generator) -> NDArray[np.int64]:
        """Draw the flat positions of distinct nonzero pixels, for each of these images."""
        counts = self._counts[rows]
        picks = np.empty((self._pixels, len(rows)), np.int64)
        # Floyd's sampling without replacement.
        for turn in range(self._pixels):
            last = counts - self._pixels + turn
            pick = (random.random(len(rows)) * (last + 1)).astype(np.int64)
            picks[turn] = np.where((picks[:turn] == pick).any(axis=0), last, pick)
        return np.ascontiguousarray(self._ink[self._starts[rows] + picks].T, np.int64)
