"""What an audit of some size should buy, before it is drawn."""

from dataclasses import dataclass, replace

import numpy as np

from grayzone.arrays import Floats, Ints
from grayzone.estimating.audit import audit_weights
from grayzone.estimating.estimates import Estimator
from grayzone.estimating.groups import By
from grayzone.stats.sampling import Sample, capped_chances
from grayzone.stats.totals import foresee_margins
from grayzone.stats.weights import Weights

_SIZES_TRIED = 24
_FIRST_SIZE = 10


@dataclass(frozen=True, eq=False)
class AuditPlan:
    """Half the width of the rates' intervals, on average over groups and classes, for audits of each size.

    It takes the model to be wrong as often as it expects, and counts the audits that are done.
    """

    sizes: Ints
    margins: Floats

    @property
    def unread(self) -> int:
        return int(self.sizes[-1])

    def margin(self, count: int) -> float:
        """The margin, as a fraction, that `count` more audit labels should give."""
        return float(np.interp(np.log1p(count), np.log1p(self.sizes), self.margins))

    def count(self, margin: float) -> int | None:
        """The labels that `margin` needs. None if there are too few prompts for it, however many are read."""
        if margin < self.margins[-1]:
            return None
        size = np.expm1(np.interp(-margin, -self.margins, np.log1p(self.sizes)))
        return min(int(np.ceil(size - 1e-6)), self.unread)


def plan_audit(estimator: Estimator, by: By) -> AuditPlan:
    groups, row_labels = estimator.groups(by), estimator.row_labels
    rows, read = groups.rows, row_labels.answers.read
    weights, guesses = audit_weights(row_labels, groups), estimator.guesses[rows]
    unread = int(np.count_nonzero(weights))
    tried = np.geomspace(min(_FIRST_SIZE, unread or 1), unread or 1, _SIZES_TRIED).round().astype(int)
    sizes = np.unique([0, *tried.clip(max=unread)])
    planned = Sample(np.zeros(0, dtype=int), weights, estimator.subset.mask)
    earlier = np.bincount(groups.codes, (estimator.audits.weights.drawn & read)[rows]).astype(float)
    from_prompts, margins = estimator.prompt_margins(groups), []
    for size in sizes.tolist():
        chances = capped_chances(weights, size)
        together = Weights.of([*estimator.audits.samples, replace(planned, chances=chances)], len(read))
        drawn = earlier + np.bincount(groups.codes, chances[rows])
        noise = foresee_margins(guesses, read[rows], together.take(rows), groups.codes, drawn)
        margins.append(np.hypot(noise / groups.sizes[:, None] * (size < unread), from_prompts).mean())
    return AuditPlan(sizes, np.minimum.accumulate(margins))
