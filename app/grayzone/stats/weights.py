"""What each row stands for, once all rounds of all audits are taken together.

Each round gives an unbiased estimate, whatever came before it, and the rounds are averaged. That is Des Raj's
ordered estimator; with chances that follow a model, see Zrnic and Candès, arXiv 2403.03208.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from grayzone.arrays import Bools, Floats, Ints

# A stretch counts as worked through where more than two rows in three have an answer.
_ANSWERS_PER_GAP = 2


class Round(NamedTuple):
    """The `rows` that were drawn at once, in random order, with the `chances` that each had.

    `says` is how much the round counts in each stratum, beside other rounds. `left_out` has a packed bit for
    each row that could not be drawn, as it was read or drawn already.
    """

    rows: Ints
    chances: Floats
    says: Floats
    left_out: Ints

    def first(self, count: int) -> "Round":
        """Return the round's first rows, which are a random sample themselves."""
        part = min(count / max(len(self.rows), 1), 1)
        return Round(self.rows[:count], self.chances[:count] * part, self.says * part, self.left_out)


@dataclass(frozen=True, eq=False)
class Sample:
    """One audit's rounds. `strata` has each row's stratum, or -1 for a row that the audit is not about."""

    strata: Ints
    rounds: Sequence[Round]
    audit: int = 0

    @property
    def rows(self) -> Ints:
        """The drawn rows, in the order served."""
        return np.concatenate([np.zeros(0, dtype=np.int64), *(each.rows for each in self.rounds)])

    def reached(self, answered: Bools, out_of_turn: Sequence[int] = ()) -> Self:
        """Return the start of the sample that has been worked through.

        Answers far beyond it do not count, since whatever picked them out may favor hard or easy rows.
        For that reason, the answers on rows `out_of_turn` count within it, but do not lengthen it.
        """
        progress = np.where(answered[self.rows], ~np.isin(self.rows, out_of_turn), -_ANSWERS_PER_GAP)
        left, rounds = int(np.cumsum([0, *progress]).argmax()), []
        for each in self.rounds:
            if left > 0 and len(each.rows):
                rounds.append(each.first(left))
            left -= len(each.rows)
        return replace(self, rounds=rounds)

    def covered(self, answered: Bools) -> Bools:
        """Mark the rows of each stratum in which a drawn row has an answer."""
        has_answer = np.zeros(self.strata.max(initial=0) + 2, dtype=bool)
        has_answer[self.strata[self.rows[answered[self.rows]]]] = True
        return has_answer[self.strata]


class Weights(NamedTuple):
    """Each row's weights, as (n_rows,). Its chance of being drawn is p, in the simple case of one round."""

    drawn: Bools
    correction: Floats
    """By how much a read row's error counts: 1/p - 1 if it was drawn, and -1 if it was read otherwise."""
    variance: Floats
    """By how much a drawn row's squared error counts: (1/p - 1) / p."""
    coverage: Floats
    """1 where the samples speak for a row, and 0 where none could draw it."""
    audit_size: Floats
    """How many rows a drawn row's audit has."""

    @classmethod
    def of(cls, samples: Sequence[Sample], row_count: int) -> "Weights":
        """Each round is unbiased given those before it, so their errors are uncorrelated."""
        drawn, (stands_for, variance, audit_size) = np.zeros(row_count, dtype=bool), np.zeros((3, row_count))
        rounds = [(sample, each) for sample in samples for each in sample.rounds]
        if not rounds:
            return cls(drawn, stands_for, variance, np.zeros(row_count), audit_size)
        for sample in samples:
            audit_size[sample.rows] = len(sample.rows)
        cells, first_rows = _cells(samples, row_count)
        sizes = np.bincount(cells)
        # A round's say in a stratum is spread over the stratum's rows, and so over the cells that it holds.
        spread = {id(each): np.bincount(each.strata + 1, minlength=2)[1:].clip(1) for each in samples}
        says = np.array(
            [
                _padded(each.says, spread[id(sample)])[sample.strata[first_rows]] * sizes
                for sample, each in rounds
            ]
        )
        shares = says / says.sum(axis=0).clip(1e-300)
        coverage = shares.sum(axis=0)[cells]
        ever_left_out = np.bitwise_or.reduce([_bytes(each.left_out, row_count) for _, each in rounds])
        special = np.flatnonzero(np.unpackbits(ever_left_out, count=row_count))
        for (_, each), share in zip(rounds, shares, strict=True):
            is_out = _bytes(each.left_out, row_count)[special >> 3] >> (7 - (special & 7)) & 1
            coverage[special] -= share[cells[special]] * is_out
            own = share[cells[each.rows]] / each.chances
            drawn[each.rows] = True
            stands_for[each.rows] += own
            variance[each.rows] += own**2 * (1 - each.chances)
        coverage = coverage.round(12).clip(0, 1)
        return cls(drawn, stands_for - coverage, variance, coverage, audit_size)

    @property
    def gap(self) -> Floats:
        """How many rows an unread row leaves unknown: all it was drawn for, or itself if out of reach."""
        return self.correction + 1

    def take(self, rows: Ints) -> "Weights":
        return Weights(self.drawn[rows], *(each[rows] for each in self[1:]))


def _cells(samples: Sequence[Sample], row_count: int) -> tuple[Ints, Ints]:
    """Number the sets of rows that share a stratum in every audit. Return each row's, and a row of each."""
    cells = np.zeros(row_count, dtype=np.int64)
    for strata in {id(each.strata): each.strata for each in samples}.values():
        pairs = cells * (int(strata.max(initial=0)) + 2) + strata + 1
        if pairs.max(initial=0) < 4 * row_count:
            cells = (np.cumsum(np.bincount(pairs) > 0) - 1)[pairs]
        else:
            cells = np.unique(pairs, return_inverse=True)[1]
    rows = np.zeros(cells.max(initial=0) + 1, dtype=np.int64)
    rows[cells] = np.arange(row_count)
    return cells, rows


def _padded(says: Floats, sizes: Ints) -> Floats:
    """Return the say for each row of each stratum, and a last 0 for the rows outside."""
    return np.append(says[: len(sizes)] / sizes[: len(says)], 0)


def _bytes(bits: Ints, row_count: int) -> Ints:
    length = (row_count + 7) // 8
    return bits[:length] if len(bits) >= length else np.pad(bits, (0, length - len(bits)))
