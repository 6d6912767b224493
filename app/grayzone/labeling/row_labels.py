"""Given labels laid over the model's predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.labeling.bare_prediction import AnyTag, BarePrediction, with_chance_of_none
from grayzone.store.answers import Answers
from grayzone.store.tags import HAS, LACKS, UNREAD, TagAnswers, checked_tags, first_tags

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
        labels = np.where(self.given, self.answers.labels, self.prediction.best)
        if isinstance(self.answers, TagAnswers):
            partly = np.flatnonzero(self.answers.answered & ~self.given)
            labels[partly] = first_tags(self._marks(partly))
        return labels

    @cached_property
    def marks(self) -> Ints:
        """Return each row's mark for each tag (n_rows, n_tags): the given one, or else the predicted."""
        marks = self._marks(slice(None))
        return np.where(self.labels[:, None] < 0, checked_tags(self.answers).marks, marks)

    def marks_of(self, row: int) -> list[int]:
        """Return one row of `marks`."""
        given = checked_tags(self.answers).marks_of(row)
        if self.prediction is None or self.labels[row] < 0:
            return given
        chances = self.prediction.probabilities[row, :-1].tolist()
        return [x if x != UNREAD else HAS if p > 0.5 else LACKS for x, p in zip(given, chances, strict=True)]

    def name_of(self, row: int) -> str:
        """Return a row's label in words, which for tags lists them all."""
        if self.labels[row] < 0:
            return self.answers.name_of(row) or UNKNOWN
        if isinstance(self.answers, TagAnswers) and not self.given[row]:
            return self.answers.written(self.marks_of(row))
        return self.answers.name_of(row) or self.answers.classes[self.labels[row]].name

    def of_tags(self, *tags: str) -> "RowLabels":
        """Return the labels of the yes/no question whether a row has any of these tags."""
        answers = checked_tags(self.answers)
        places = sorted(set(map(answers.place_of, tags)))
        return RowLabels(answers.of_tags(*tags), self.prediction and AnyTag.of(self.prediction, places))

    @cached_property
    def parts(self) -> dict[str, "RowLabels"]:
        """Each tag's labels by its name. Any other question is its own one part, with no name."""
        return (
            {x: self.of_tags(x) for x in self.answers.tags}
            if isinstance(self.answers, TagAnswers)
            else {"": self}
        )

    def _marks(self, rows: Ints | slice) -> Ints:
        given = checked_tags(self.answers).marks[rows]
        return given if self.prediction is None else self.prediction.marks_beside(given, rows)

    @cached_property
    def probabilities(self) -> Floats:
        """Return (n_rows, n_classes) probabilities: one-hot for a given label, zero where none is known."""
        probabilities: Floats = np.zeros((len(self.given), len(self.answers.classes)))
        if isinstance(self.answers, TagAnswers):
            marks = self.answers.marks
            chances = probabilities if self.prediction is None else self.prediction.probabilities
            probabilities = with_chance_of_none(np.where(marks == UNREAD, chances[:, :-1], marks == HAS))
            return probabilities * ((self.labels >= 0) | self.answers.answered)[:, None]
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
        if self.prediction is None:
            return np.zeros_like(self.given)
        return self.prediction.is_narrow & (self.prediction.best >= 0) & ~self.given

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
