"""What a prediction says of every row, apart from the model that made it. It needs numpy alone."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.store.kinds import CLASSES, QuestionKind, Tags
from grayzone.store.tags import HAS, LACKS, UNREAD


class _Leads(NamedTuple):
    best: Ints
    first: Floats
    second: Floats


@dataclass(frozen=True, eq=False)
class BarePrediction:
    """Probabilities with no model behind them, as a project keeps them. `Prediction` adds the reasons."""

    probabilities: Floats
    """(n_rows, n_classes); all zero where nothing is known. Tags have their chances, and then none's."""
    kind: QuestionKind = field(default=CLASSES, kw_only=True)

    @cached_property
    def best(self) -> Ints:
        """Return the predicted class; -1 where nothing is known, as (n_rows,)."""
        return self.kind.best(self.probabilities, self._leads.best)

    @cached_property
    def confidence(self) -> Floats:
        """Return the probability of the predicted class, as (n_rows,)."""
        if self.best is self._leads.best:
            return self._leads.first
        return self.probabilities[np.arange(len(self.best)), self.best]

    @cached_property
    def uncertainty(self) -> Floats:
        """Return one minus the lead of the likeliest class over the next, as (n_rows,)."""
        return np.asarray(1 - self._leads.first + self._leads.second)

    @cached_property
    def is_narrow(self) -> Bools:
        """Return whether the likeliest class is less than twice as likely as the next, as (n_rows,)."""
        return self._leads.first < 2 * self._leads.second

    @cached_property
    def held_out(self) -> Floats:
        raise NotImplementedError("Only a fitted model can leave a label out.")

    def marks_beside(self, given: Ints, rows: Ints | slice = slice(None)) -> Ints:
        """Return the `given` (n, n_tags) marks of these rows, with predicted ones for those unread."""
        predicted = np.where(self.probabilities[rows, :-1] > 0.5, np.int8(HAS), np.int8(LACKS))
        return np.where(given == UNREAD, predicted, given)

    def opinions_of(self, row: int) -> dict[str, Floats]:
        return {}

    def weighed_phrases(self, row: int, count: int = 6) -> list[tuple[str, int, float]]:
        return []

    def deciding_phrases(self, row: int) -> list[tuple[str, int]]:
        return []

    @cached_property
    def _leads(self) -> _Leads:
        if isinstance(self.kind, Tags):
            # A row is as sure as its least sure tag.
            lead, best = np.full(len(self.probabilities), 0.5), np.full(len(self.probabilities), -1)
            for index, column in reversed(list(enumerate(self.probabilities.T[:-1]))):
                np.minimum(lead, np.abs(column - 0.5), out=lead)
                np.copyto(best, index, where=column > 0.5)
            best[(best < 0) & (self.probabilities[:, :-1] != 0.5).any(axis=1)] = (
                self.probabilities.shape[1] - 1
            )
            return _Leads(best, 0.5 + lead, 0.5 - lead)
        first, second, lower = np.zeros((3, len(self.probabilities)))
        best = np.full(len(first), -1)
        # Column by column, since numpy is slow along an axis of three.
        for index, column in enumerate(self.probabilities.T):
            np.copyto(best, index, where=column > first)
            np.maximum(second, np.minimum(first, column, out=lower), out=second)
            np.maximum(first, column, out=first)
        return _Leads(best, first, second)


class HeldOut(BarePrediction):
    """Probabilities that were each made without the row's own label, which is all that an audit needs."""

    @cached_property
    def held_out(self) -> Floats:
        return self.probabilities


@dataclass(frozen=True, eq=False)
class AnyTag(BarePrediction):
    """What a prediction of tags says of the yes/no question whether a row has any of those at `places`."""

    whole: BarePrediction
    places: list[int]

    @classmethod
    def of(cls, whole: BarePrediction, places: list[int]) -> "AnyTag":
        return cls(_yes_and_no(whole.probabilities, places), whole, places)

    @cached_property
    def held_out(self) -> Floats:
        return _yes_and_no(self.whole.held_out, self.places)


def with_chance_of_none(chances: Floats) -> Floats:
    """Add a last column to the tags' chances (n_rows, n_tags), taking the tags to be independent."""
    widened = np.ones((len(chances), chances.shape[1] + 1), order="F")
    for at, own in enumerate(chances.T):
        widened[:, at] = own
        widened[:, -1] *= 1 - own
    return widened


def _yes_and_no(chances: Floats, places: list[int]) -> Floats:
    """A tag at even odds is one that nothing is known of."""
    own = chances[:, places]
    no = (1 - own).prod(axis=1)
    return np.asarray(np.column_stack([1 - no, no]) * (own != 0.5).any(axis=1, keepdims=True))
