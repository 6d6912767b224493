"""Giving rows their labels and taking them away, each as one undo step."""

from collections.abc import Mapping

import numpy as np

from grayzone.arrays import Ints
from grayzone.store.answers import Source, class_named
from grayzone.store.question import Question
from grayzone.store.tally import AnswerKind, Tally


def label(
    question: Question, rows: Ints, answer: object, source: Source, labeler: str, overwrite: bool
) -> int:
    """Label rows, and return how many. Without `overwrite`, rows that were read are passed over."""
    return label_each(question, {question.kind.class_name(answer): rows}, source, labeler, overwrite)


def label_each(
    question: Question, rows: Mapping[str, Ints], source: Source, labeler: str, overwrite: bool
) -> int:
    """Label the rows of each class, by its name, and return how many."""
    with question.database.transaction():
        answers = question.history.answers()
        if not overwrite:
            is_open = answers.in_bulk | ~answers.answered
            rows = {name: own[is_open[own]] for name, own in rows.items()}
        if not (rows := {name: own for name, own in rows.items() if len(own)}):
            return 0
        (first, *others), everyone = rows, np.concatenate(list(rows.values()))
        ledger, known = answers.ledger, class_named(answers.classes, first)
        summary = f"Label {_rows_in_words(everyone)}"
        if not others:
            summary += f" as {known.name if known else first}"
        is_shared = ledger.rows_of_others(labeler)
        with question.step_with_classes(summary, set(rows)) as (step, ids):
            for name, listed in rows.items():
                settles = is_shared[listed] & (source == Source.HAND)
                settles[settles] = [ledger.settles(row, labeler) for row in listed[settles].tolist()]
                step.label_alike(listed[~settles], ids[name], source, labeler)
                step.label_alike(listed[settles], ids[name], source, labeler, AnswerKind.SETTLED)
    return len(everyone)


def unlabel(question: Question, rows: Ints, labeler: str, overwrite: bool) -> int:
    """Clear labels, and return how many. Without `overwrite`, rows that were read keep theirs.

    Where others have labeled a row by hand too, only this labeler's answer goes.
    """
    with question.database.transaction():
        answers = question.history.answers()
        listed = rows[(answers.answered if overwrite else answers.in_bulk)[rows]]
        in_bulk = answers.in_bulk[listed]
        shared = np.isin(listed, list(answers.ledger.tallies))
        shared[shared] = [_labeled_beside(answers.ledger.tallies[row], labeler) for row in listed[shared]]
        if len(listed):
            with question.history.step(f"Clear the label of {_rows_in_words(listed)}") as step:
                step.label_alike(listed[in_bulk], None, Source.BULK, labeler)
                step.label_alike(listed[~(shared | in_bulk)], None, Source.HAND, labeler)
                step.label_alike(listed[shared], None, Source.HAND, labeler, AnswerKind.WITHDRAWN)
    return len(listed)


def withdraw_imported(question: Question, labeler: str) -> None:
    """Take away the answers that were imported under this name, and leave everyone else's."""
    with question.database.transaction():
        answers = question.history.answers()
        if labeler in answers.imported_from and labeler in answers.first_answers:
            rows = np.flatnonzero(answers.first_answers[labeler] >= 0)
            with question.history.step(f"Clear the label of {_rows_in_words(rows)}") as step:
                step.label_alike(rows, None, Source.IMPORTED, labeler, AnswerKind.WITHDRAWN)


def _labeled_beside(tally: Tally, labeler: str) -> bool:
    by_hand = {
        x.labeler for x in (*tally.answers.values(), tally.settlement) if x and x.source == Source.HAND
    }
    return labeler in by_hand and len(by_hand) > 1


def _rows_in_words(rows: Ints) -> str:
    return f"row {rows[0]}" if len(rows) == 1 else f"{len(rows):,} rows"
