"""Random samples in which every row's chance is known."""

from dataclasses import dataclass

import numpy as np

from grayzone.arrays import Bools, Floats, Ints

# A stretch counts as worked through where more than two rows in three have an answer.
_ANSWERS_PER_GAP = 2


@dataclass(frozen=True, eq=False)
class Sample:
    """The drawn `rows`, in random order, and each row's chance of being drawn.

    `chances` is (n_rows,), and 0 for a row that could not be drawn. `scope` is the rows that the sample
    speaks for, those read before it included, and None for all.
    """

    rows: Ints
    chances: Floats
    scope: Bools | None = None

    def reached(self, answered: Bools) -> "Sample":
        """Return the start of the sample that has been worked through, which is a random sample itself.

        Answers far beyond it do not count, since whatever picked them out may favor hard or easy rows.
        """
        merit = np.cumsum([0, *np.where(answered[self.rows], 1, -_ANSWERS_PER_GAP)])
        length = int(merit.argmax())
        return Sample(self.rows[:length], self.chances * length / max(len(self.rows), 1), self.scope)


def draw_sample(weights: Floats, spread_over: Ints, size: int, random: np.random.Generator) -> Sample:
    """Draw distinct rows with chances in proportion to `weights`, as far as none exceeds 1.

    Rows are lined up by `spread_over` and taken at even steps (Madow's systematic sampling), so each
    of its values gets its share of the sample.
    """
    size = min(size, int(np.count_nonzero(weights)))
    chances = capped_chances(weights, size)
    line = np.lexsort((random.random(len(weights)), spread_over))
    line = line[(chances[line] > 0) & (chances[line] < 1)]
    certain = np.flatnonzero(chances == 1)
    steps = random.random() + np.arange(size - len(certain))
    drawn = line[np.searchsorted(np.cumsum(chances[line]), steps, side="right").clip(max=len(line) - 1)]
    return Sample(random.permutation(np.concatenate([certain, drawn])), chances)


def capped_chances(weights: Floats, size: int) -> Floats:
    """Return chances that add up to `size`, which is at most the number of rows with any weight."""
    certain = np.zeros(len(weights), dtype=bool)
    while True:
        others = np.where(certain, 0.0, weights)
        chances = others * (size - certain.sum()) / (others.sum() or 1)
        if not (over := chances > 1 - 1e-9).any():
            return np.where(certain, 1.0, chances)
        certain |= over
