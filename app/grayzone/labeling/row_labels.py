"""Given labels laid over the model's predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.labeling.bare_prediction import BarePrediction
from grayzone.store.answers import Answers

UNKNOWN = "unknown"


@dataclass(frozen=True, eq=False)
class RowLabels:
    """Every row's label as an export has it: the given one, or else the prediction."""

    answers: Answers
    prediction: BarePrediction | None = None

    @cached_property
    def given(self) -> Bools:
        return self.answers.labels >= 0

    @cached_property
    def labels(self) -> Ints:
        """Return (n_rows,) indexes into the classes; -1 where nothing is known."""
        if self.prediction is None:
            return self.answers.labels
        return np.where(self.given, self.answers.labels, self.prediction.best)

    @cached_property
    def probabilities(self) -> Floats:
        """Return (n_rows, n_classes) probabilities: one-hot for a given label, zero where none is known."""
        probabilities = np.zeros((len(self.given), len(self.answers.classes)))
        if self.prediction is not None:
            predicted = self.prediction.probabilities
            probabilities[~self.given, : predicted.shape[1]] = predicted[~self.given]
        probabilities[self.given, self.answers.labels[self.given]] = 1
        return probabilities

    @cached_property
    def values(self) -> Floats:
        """Return each row's worth under a kind with values: its raters' mean, or else what is expected."""
        shares = np.where(self.given[:, None], self.answers.shares, self.probabilities)
        worth = self.answers.kind.values
        return np.where(shares.any(axis=1), np.nan if worth is None else shares @ worth, np.nan)

    @cached_property
    def held_out(self) -> Floats:
        """Return what the model makes of each row without that row's own label, as (n_rows, n_classes)."""
        if self.prediction is None:
            return np.zeros_like(self.probabilities)
        return self.prediction.held_out

    @cached_property
    def held_out_labels(self) -> Ints:
        """Return the class that `held_out` predicts for each row; -1 where nothing is known."""
        return BarePrediction(self.held_out, kind=self.answers.kind).best

    @cached_property
    def confidence(self) -> Floats:
        return np.where(self.given, 1.0, 0.0 if self.prediction is None else self.prediction.confidence)

    @cached_property
    def uncertainty(self) -> Floats:
        """Return each row's uncertainty, from 0, for a given label, to 1."""
        return np.where(self.given, 0.0, 1.0 if self.prediction is None else self.prediction.uncertainty)

    @cached_property
    def in_between(self) -> Bools:
        """Mark the predicted rows whose likeliest class is less than twice as likely as the next."""
        return (
            np.zeros_like(self.given) if self.prediction is None else self.prediction.is_narrow & ~self.given
        )

    def most_doubtful(self, count: int) -> list[int]:
        """Return unlabeled rows, the one that the model is least sure of first."""
        rows = np.flatnonzero(~self.given)
        return list(map(int, rows[np.argsort(-self.uncertainty[rows], kind="stable")[:count]]))

    def prepared(self) -> "RowLabels":
        """Work out now what is slow for many rows and is kept by `with_answers`."""
        if self.prediction is not None:
            _ = self.prediction.is_narrow
        return self

    def blind(self, labeler: str, waiting: Sequence[int] = ()) -> "RowLabels":
        """Return what an audit may show: one's own labels, but not of rows `waiting` to be read again."""
        seen = self.answers.given_by(labeler)
        seen[list(waiting)] = False
        return RowLabels(self.answers.only(seen))

    def with_answers(self, answers: Answers) -> "RowLabels":
        """Return a copy with newer labels. It keeps the prediction, unless a class was removed."""
        old, new = ([label_class.id for label_class in a.classes] for a in (self.answers, answers))
        return RowLabels(answers, self.prediction if old == new[: len(old)] else None)
