"""From the tags that were given to a chance of each tag on every row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from grayzone.arrays import Floats, Ints
from grayzone.labeling.bare_prediction import BarePrediction, with_chance_of_none
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.prediction import Prediction, fit
from grayzone.store.kinds import NO, YES, Tags
from grayzone.store.tags import HAS, LACKS, TagAnswers


@dataclass(frozen=True, eq=False)
class TagPrediction(BarePrediction):
    """A yes/no prediction for each tag."""

    evidence: Evidence
    parts: Sequence[Prediction]
    marks: Ints

    @classmethod
    def of(cls, evidence: Evidence, aided: Sequence[Evidence], answers: TagAnswers) -> Self:
        """Fit each tag to its own `aided` evidence."""
        marks = answers.marks
        parts = [
            fit(own, marks[:, at].astype(int), [YES, NO], answers.in_bulk) for at, own in enumerate(aided)
        ]
        return cls(_chances([x.probabilities for x in parts], marks), evidence, parts, marks, kind=Tags())

    @cached_property
    def held_out(self) -> Floats:
        return _chances([each.held_out for each in self.parts], self.marks)

    @cached_property
    def by_text(self) -> Floats:
        return _chances([each.by_text for each in self.parts], self.marks)

    def for_queue(self, rows: Ints) -> Floats:
        """Return the yes and no of the tag that is most in doubt on each row."""
        sureness = np.abs(self.probabilities[rows, :-1] - 0.5).min(axis=1, initial=0.5)
        return np.column_stack([0.5 + sureness, 0.5 - sureness])

    @property
    def view_weights(self) -> dict[str, float]:
        return {name: view.prior_weight for name, view in self.evidence.views.items()}


def _chances(parts: Sequence[Floats], marks: Ints) -> Floats:
    chances = np.zeros(marks.shape)
    for at, own in enumerate(parts):
        # A tag that every reading lacks is rare. One that nobody has said no to could be anywhere.
        has, lacks = (np.count_nonzero(marks[:, at] == each) for each in (HAS, LACKS))
        chances[:, at] = np.where(own.any(axis=1), own[:, HAS], 0.5 if has else 0.5 / (lacks + 1))
    return with_chance_of_none(chances)
