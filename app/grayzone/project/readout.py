"""A project and its rows as plain values, which JSON can hold."""

from collections.abc import Iterator
from math import isfinite
from typing import Any

import numpy as np

from grayzone.arrays import Ints
from grayzone.labeling.row_labels import RowLabels
from grayzone.project.call_group import CallGroup
from grayzone.project.notes import NoteCalls
from grayzone.project.predictions import Predictions
from grayzone.project.queries import Queries
from grayzone.store.answers import Answers, Source
from grayzone.store.columns import column_kinds
from grayzone.store.kinds import A, B, Scale
from grayzone.store.question import Question
from grayzone.store.response import Response
from grayzone.store.scores import COLUMN, Score
from grayzone.store.tags import HAS, UNREAD, TagAnswers
from grayzone.store.turns import RIVAL

Record = dict[str, Any]


class Readout(CallGroup):
    def summary(self) -> Record:
        """Return what the project holds. `labels`, `graders` and `audits` are the current question's."""
        responses = self._contents.responses
        questions = {each.id: self._about(each) for each in self._every_question()}
        sizes = np.bincount(responses.file_of_row, minlength=max(responses.files, default=0) + 1)
        return {
            "rows": len(responses),
            "files": [{"name": x.name, "rows": int(sizes[key])} for key, x in responses.files.items()],
            "columns": responses.columns,
            "column_kinds": column_kinds(responses),
            "question": self._question.title,
            **{key: questions[self._question.id][key] for key in ("labels", "graders", "audits")},
            "questions": list(questions.values()),
        }

    def records(self, query: str = "", limit: int | None = None) -> tuple[Iterator[Record], list[str]]:
        """Return the rows that a query finds, with their transcripts and labels, and remarks on the query.

        The rows are read a page at a time. A fit is slow, so they have predictions only if the query does.
        """
        queries, answers = self._group(Queries), self._question.history.answers()
        parsed = queries.look_up(query)
        rows = np.flatnonzero(queries.subset(parsed).mask)
        fitted = self._group(Predictions).row_labels(answers) if parsed.needs_model else RowLabels(answers)
        remarks = [
            *([] if len(rows) else [f"No {self._contents.responses.noun} matches {query}."]),
            *parsed.remarks,
        ]
        return self._records(rows[:limit], fitted), remarks

    def _records(self, rows: Ints, fitted: RowLabels) -> Iterator[Record]:
        responses, opinions, question = self._contents.responses, self._contents.opinions, self._question
        answers, graders = fitted.answers, opinions.graders(question)
        notes: dict[int, list[Record]] = {}
        for note in self._group(NoteCalls).all():
            notes.setdefault(note.row, []).append(
                {"question": note.question, "author": note.author, "text": note.text}
            )
        for response in responses.at(rows):
            row = response.row
            said = ((each.name, opinions.on_row(each, question, row)) for each in graders)
            yield {
                "row": row,
                "id": response.id,
                "file": response.file,
                "columns": {x: response.cells[x] for x in responses.other_columns if x in response.cells},
                "transcript": _transcript(response),
                **_given(answers, row),
                "prediction": _prediction(fitted, row),
                "graders": {name: _opinion(score) for name, score in said if not score.is_missing},
                "notes": notes.get(row, []),
            }

    def _about(self, question: Question) -> Record:
        answers, opinions, rubric = question.history.answers(), self._contents.opinions, question.rubric
        informing, drawn = opinions.informing(question), question.audits.rows_by_id()
        sources = np.bincount(answers.sources, minlength=len(Source))
        return {
            "title": question.title,
            "kind": str(question.kind) or "classes",
            "definitions": {each.name: each.definition for each in question.classes},
            "guidance": rubric.guidance,
            "reference": rubric.reference or None,
            "labeled": int(np.count_nonzero(answers.labels >= 0)),
            "labels": dict(zip(answers.names, answers.counts, strict=True)),
            "sources": {each.word: int(sources[each]) for each in Source if each},
            "partly_read": int(answers.partly_read.sum()),
            "disputed": int(answers.ledger.disputed.sum()),
            "noted": len(question.notes.by_row()),
            "graders": [
                {
                    "name": each.name,
                    "kind": each.kind,
                    "informs": any(own in informing for own in each.stored),
                    # Counting a column's cells would read every row.
                    "graded": None if each.kind == COLUMN else int(opinions.of(each, question).present.sum()),
                }
                for each in opinions.graders(question)
            ],
            "audits": [
                {
                    "by": audit.by,
                    "where": audit.query,
                    "margin": audit.margin,
                    "open": audit.is_open,
                    "drawn": len(drawn.get(audit.id, [])),
                    "read": len(answers.read_among(drawn.get(audit.id, []))),
                }
                for audit in question.audits.listed()
            ],
        }


def _transcript(response: Response) -> list[Record]:
    turns = [{"role": turn.role, "content": turn.content} for turn in response.turns]
    if response.turns[-1].after == RIVAL:
        turns[response.response_at]["side"], turns[-1]["side"] = A, B
    return turns


def _given(answers: Answers, row: int) -> Record:
    """Return a row's label, how it came by it, and each labeler's own answer."""
    given: Record = {"label": None}
    if isinstance(answers, TagAnswers):
        marks = answers.marks_of(row)
        given["unread"] = _marked(answers, marks, UNREAD)
        if answers.name_of(row):
            given["label"] = _marked(answers, marks, HAS)
    elif name := answers.name_of(row):
        given["label"] = int(name) if isinstance(answers.kind, Scale) else name
    if answers.kind.averages_raters:
        given["value"] = given["label"] if (mean := answers.raters_mean(row)) is None else mean
    tally = answers.ledger.tally(row)
    own = (x for x in (*tally.answers.values(), tally.settlement) if x)
    return given | {
        "source": Source(answers.sources[row]).word or None,
        "answers": {x.labeler: said for x in own if (said := answers.name_of_class(x.class_id))},
        "disputed": bool(answers.ledger.disputed[row]),
    }


def _prediction(fitted: RowLabels, row: int) -> str | int | list[str] | None:
    if fitted.prediction is None or fitted.given[row] or fitted.labels[row] < 0:
        return None
    if isinstance(fitted.answers, TagAnswers):
        return _marked(fitted.answers, fitted.marks_of(row), HAS)
    return int(fitted.name_of(row)) if isinstance(fitted.answers.kind, Scale) else fitted.name_of(row)


def _marked(answers: TagAnswers, marks: list[int], wanted: int) -> list[str]:
    return [tag for tag, mark in zip(answers.tags, marks, strict=True) if mark == wanted]


def _opinion(score: Score) -> Record:
    value = score.value if score.value is not None and isfinite(score.value) else None
    return {"verdict": score.verdict or None, "score": value, "reasoning": score.reasoning}
