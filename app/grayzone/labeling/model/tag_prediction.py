"""From the tags that were given to a chance of each tag on every row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from grayzone.arrays import Bools, Floats, Ints, fixed_sample
from grayzone.labeling.bare_prediction import BarePrediction, with_chance_of_none
from grayzone.labeling.model.blend import as_shares
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.examples import TrainingSet
from grayzone.labeling.model.prediction import Prediction, fit, fit_each
from grayzone.store.kinds import NO, YES, Tags
from grayzone.store.tags import HAS, LACKS, UNREAD

# Until a tag has this many nos, rows that were read before it existed stand in for the rest.
_ENOUGH_NOS = 20
# Where those are too few, so do random rows: this many nos for each yes that came without the other tags.
_NOS_FOR_A_KEPT_YES, _MOST_RANDOM_NOS = 4, 400
_MOST_PHRASES_OF_A_TAG, _LEAST_CHANCE_SHOWN = 3, 0.2


@dataclass(frozen=True, eq=False)
class TagPrediction(BarePrediction):
    """A yes/no prediction for each tag. `marks` (n_rows, n_tags) are the given ones."""

    evidence: Evidence
    parts: Sequence[Prediction]
    marks: Ints

    @classmethod
    def of(
        cls,
        evidence: Evidence,
        aided: Sequence[Evidence],
        marks: Ints,
        bulk: Bools | None = None,
        answered: Bools | None = None,
    ) -> Self:
        """Fit each tag, with the signals of its own `aided` evidence.

        A theme gives its tag only yeses, which would make it seem common. Most likely the other rows that
        were read lack it, so they teach the model as nos for a while. They stay unread for the tag.
        """
        read = np.zeros(0, dtype=int)
        if answered is not None:
            read = np.flatnonzero(answered if bulk is None else answered & ~bulk)
        sets, partly_read = [], read[(marks[read] == UNREAD).any(axis=1)]
        for own, labels in zip(aided, marks.T.astype(int, order="C"), strict=True):
            unread, lacking = read[labels[read] == UNREAD], _ENOUGH_NOS - int((labels == LACKS).sum())
            if lacking > 0 and HAS in labels and own.signals is None:
                labels[unread[fixed_sample(len(unread), lacking)]] = LACKS
                wanted = min(_NOS_FOR_A_KEPT_YES * int((labels[partly_read] == HAS).sum()), _MOST_RANDOM_NOS)
                if (lacking := wanted - int((labels == LACKS).sum())) > 0:
                    others = np.flatnonzero(labels == UNREAD)
                    labels[others[fixed_sample(len(others), lacking)]] = LACKS
            sets.append(TrainingSet.from_labels(labels, evidence.point_of_row, bulk))
        each = [replace(evidence, signals=own.signals) for own in aided]
        return cls._of_parts(evidence, fit_each(each, sets, [YES, NO]), marks)

    @classmethod
    def _of_parts(cls, evidence: Evidence, parts: Sequence[Prediction], marks: Ints) -> Self:
        chances = np.empty(marks.shape, order="F")
        for part, given, own in zip(parts, marks.T, chances.T, strict=True):
            own[:] = part.probabilities[:, HAS] if part.ensemble else _unfitted(part.probabilities, given)
            # A row that stood in for a no must not be judged by that.
            if len(stand_ins := part.examples.rows[given[part.examples.rows] == UNREAD]):
                own[stand_ins] = part.held_out[stand_ins, HAS]
        return cls(with_chance_of_none(chances), evidence, parts, marks, kind=Tags())

    @cached_property
    def held_out(self) -> Floats:
        chances = self.probabilities[:, :-1].copy()
        for at, part in enumerate(self.parts):
            marks, examples = self.marks[:, at], part.examples
            rows = np.flatnonzero(marks != UNREAD)
            if part.ensemble:
                chances[rows, at] = part.held_out[rows, HAS]
                # Without its only yes or its only no, a tag would have no fit.
                lone = examples.rows[np.bincount(examples.classes)[examples.classes] == 1]
                rows = lone[marks[lone] != UNREAD]
            if len(rows):
                unfitted = fit(part.evidence, np.full(len(marks), UNREAD), [YES, NO])
                chances[rows, at] = _unfitted(unfitted.probabilities, marks, leaves_out=True)[rows]
        return with_chance_of_none(chances)

    @property
    def aided(self) -> bool:
        return any(part.aided for part in self.parts)

    def unaided(self) -> Self:
        """Return the prediction as it would be without graders and reference."""
        return self._of_parts(self.evidence, [part.unaided() for part in self.parts], self.marks)

    @property
    def class_ids(self) -> Ints:
        return np.arange(self.probabilities.shape[1])

    def opinions_of(self, row: int) -> dict[str, Floats]:
        """Return the chance of each tag and of none, by each member."""
        each = [part.opinions_of(row) if part.ensemble else {} for part in self.parts]
        blended = list(zip(each, self.probabilities[row], strict=False))
        return {
            name: with_chance_of_none(np.array([[x[name][HAS] if name in x else p for x, p in blended]]))[0]
            for name in dict.fromkeys(name for own in each for name in own)
        }

    def weighed_phrases(self, row: int, count: int = 6) -> list[tuple[str, int, float]]:
        """Return the phrases that speak for the two likeliest tags, each with its tag's place."""
        found: dict[str, tuple[str, int, float]] = {}
        for at in self._likeliest_first(row, _LEAST_CHANCE_SHOWN)[:2]:
            own = [(phrase, at, x) for phrase, mark, x in self.parts[at].weighed_phrases(row) if mark == HAS]
            for each in own[:_MOST_PHRASES_OF_A_TAG]:
                found.setdefault(each[0], each)
        return list(found.values())[:count]

    def deciding_phrases(self, row: int) -> list[tuple[str, int]]:
        for at in self._likeliest_first(row, 0.5):
            if phrases := self.parts[at].deciding_phrases(row):
                return [(phrase, at) for phrase, _ in phrases]
        return []

    @property
    def view_weights(self) -> dict[str, float]:
        """Return each view's mean share of the tags' weights."""
        views = self.evidence.views
        each = [list(x.view_weights.values()) for x in self.parts] or [
            [x.prior_weight for x in views.values()]
        ]
        return dict(zip(views, as_shares(np.array(each)).mean(axis=0).tolist(), strict=True))

    def _likeliest_first(self, row: int, least: float) -> list[int]:
        chances = self.probabilities[row, :-1]
        return [at for at in np.argsort(-chances, kind="stable").tolist() if chances[at] > least]


def _unfitted(by_verdicts: Floats, marks: Ints, *, leaves_out: bool = False) -> Floats:
    """Return the chances of a tag that lacks a yes or a no: by graders' verdicts, or else even.

    Each no makes it rarer among the rows that the graders take alike. A row `leaves_out` its own.
    """
    chances = np.where(by_verdicts.any(axis=1), by_verdicts[:, HAS], 0.5)
    sides, lacks = (chances > 0.5).astype(int), marks == LACKS
    return np.asarray(chances / (1 + np.bincount(sides, lacks, 2)[sides] - lacks * leaves_out))
