"""The columns that an export adds to the input's."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.sources.exports.citation_columns import citation_columns
from grayzone.sources.exports.exported_question import QUESTION_COLUMN
from grayzone.sources.exports.labeled_table import LabeledTable
from grayzone.sources.exports.labeler_columns import labeler_columns
from grayzone.sources.exports.several_questions import joined_columns
from grayzone.sources.exports.tag_columns import tag_columns
from grayzone.sources.names import response_claim
from grayzone.sources.question_details import ClassDetails, QuestionDetails
from grayzone.sources.roles import NO_COLUMN, ROLES_COLUMN, Roles, guess_roles
from grayzone.sources.table import Table
from grayzone.store.answers import Answers, Source
from grayzone.store.identities import DEFAULT_QUESTION
from grayzone.store.llm_notes import LLM_PREFIX
from grayzone.store.question import Question
from grayzone.store.renamed_tags import verdicts_today
from grayzone.store.responses import FILE_COLUMN, Responses
from grayzone.store.scores import COLUMN, PARTS_PREFIX, REASONING_PREFIX, SCORE_PREFIX, VERDICT_PREFIX, Scores
from grayzone.store.tags import UNREAD, TagAnswers


class _RowLabels(Protocol):
    """What an export needs of `labeling.row_labels.RowLabels`, which lies above this package."""

    @property
    def answers(self) -> Answers: ...
    @property
    def given(self) -> Bools: ...
    @property
    def labels(self) -> Ints: ...
    @property
    def marks(self) -> Ints: ...
    @property
    def probabilities(self) -> Floats: ...
    @property
    def confidence(self) -> Floats: ...
    @property
    def values(self) -> Floats: ...


def labeled_table(
    responses: Responses,
    question: Question,
    scores: Scores,
    row_labels: _RowLabels,
    xy: Floats,
    more_columns: dict[str, Any],
) -> LabeledTable:
    """Return the columns that an export adds, for all rows. `xy` is (n_points, 2)."""
    rows, asked = range(len(responses)), question.asked
    known, written = row_labels.labels >= 0, question.kind.written(asked.title)
    answers, notes = row_labels.answers, question.notes.written_here()
    debates = {row: held.as_json() for row, held in question.debates.latest_by_row().items()}
    # A row with no prediction gets empty cells, since 0 would read as a probability.
    probabilities = np.where(known[:, None], row_labels.probabilities, np.nan).round(6)
    if isinstance(answers, TagAnswers):
        labels, is_marked = tag_columns(answers, row_labels.marks), row_labels.marks != UNREAD
        probabilities[:, :-1] = np.where(is_marked, row_labels.probabilities[:, :-1].round(6), np.nan)
    else:
        labels = _class_columns(row_labels)
    x, y = xy[responses.point_of_row].astype(float).round(4).T
    added = {
        "gz_row": rows,
        FILE_COLUMN: responses.column(FILE_COLUMN),
        "gz_label": labels.pop("gz_label"),
        **({"gz_value": row_labels.values.round(6)} if question.kind.averages_raters else {}),
        **labels,
        "gz_note": [notes.get(row, "") for row in rows],
        **citation_columns(question.citations.by_row(), len(rows)),
        "gz_confidence": np.where(known, row_labels.confidence, np.nan).round(6),
        **{f"gz_p_{name}": probabilities[:, at] for at, name in enumerate(row_labels.answers.names)},
        "gz_x": x,
        "gz_y": y,
        **_grader_columns(scores, question, rows),
        **{LLM_PREFIX + each.name: scores.texts(each, "reasoning") for each in scores.note_takers()},
        **({"gz_debate": [debates.get(row, "") for row in rows]} if debates else {}),
        **labeler_columns(row_labels.answers, question.notes.by_row(), notes),
        **more_columns,
        **({} if written == DEFAULT_QUESTION else {QUESTION_COLUMN: [written] * len(responses)}),
        **_roles_if_misleading(responses),
    }
    classes = (
        ClassDetails(x.name, x.definition, x.color, asked.classes.get(x.name, ""))
        for x in answers.own_classes
    )
    rubric, informing = question.rubric, scores.informing(question.id)
    graders = tuple(each.column for each in scores.graders(question.id) if each.id in informing)
    details = QuestionDetails(
        rubric.title, tuple(classes), rubric.guidance, rubric.reference or "", graders, asked.uid
    )
    return LabeledTable(responses.cells_of, added, details, np.arange(len(responses)), (answers,))


def all_in_one(tables: Sequence[LabeledTable]) -> LabeledTable:
    """Return several questions' tables as one, in which each question has columns of its own."""
    first, *others = (table.question for table in tables)
    columns = []
    for table in tables:
        # Even a question that was never named needs its column here.
        untitled = {QUESTION_COLUMN: [DEFAULT_QUESTION] * len(table.rows)}
        columns.append((table.question.title, untitled | table.added))
    return replace(
        tables[0],
        added=joined_columns(columns),
        question=replace(first, others=tuple(others)),
        answers=tuple(each for table in tables for each in table.answers),
    )


def _class_columns(row_labels: _RowLabels) -> dict[str, list[str]]:
    answers = row_labels.answers
    labelers = np.where(row_labels.given, answers.ledger.labeler_places, -1)
    sources = np.array([source.word for source in Source], dtype=object)[answers.sources]
    sources[(row_labels.labels >= 0) & ~row_labels.given] = "auto"
    return {
        "gz_label": np.array([*answers.names, ""], dtype=object)[row_labels.labels].tolist(),
        "gz_source": sources.tolist(),
        "gz_labeler": np.array([*answers.ledger.labelers, ""], dtype=object)[labelers].tolist(),
    }


def _grader_columns(scores: Scores, question: Question, rows: range) -> dict[str, Any]:
    """Return the graders' opinions. One that is an input column is not repeated."""
    columns: dict[str, Any] = {}
    for grader in scores.graders(question.id):
        if grader.gives_verdicts:
            verdicts = verdicts_today(question, grader, scores.texts(grader, "verdict"))
            columns[VERDICT_PREFIX + grader.name] = verdicts
            columns[REASONING_PREFIX + grader.name] = scores.texts(grader, "reasoning")
        elif grader.kind != COLUMN:
            columns[SCORE_PREFIX + grader.name] = scores.values(grader)
        if parts := scores.parts(grader):
            columns[PARTS_PREFIX + grader.name] = [str(parts.get(row, "")) for row in rows]
    return columns


def _roles_if_misleading(responses: Responses) -> dict[str, list[str]]:
    """Return the `gz_roles` column, if a later import could not tell the columns' roles from their names."""
    if responses.has_pairs:
        of_file = {
            key: json.dumps([x or NO_COLUMN for x in (f.response_column, f.prompt_column, *(f.pair or ()))])
            for key, f in responses.files.items()
        }
        return {ROLES_COLUMN: [of_file[key] for key in responses.file_of_row.tolist()]}
    guessed = guess_roles(Table(Path(), responses.columns, []), Roles())
    used = {(file.response_column, file.prompt_column) for file in responses.files.values()}
    response, prompt = next(iter(used))
    # An export is read by usual names alone, so one that was found by its words is recorded.
    is_worded = (not guessed.response and response_claim(response)) or (prompt and not guessed.prompt)
    is_plain = guessed.response in (response, None) and guessed.prompt in (prompt, None) and not is_worded
    if len(used) > 1 or is_plain:
        return {}
    return {ROLES_COLUMN: [json.dumps([response, prompt or NO_COLUMN])] * len(responses)}
