"""Undo steps: writing one, and taking one back. Each labeler undoes only their own."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from grayzone.arrays import Ints
from grayzone.errors import GrayzoneError
from grayzone.store.answers import LabelClass, Source
from grayzone.store.bulk_rows import packed, rows_of_entry
from grayzone.store.database import Database, now
from grayzone.store.tally import Kind

IN_FORCE = "steps.question = ? AND steps.state IN ('fixed', 'done')"
_OWN = "question = ? AND (author = ? OR shared)"


@dataclass(frozen=True)
class Step:
    """What one undo step did, and the rows whose labels it touched."""

    summary: str
    rows: list[int]


class NamedLabel(NamedTuple):
    """An answer whose class is known by name, and may not exist yet. For `seen`, see schema.sql."""

    row: int
    name: str
    source: Source
    labeler: str
    kind: Kind = Kind.CARRIED
    seen: int | None = None


class StepWriter:
    """Appends to the step being made."""

    def __init__(self, database: Database, step: int) -> None:
        self._database = database
        self.id = step

    def new_class_id(self) -> int:
        return int(self._database.value("SELECT coalesce(max(class), 0) + 1 FROM class_edits"))

    def put_class(self, edited: LabelClass, *, deleted: bool = False, heir: int | None = None) -> None:
        fields = edited.id, edited.name, edited.definition, edited.color, deleted, heir
        self._database.execute("INSERT INTO class_edits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", self.id, *fields)

    def put_guidance(self, text: str) -> None:
        self._database.execute("INSERT INTO guidance_edits VALUES (NULL, ?, ?)", self.id, text)

    def put_example(self, row: int | None, class_id: int | None, content: dict[str, Any] | None) -> None:
        """Without a class, the row is unpinned."""
        values = self.id, row, class_id, content and json.dumps(content)
        self._database.execute("INSERT INTO example_edits VALUES (NULL, ?, ?, ?, ?)", *values)

    def confirm_labels(self) -> None:
        self._database.execute("INSERT INTO confirmations VALUES (?)", self.id)

    def put_labels(self, labels: Iterable[NamedLabel], class_ids: dict[str, int]) -> None:
        given_at = now()
        self._database.execute_many(
            "INSERT INTO labels VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
            (
                (self.id, x.row, class_ids[x.name], x.source.word, x.labeler, given_at, x.kind.value, x.seen)
                for x in labels
            ),
        )

    def label_alike(
        self, rows: Ints, class_id: int | None, source: Source, labeler: str, kind: Kind = Kind.GIVEN
    ) -> None:
        if not len(rows):
            return
        listed, bits = rows, None
        if source == Source.BULK:
            first, bits = packed(rows)
            listed = np.array([first])
        sql = (
            "INSERT INTO labels SELECT NULL, ?, value, ?, ?, ?, ?, ?, NULL, ? FROM json_each(?) ORDER BY key"
        )
        same = class_id, source.word, labeler, now(), kind.value, bits
        self._database.execute(sql, self.id, *same, json.dumps(listed.tolist()))


class Steps:
    """One question's steps. Every read asks the file, so that two programs see each other's work."""

    def __init__(self, database: Database, question: int, row_count: int) -> None:
        self._database = database
        self._question = question
        self._row_count = row_count

    @contextmanager
    def step(self, summary: str, *, fixed: bool = False) -> Iterator[StepWriter]:
        """Make one undo step. Read `answers` before the block: inside, the step is half made."""
        database, own = self._database, (self._question, self._database.author)
        with database.transaction():
            database.execute(f"UPDATE steps SET state = 'dropped' WHERE {_OWN} AND state = 'undone'", *own)
            sql = "INSERT INTO steps (question, author, summary, made_at, state) VALUES (?, ?, ?, ?, ?)"
            yield StepWriter(
                database, database.execute(sql, *own, summary, now(), "fixed" if fixed else "done")
            )

    def undo(self) -> Step | None:
        return self._move("done", "undone")

    def redo(self) -> Step | None:
        return self._move("undone", "done")

    def next_undo(self) -> str | None:
        """The summary of the step that `undo` would take back."""
        return next((summary for _, summary in self._top("done")), None)

    def next_redo(self) -> str | None:
        return next((summary for _, summary in self._top("undone")), None)

    def _classes(self) -> tuple[LabelClass, ...]:
        edits = self._database.query(
            "SELECT class, name, definition, color, deleted FROM class_edits JOIN steps ON step = steps.id "
            f"WHERE {IN_FORCE} ORDER BY class, class_edits.id",
            self._question,
        )
        latest = {edit[0]: edit for edit in edits}
        return tuple(LabelClass(*fields) for *fields, deleted in latest.values() if not deleted)

    def _top(self, state: str) -> list[tuple[int, str]]:
        order, author = "DESC" if state == "done" else "ASC", self._database.author
        sql = f"SELECT id, summary, author FROM steps WHERE {_OWN} AND state = ? ORDER BY id {order} LIMIT 1"
        found = self._database.query(sql, self._question, author, state)
        if not found and state == "undone":
            # Whoever takes a project over may redo where the last person stopped.
            newest = "SELECT max(id) FROM steps WHERE question = ?1 AND (state != 'undone' OR author = ?2)"
            sql = f"SELECT id, summary, author FROM steps WHERE question = ?1 AND id > ({newest}) ORDER BY id"
            has_worked = "SELECT 1 FROM steps WHERE question = ? AND author = ? AND state != 'fixed' LIMIT 1"
            if not self._database.value(has_worked, self._question, author):
                found = self._database.query(f"{sql} LIMIT 1", self._question, author)
        return [(step, summary if by == author else f"{summary} (by {by})") for step, summary, by in found]

    def _move(self, old_state: str, new_state: str) -> Step | None:
        with self._database.transaction():
            for step, summary in self._top(old_state):
                sql = "UPDATE steps SET state = ?, shared = shared OR author != ? WHERE id = ?"
                self._database.execute(sql, new_state, self._database.author, step)
                if new_state == "undone":
                    self._hand_over_classes(step)
                names = [each.name for each in self._classes()]
                if twice := next((name for name in names if names.count(name) > 1), None):
                    raise GrayzoneError(f"Somebody has since added a class {twice!r}. Rename that one first.")
                sql = "SELECT row, bits FROM labels WHERE step = ? AND row < ? ORDER BY id"
                return Step(summary, self._rows_of(self._database.query(sql, step, self._row_count)))
        return None

    def _rows_of(self, entries: Iterable[tuple[int, bytes | None]]) -> list[int]:
        rows: list[int] = []
        for row, bits in entries:
            rows += [row] if bits is None else rows_of_entry(row, bits, self._row_count).tolist()
        return rows

    def _hand_over_classes(self, step: int) -> None:
        """A class that this step added stays if others have used it, as part of their step."""
        added = "SELECT class FROM class_edits GROUP BY class HAVING min(step) = ?"
        users = (
            "SELECT id FROM steps WHERE question = ?1 AND state != 'dropped' AND id != ?2 "
            "AND (state != 'undone' OR NOT shared AND author != ?3) "
            "AND (EXISTS (SELECT 1 FROM labels WHERE step = steps.id AND class = ?4) "
            "OR id IN (SELECT step FROM class_edits WHERE heir = ?4)) ORDER BY state = 'undone', id LIMIT 1"
        )
        for (class_id,) in self._database.query(added, step):
            if user := self._database.value(users, self._question, step, self._database.author, class_id):
                sql = "UPDATE class_edits SET step = ? WHERE step = ? AND class = ?"
                self._database.execute(sql, user, step, class_id)
