"""Which of the audits' answers count."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from grayzone.arrays import Bools
from grayzone.stats.sampling import Sample
from grayzone.stats.weights import Weights
from grayzone.store.answers import Answers
from grayzone.store.question import Question


@dataclass(frozen=True, eq=False)
class AuditAnswers:
    """The audits as far as they were worked through, with their `numbers` and the steps of their `starts`.

    `outdated` rows were read before one of the `late_classes` was there to choose, so say nothing about it.
    """

    samples: list[Sample]
    numbers: list[int]
    starts: list[int]
    outdated: Bools
    late_classes: list[str]

    @classmethod
    def of(cls, question: Question, answers: Answers) -> Self:
        drawn, read = question.audits.samples(), answers.read
        first_steps = question.history.first_readings([row for each in drawn for row in each.rows.tolist()])
        begun = {at: each.reached(read) for at, each in enumerate(drawn) if len(each.reached(read).rows)}
        steps = {at: {first_steps[row] for row in drawn[at].rows if row in first_steps} for at in begun}
        starts = [min(own, default=0) for own in steps.values()]
        outdated, late_classes = np.zeros_like(read), []
        births = question.history.unconfirmed_classes()
        for each in answers.classes:
            birth = births.get(each.id, 0)
            # A script that answers an audit adds each class as it first needs it, with all of them in mind.
            knowing = [at for at in begun if birth in steps[at]]
            if any(start < birth and at not in knowing for at, start in zip(begun, starts, strict=True)):
                older = read & ~question.history.read_since(birth)
                for at in knowing:
                    older[drawn[at].rows] = False
                if older.any():
                    outdated |= older
                    late_classes.append(each.name)
        return cls(list(begun.values()), [at + 1 for at in begun], starts, outdated, late_classes)

    @cached_property
    def weights(self) -> Weights:
        return Weights.of(self.samples, len(self.outdated))

    def outdated_rows(self) -> list[int]:
        """The audits' first, in their order."""
        rows = [*(row for each in self.samples for row in each.rows.tolist()), *np.flatnonzero(self.outdated)]
        return [int(row) for row in dict.fromkeys(rows) if self.outdated[row]]
