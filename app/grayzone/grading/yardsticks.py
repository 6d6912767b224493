"""Holding a grader's opinions against the labels: class by class, or as ratings on a scale."""

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.grading.ratings import Correlation, Ratings
from grayzone.store.answers import Answers
from grayzone.store.kinds import Scale, Tags
from grayzone.store.opinions import Opinion
from grayzone.team.agreement import YOU, Agreement

# Two steps, less what a mean of ratings loses to rounding.
_STEPS_TO_DISAGREE = 2 - 1e-9


class ByClass:
    """Compares one grader's verdicts with the read rows' labels."""

    def __init__(self, opinion: Opinion, answers: Answers, conversations: Ints | None) -> None:
        self._opinion, self._answers, self._conversations = opinion, answers, conversations
        # Only single tags are compared, and never whole lists.
        self._classes = opinion.classes([] if isinstance(answers.kind, Tags) else answers.names)
        self.comparable: Bools = self._classes >= 0

    def against_labels(self, weights: Floats | Bools) -> Agreement:
        labels = YOU, np.where(self._answers.read, self._answers.labels, -1)
        own, names = (self._opinion.name, self._classes), self._answers.names
        return Agreement.between(labels, own, names, self._conversations, weights, is_grader=True)

    def errors(self, rows: Ints) -> Floats:
        return np.asarray(self._classes[rows] != self._answers.labels[rows], dtype=float)

    def disagreements(self, rows: Ints) -> tuple[Ints, Ints]:
        """Return those of the rows with another class, the surest first, and the class that each got."""
        rows = rows[self.errors(rows) > 0]
        rows = rows[np.argsort(-np.nan_to_num(self._opinion.scores[rows]), kind="stable")]
        return rows, self._classes[rows]


class ByRating:
    """Compares one grader's ratings with the mean of each read row's raters."""

    def __init__(self, own: Ratings, answers: Answers, conversations: Ints | None) -> None:
        self._own, self._conversations, self.comparable = own, conversations, own.present
        means, read = np.full(len(answers.labels), np.nan), answers.read & (answers.labels >= 0)
        # Rounded, so that equal means tie in their ranks.
        means[read] = (answers.shares[read] @ own.scale.values).round(9)
        self._people = Ratings(YOU, means, own.scale)

    def against_labels(self, weights: Floats | Bools) -> Correlation:
        return Correlation.between(self._own, self._people, self._conversations, weights)

    def errors(self, rows: Ints) -> Floats:
        return np.abs(self._own.on_scale(rows, self._people) - self._people.numbers[rows])

    def disagreements(self, rows: Ints) -> tuple[Ints, Ints]:
        """Return those of the rows that are two steps or more off, the furthest first, and their steps."""
        errors, steps = self.errors(rows), self._own.steps(self._own.on_scale(rows, self._people))
        order = np.argsort(-errors, kind="stable")[: np.count_nonzero(errors >= _STEPS_TO_DISAGREE)]
        return rows[order], steps[order]


def yardstick(opinion: Opinion, answers: Answers, conversations: Ints | None) -> ByClass | ByRating:
    if isinstance(answers.kind, Scale):
        return ByRating(Ratings.of(opinion, answers.kind), answers, conversations)
    return ByClass(opinion, answers, conversations)
