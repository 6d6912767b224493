"""Reading what a colleague sends: a hand-out, any other project, or an export."""

import hashlib
import shutil
from collections import defaultdict, deque
from collections.abc import Collection, Hashable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from grayzone.errors import GrayzoneError, file_errors
from grayzone.sources.exports.citation_columns import carried_citations, with_labeler
from grayzone.sources.exports.exported_question import asked_in, exported_tags, kind_in
from grayzone.sources.exports.labeler_columns import (
    ORIGIN_COLUMN,
    OUTDATED_COLUMN,
    carried_labels,
    carried_notes,
    left_out_labels,
)
from grayzone.sources.exports.several_questions import tables_by_question
from grayzone.sources.read import read_table
from grayzone.sources.roles import Roles, guess_roles, require_response
from grayzone.sources.table import Table
from grayzone.store.answers import Source
from grayzone.store.citations import Cited
from grayzone.store.database import Database
from grayzone.store.hand_out import HandOut, project_identity
from grayzone.store.identities import Asked, title_uid
from grayzone.store.kinds import CLASSES, QuestionKind, Tags
from grayzone.store.meanings import UNKNOWN_GUIDANCE
from grayzone.store.points import TRANSCRIPT_PARTS
from grayzone.store.project_format import is_project
from grayzone.store.question import Question
from grayzone.store.questions import Questions, title_meant
from grayzone.store.responses import FILE_COLUMN, Responses
from grayzone.store.rubrics import Rubric
from grayzone.store.turns import RIVAL, parse_history


class SentAnswer(NamedTuple):
    """One labeler's class for a row, by its name in their file."""

    name: str
    source: Source
    given_at: str


@dataclass
class Record:
    """One row of theirs. `hint` is the number that it may have among ours. The rest is by labeler."""

    transcript: dict[str, str]
    cells: dict[str, str]
    hint: str
    answers: dict[str, SentAnswer] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    citations: Cited = field(default_factory=dict)


@dataclass(frozen=True)
class ReturnedFile:
    """A colleague's rows and answers. `parts` are those of a transcript that it holds.

    `senders` has an id for each name that labeled in a project. An export has a `digest` instead.
    `older_rubrics` are those that some of a project's answers were given under, and not confirmed since.
    """

    records: list[Record]
    asked: Asked
    rubric: Rubric | None
    parts: tuple[str, ...] = TRANSCRIPT_PARTS
    hand_out: HandOut | None = None
    senders: dict[str, str] = field(default_factory=dict)
    digest: str = ""
    remarks: tuple[str, ...] = ()
    older_rubrics: tuple[Rubric, ...] = ()
    kind: QuestionKind = CLASSES
    tags: Sequence[str] = ()
    """The tags that an export shows, which a CSV file has no other list of."""
    covered: Collection[str] | None = None
    """The ids of a hand-out's classes, and of those that had been merged into them."""

    def sender_of(self, who: str) -> str:
        return self.senders.get(who) or f"{self.digest} {who}"

    def rows_among(self, responses: Responses) -> list[int]:
        """Return our row for each record, or -1.

        The whole transcript must be the same. Of several such rows, the one with the same other cells and
        number goes first, and then they go by their order.
        """
        theirs = [self._identity(*(each.transcript[part] for part in self.parts)) for each in self.records]
        wanted, texts = {each[0] for each in theirs}, [_plain(text) for text in responses.distinct_texts]
        parts = {"prompt": responses.prompts, "system": responses.systems, "history": responses.histories}
        parts[RIVAL] = responses.rivals
        ours = {
            row: self._identity(texts[at], *(parts[part][row] for part in self.parts[1:]))
            for row, at in enumerate(responses.text_of_row.tolist())
            if texts[at] in wanted
        }
        held = {name for each in self.records for name in each.cells} - {FILE_COLUMN}
        shared = {name: responses.column(name) for name in responses.other_columns if name in held}

        our_keys = {
            row: (own, tuple(_plain(cells[row]) for cells in shared.values()), str(row))
            for row, own in ours.items()
        }
        keys = [
            (own, tuple(_plain(x.cells.get(name, "")) for name in shared), x.hint)
            for own, x in zip(theirs, self.records, strict=True)
        ]
        rows = [-1] * len(keys)
        for length in (3, 2, 1):
            free: dict[Hashable, deque[int]] = defaultdict(deque)
            for row, key in our_keys.items():
                free[key[:length]].append(row)
            for at, key in enumerate(keys):
                if rows[at] < 0 and (alike := free.get(key[:length])):
                    rows[at] = alike.popleft()
                    del our_keys[rows[at]]
        return rows

    def _identity(self, *texts: str) -> tuple[Hashable, ...]:
        # An export has a pair's response B as a part of its own, and not among the turns.
        apart = RIVAL if RIVAL in self.parts else None
        return tuple(
            tuple(x._replace(content=_plain(x.content)) for x in parse_history(text) if x.after != apart)
            if part == "history"
            else _plain(text)
            for part, text in zip(self.parts, texts, strict=True)
        )


def read_returned(path: Path, responses: Responses, ours: Asked) -> ReturnedFile:
    """Read a colleague's file. Of a project with several questions, the one that is `ours` is read."""
    if not is_project(path):
        return _read_export(_of_our_question(read_table(path), ours), responses)
    Database.check(path)
    # Opening may upgrade a project, and this one is not ours to change.
    with TemporaryDirectory() as folder:
        with file_errors(f"read {path}"):
            copy = shutil.copyfile(path, Path(folder, path.name))
        with closing(Database.open(copy)) as database, database.reading_content():
            theirs, hand_out = Responses(database), HandOut.of(database)
            questions = Questions(database, len(theirs))
            if title := questions.titles[0] if hand_out else title_meant(database, ours):
                questions.switch(title, remember=False)
            elif len(questions.titles) > 1:
                raise GrayzoneError(
                    f"{path} has no question {ours.title!r}, but these: {', '.join(questions.titles)}."
                )
            question = questions.current
            began, times = question.history.times()
            return ReturnedFile(
                _project_records(theirs, question, hand_out, times),
                question.asked,
                Rubric.from_json(hand_out.rubric) if hand_out else question.rubric,
                hand_out=hand_out,
                # Copies of one file part with their first label.
                senders={who: f"{project_identity(database)} {at} {who}" for who, at in began.items()},
                older_rubrics=_other_rubrics(question, hand_out),
                kind=question.kind,
                covered=question.identities.owners() if hand_out else None,
            )


def _of_our_question(table: Table, ours: Asked) -> Table:
    """Return an export of one question as it is, and our question's part of an export of all."""
    if not (parts := tables_by_question(table, with_rows=True)):
        return table
    asked = list(map(asked_in, parts))
    for is_ours in (lambda x: x.uid == ours.uid, lambda x: title_uid(x.title) == title_uid(ours.title)):
        if found := [part for part, each in zip(parts, asked, strict=True) if is_ours(each)]:
            return found[0]
    titles = ", ".join(each.title for each in asked)
    raise GrayzoneError(f"{table.path} has no question {ours.title!r}, but these: {titles}.")


def _other_rubrics(question: Question, hand_out: HandOut | None) -> tuple[Rubric, ...]:
    """Return the rubrics behind outdated answers, and a hand-out's own, which a script can edit."""
    history, today = question.history, question.meaning
    answers, meanings, rubrics = history.answers(), history.meanings(), []
    stale = meanings.steps_unless(lambda then: not then.is_reworded_in(today))
    for key, then in meanings.meanings.items():
        steps = stale.intersection(meanings.steps[key])
        stale_rows = (
            x.read & ~x.came_with_file & ~history.read_outside(steps, x) for x in answers.parts.values()
        )
        if steps and any(rows.any() for rows in stale_rows):
            classes = {x.name: then.definitions.get(x.id, x.definition) for x in answers.own_classes}
            rubrics.append(replace(question.rubric, classes=classes, guidance=then.guidance))
    if hand_out:
        return tuple(replace(x, reference=hand_out.rubric["reference"]) for x in (*rubrics, question.rubric))
    return tuple(rubrics)


def _project_records(
    responses: Responses, question: Question, hand_out: HandOut | None, times: dict[tuple[str, int], str]
) -> list[Record]:
    origins = dict(enumerate(hand_out.rows if hand_out else range(len(responses))))
    records = [
        Record(dict(zip(TRANSCRIPT_PARTS, texts, strict=True)), row.cells, str(origins.get(row.row)))
        for row, texts in zip(responses, responses.transcripts(), strict=True)
    ]
    answers = question.history.answers()
    ledger = answers.ledger
    for at in np.flatnonzero(answers.answered & ~answers.in_bulk).tolist():
        tally = ledger.tally(at)
        for each in (tally.settlement, *tally.answers.values()):
            if each and (name := answers.name_of_class(each.class_id)):
                given_at = str(times[each.labeler, at])
                records[at].answers[each.labeler] = SentAnswer(name, Source(each.source), given_at)
    for at, notes in question.notes.by_row().items():
        records[at].notes = notes
    for at, cited in question.citations.by_row().items():
        records[at].citations = cited
    return records


def _read_export(table: Table, responses: Responses) -> ReturnedFile:
    if "gz_label" not in table.columns:
        raise GrayzoneError(f"{table.path} has no column gz_label. Ask for an export from Grayzone.")
    columns, records = _transcript_columns(table, responses), []
    with file_errors(f"read {table.path}"), table.path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
        saved_at = datetime.fromtimestamp(table.path.stat().st_mtime, UTC).isoformat(timespec="microseconds")
    for cells in table.records():
        transcript = {part: next(filter(None, map(cells.get, names)), "") for part, names in columns.items()}
        record = Record(transcript, cells, cells.get(ORIGIN_COLUMN) or cells.get("gz_row", ""))
        for label in carried_labels(0, cells):
            if label.source != Source.BULK:
                record.answers.setdefault(label.labeler, SentAnswer(label.name, label.source, saved_at))
        labeler = cells.get("gz_labeler", "")
        record.notes = {note.author or labeler: note.text for note in carried_notes(cells)}
        records.append(record)
    for at, cited in carried_citations(table):
        records[at].citations = with_labeler(cited, records[at].cells.get("gz_labeler", ""))
    rubric = None
    if details := table.question:
        rubric = Rubric(details.title, {x.name: x.definition for x in details.classes}, details.guidance)
    remarks, older = left_out_labels(table, with_predictions=False), tuple[Rubric, ...]()
    if any(record.answers and record.cells.get(OUTDATED_COLUMN) for record in records):
        rubric, older = rubric or Rubric("", {}), (Rubric("", {}, UNKNOWN_GUIDANCE),)
    kind = kind_in(table)[0]
    return ReturnedFile(
        records,
        asked_in(table),
        rubric,
        tuple(columns),
        digest=digest,
        remarks=remarks,
        older_rubrics=older,
        kind=kind,
        tags=exported_tags(table) if kind == Tags() else (),
    )


def _transcript_columns(table: Table, responses: Responses) -> dict[str, list[str]]:
    """Return the columns of each part that the table holds: those of our files, or else the usual names."""
    guessed, columns = guess_roles(table, Roles()), {}
    for part in TRANSCRIPT_PARTS:
        ours = [name for file in responses.files.values() if (name := getattr(file, f"{part}_column"))]
        usual = [name] if ours and (name := getattr(guessed, part)) else []
        if found := [name for name in ours if name in table.columns] or usual:
            columns[part] = found
        elif part == "response":
            require_response(table, guessed)
    if rivals := [file.pair.rival for file in responses.files.values() if file.pair]:
        columns[RIVAL] = [name for name in (*rivals, RIVAL) if name in table.columns]
        if not columns[RIVAL]:
            raise GrayzoneError(
                f"{table.path} has no column {rivals[0]}, so its pairs cannot be told apart. Ask for an "
                "export with both responses."
            )
    return columns


def _plain(text: str) -> str:
    # A file that has passed through another system may have other line ends.
    return text.replace("\r\n", "\n")
