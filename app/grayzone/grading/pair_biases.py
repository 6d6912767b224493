"""The known biases of a grader of pairs: toward the side that is shown first, and the longer reply."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.grading.orders import SWAPPED
from grayzone.stats.intervals import Estimate, paired_gain, wilson
from grayzone.store.answers import Answers
from grayzone.store.kinds import Pair
from grayzone.store.opinions import Opinion


@dataclass(frozen=True)
class PairBiases:
    """A grader's biases. Each is None where no row could show it.

    `consistency` is the share of the rows asked in both orders on which it kept its verdict. The others are
    the share of its verdicts for that reply minus people's share, on the read rows, with a tie as half.
    """

    consistency: Estimate | None
    first_side_bias: Estimate | None
    length_bias: Estimate | None

    @classmethod
    def of(cls, orders: Sequence[Opinion], answers: Answers, longer: Ints) -> Self:
        """Measure a grader from its opinion in one order or both. For `longer`, see `longer_sides`."""
        leaning = np.append(Pair().values - 0.5, np.nan)
        said = np.array([leaning[each.classes(answers.names)] for each in orders])
        graded = ~np.isnan(said).any(axis=0)
        kept = (said[0] == said[-1])[graded]
        beyond_people, read = said - leaning[answers.labels], graded & answers.read & (answers.labels >= 0)
        shown_first = np.array([[-1 if each.name.endswith(SWAPPED) else 1] for each in orders])
        return cls(
            wilson(int(kept.sum()), len(kept)) if len(orders) > 1 and len(kept) else None,
            _mean((beyond_people * shown_first).mean(axis=0), read),
            _mean(beyond_people.mean(axis=0) * longer, read & (longer != 0)),
        )

    def __str__(self) -> str:
        said = [f"It keeps its verdict in both orders on {self.consistency:.1%}."] if self.consistency else []
        replies = ("the side shown first", self.first_side_bias), ("the longer reply", self.length_bias)
        if more := [f"{reply} by {bias:+z.0%}" for reply, bias in replies if bias]:
            said.append(f"Beyond people, it prefers {', and '.join(more)}.")
        return " ".join(said)


def _mean(differences: Floats, rows: Bools) -> Estimate | None:
    return paired_gain(differences[rows], np.flatnonzero(rows)) if rows.any() else None
