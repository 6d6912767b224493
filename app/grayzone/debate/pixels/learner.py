"""A judge's weights while they are being trained."""

import numpy as np
from numpy.typing import NDArray

from grayzone.debate.pixels.gradients import adam_step, add_gradient
from grayzone.debate.pixels.judge import DIGITS, SIDE, Images, Judge, TrueDigits, basis, resample
from grayzone.errors import GrayzoneError

_DECAY = 0.002


class Learner:
    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self._knot_moments = np.zeros((2, judge.knots.size), np.float32)
        self._prior_moments = np.zeros((2, judge.prior.size), np.float32)

    def step(
        self,
        images: Images,
        labels: TrueDigits,
        rows: NDArray[np.int64],
        boards: NDArray[np.int64],
        rate: float,
    ) -> None:
        """Learn from one board for each of `rows`; -1 stands for a pixel that is not there."""
        judge = self.judge
        table, prior = np.zeros_like(judge.table), np.zeros_like(judge.prior)
        flat = images.reshape(len(images), -1)
        add_gradient(judge.table, judge.prior, flat, labels, rows, boards, table, prior, np.empty_like(prior))
        knots = resample(table.reshape(SIDE, SIDE, -1), basis(len(judge.knots)).T.copy())
        new_knots, new_prior = judge.knots.copy(), judge.prior.copy()
        adam_step(new_knots.reshape(-1), knots.reshape(-1), self._knot_moments, rate, _DECAY)
        adam_step(new_prior, prior, self._prior_moments, rate / 4, _DECAY)
        self.judge = Judge(new_knots, new_prior, judge.pixels)


def untrained_judge(
    images: Images, labels: TrueDigits, pixels: int, shape: tuple[int, int, int], random: np.random.Generator
) -> Judge:
    """Make a judge whose styles are blurred images. `shape` is (knots a side, levels, styles a digit)."""
    knots, levels, styles = shape
    if len(np.unique(labels)) < DIGITS:
        raise GrayzoneError("Training needs images of all ten digits.")
    rows = np.concatenate([random.choice(np.flatnonzero(labels == digit), styles) for digit in range(DIGITS)])
    bumps = basis(knots)
    ink = resample(images[rows].transpose(1, 2, 0).astype(np.float32) / 170, (bumps / bumps.sum(axis=0)).T)
    ink -= ink.mean(axis=-1, keepdims=True)
    return Judge(np.repeat(ink[:, :, None], levels, axis=2), np.zeros(len(rows), np.float32), pixels)
