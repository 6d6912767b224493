"""How a grader's opinions, or the comparison with a reference, become a few numbers for each row."""

from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np

from grayzone.arrays import Floats
from grayzone.store.opinions import Opinion

_MOST_WORDS = 30
_KNOTS = 41
_FARTHEST = 3.0


@dataclass(frozen=True)
class Scale:
    """A way to turn a column into numbers, learned from a project's rows.

    Its readings are NaN where a row has nothing.
    """

    kind: Literal["verdicts", "numbers", "reference"]
    column: str
    center: list[float]
    """The mean reading."""
    words: list[str] = field(default_factory=list)
    knots: list[float] = field(default_factory=list)
    """Numbers as the grader gives them, in order. `readings` has what each becomes."""
    readings: list[list[float]] = field(default_factory=list)
    coverage: float = 1.0
    """The share of the project's rows that have a reading."""
    is_smoothed: bool = False
    """Whether the grader has said enough for the text to predict its opinion of other rows."""
    oddness: float = 0.0
    """The probability that the grader's opinions have nothing to do with the text."""

    @classmethod
    def of_grader(cls, opinion: Opinion) -> Self | None:
        """Learn a grader's scale, or return None if it has said nothing, or the same number throughout."""
        if opinion.words:
            counts = np.bincount(opinion.verdicts[opinion.present])
            kept = np.argsort(-counts, kind="stable")[: min(_MOST_WORDS, np.count_nonzero(counts))]
            shares, words = counts[kept] / counts[kept].sum(), [opinion.words[at] for at in kept]
            # A lone verdict differs only from saying nothing.
            shares = shares if len(words) > 1 else shares * opinion.present.mean()
            return cls("verdicts", opinion.column, shares.tolist(), words) if words else None
        scores = np.sort(opinion.scores[np.isfinite(opinion.scores)])
        if len(scores) == 0 or scores[0] == scores[-1]:
            return None
        knots = np.unique(np.quantile(scores, np.linspace(0, 1, _KNOTS), method="nearest"))
        # Ranks are proof against outliers and odd units, while values keep the gaps that ranks close.
        ranks = np.searchsorted(scores, knots) + np.searchsorted(scores, knots, "right")
        readings = []
        for each in (knots / np.abs(knots).max(), ranks):
            own = np.interp(scores, knots, each)
            readings.append((((each - own.mean()) / own.std()).clip(-_FARTHEST, _FARTHEST) / 2).tolist())
        return cls("numbers", opinion.column, [0, 0], knots=knots.tolist(), readings=readings)

    @classmethod
    def of_reference(cls, column: str, shares: Floats) -> Self | None:
        """Learn a scale from the shares of `compare`, or return None if no row has a reference."""
        known = shares[~np.isnan(shares[:, 0])]
        if not len(known):
            return None
        # The shares are small throughout where references are long.
        units = 1 / (known.std(axis=0).clip(0.02) * np.sqrt(shares.shape[1]))
        return cls("reference", column, (known.mean(axis=0) * units).tolist(), readings=[units.tolist()])

    def read(self, given: Opinion | Floats) -> Floats:
        """Return (n_rows, len(center)) readings, from a grader's opinion or from the shares of `compare`."""
        if not isinstance(given, Opinion):
            return np.asarray(given * np.array(self.readings[0]), dtype=np.float32)
        if self.kind == "numbers":
            scores = np.full(len(given.scores), np.nan) if given.words else given.scores
            return np.column_stack([np.interp(scores, self.knots, each) for each in self.readings])
        places = np.append(given.class_of_word(self.words), -1)
        one_hot = np.vstack([np.eye(len(self.words)), np.full(len(self.words), np.nan)])
        return np.asarray(one_hot[places[given.verdicts]], dtype=np.float32)

    def named_classes(self, class_names: list[str]) -> Floats:
        """Return a (len(center), n_classes) matrix with 1 where a verdict is named like a class."""
        if self.kind != "verdicts":
            return np.zeros((len(self.center), len(class_names)))
        classes = Opinion.of_verdicts("", "", self.words, exact=True).classes(class_names)
        return np.asarray(classes[:, None] == np.arange(len(class_names)), dtype=float)
