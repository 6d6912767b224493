"""The labels that the model, trained without each, most doubts."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from grayzone.arrays import Floats, Ints
from grayzone.labeling.row_labels import RowLabels
from grayzone.store.question import Question
from grayzone.store.tags import HAS, LACKS, UNREAD, TagAnswers


class Doubt(NamedTuple):
    """A row's `label`, beside what the model would say without it."""

    row: int
    label: str
    predicted: str
    probability: float

    def __str__(self) -> str:
        if self.predicted == self.label:
            said = f"agrees ({self.probability:.0%}). The rest are even less in doubt, so you may stop"
        else:
            said = f"would be {self.predicted} ({self.probability:.0%})"
        return f"It is labeled {self.label}. Without that label, the prediction {said}."


def relabeled_rows(question: Question) -> set[int]:
    times = Counter(question.history.readings())
    return {row for row, count in times.items() if count > 1}


def most_doubted_first(held_out: Floats, labels: Ints, rows: Ints) -> list[int]:
    """Sort labeled `rows` by how likely the other labels make each one's own."""
    return list(map(int, rows[np.argsort(held_out[rows, labels[rows]], kind="stable")]))


def _doubts_of_tags(answers: TagAnswers, held_out: Floats, rows: Ints, count: int) -> list[Doubt]:
    """Return the rows in the order of their most doubted tag. Nothing is known of a tag at even odds."""
    marks, chances = answers.marks[rows], held_out[rows, :-1]
    is_judged = (marks != UNREAD) & (chances != 0.5)
    support = np.where(is_judged, np.where(marks == HAS, chances, 1 - chances), np.inf)
    least = support.min(axis=1, initial=np.inf)
    has = (marks == HAS) ^ (support < 0.5)
    return [
        Doubt(
            int(rows[at]),
            answers.written(np.where(marks[at] == HAS, HAS, LACKS).tolist()),
            answers.written(np.where(has[at], HAS, LACKS).tolist()),
            float(max(least[at], 1 - least[at])),
        )
        for at in np.argsort(least, kind="stable")[:count]
        if is_judged[at].any()
    ]


def doubts(question: Question, row_labels: RowLabels, count: int) -> list[Doubt]:
    """Return the rows that were read and labeled once, the most doubted first.

    Audit rows are left out: revising just those that differ from the model would flatter it.
    """
    answers, held_out = row_labels.answers, row_labels.held_out
    closed = relabeled_rows(question).union(*question.audits.rows())
    rows = np.setdiff1d(np.flatnonzero(answers.read | answers.partly_read), list(closed)).astype(int)
    if isinstance(answers, TagAnswers):
        return _doubts_of_tags(answers, held_out, rows, count)
    ranked = most_doubted_first(held_out, answers.labels, rows)[:count]
    return [
        Doubt(row, answers.name_of(row), answers.names[best], float(held_out[row, best]))
        for row, best in zip(ranked, row_labels.held_out_labels[ranked].clip(0), strict=True)
    ]
