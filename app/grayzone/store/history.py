"""The append-only history of one question's classes and labels, from which undo follows."""

import json
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.store.answers import Answers, ColleagueLabel, Label, LabelClass, Source
from grayzone.store.database import PAGE_ROWS, Database, now

_IN_FORCE = "steps.question = ? AND steps.state IN ('fixed', 'done')"
# Removing a class writes its labels again, which is no new reading of their rows.
_READINGS = f"source != '{Source.BULK.word}' AND steps.id NOT IN (SELECT step FROM class_edits WHERE deleted)"
_NEW_LABEL = "INSERT INTO labels VALUES (NULL, ?, ?, ?, ?, ?, ?)"
# Undo goes back to a kept snapshot where it can, rather than read every label again.
_KEPT_SNAPSHOTS = 6


@dataclass(frozen=True)
class Step:
    """What one undo step did, and the rows whose labels it touched."""

    summary: str
    rows: list[int]


class StepWriter:
    """Appends to the step being made."""

    def __init__(self, database: Database, step: int) -> None:
        self._database = database
        self._step = step

    def new_class_id(self) -> int:
        return int(self._database.value("SELECT coalesce(max(class), 0) + 1 FROM class_edits"))

    def put_class(self, edited: LabelClass, *, deleted: bool = False, heir: int | None = None) -> None:
        self._database.execute(
            "INSERT INTO class_edits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            self._step,
            edited.id,
            edited.name,
            edited.definition,
            edited.color,
            deleted,
            heir,
        )

    def put_guidance(self, text: str) -> None:
        self._database.execute("INSERT INTO guidance_edits VALUES (NULL, ?, ?)", self._step, text)

    def confirm_labels(self) -> None:
        self._database.execute("INSERT INTO confirmations VALUES (?)", self._step)

    def put_labels(self, labels: Iterable[Label]) -> None:
        self._database.execute_many(
            _NEW_LABEL,
            ((self._step, x.row, x.class_id, x.source.word, x.labeler, x.given_at) for x in labels),
        )

    def label_alike(self, rows: Iterable[int], class_id: int | None, source: Source, labeler: str) -> None:
        same = class_id, source.word, labeler, now()
        self._database.execute_many(_NEW_LABEL, ((self._step, row, *same) for row in rows))

    def put_colleague_labels(self, labels: Iterable[ColleagueLabel]) -> None:
        self._database.execute_many(
            "INSERT INTO colleague_labels VALUES (NULL, ?, ?, ?, ?, ?)",
            ((self._step, x.row, x.class_id, x.labeler, x.note) for x in labels),
        )


class History:
    """One question's steps. Every read asks the file, so that two programs see each other's work."""

    def __init__(self, database: Database, question: int, row_count: int) -> None:
        self._database = database
        self._question = question
        self._blank = Answers(0, (), np.full(row_count, -1), np.zeros(row_count, dtype=np.int8))
        self._snapshots: deque[Answers] = deque(maxlen=_KEPT_SNAPSHOTS)

    def answers(self) -> Answers:
        with self._database.transaction(write=False):
            newest = self._database.value(f"SELECT max(id) FROM steps WHERE {_IN_FORCE}", self._question)
            # Steps form a stack: while a snapshot's step is in force, only later ones need reading.
            while self._snapshots and (step := self._snapshots[-1].step) != newest:
                if self._database.value(
                    f"SELECT 1 FROM steps WHERE {_IN_FORCE} AND id = ?", self._question, step
                ):
                    break
                self._snapshots.pop()
            base = self._snapshots[-1] if self._snapshots else self._blank
            if newest is None or newest == base.step:
                return base
            self._snapshots.append(self._replay(base, newest))
            return self._snapshots[-1]

    def labels(self, after_step: int = 0) -> dict[int, Label]:
        """The last entry in force for each row. Its `class_id` is None where a label was taken away."""
        return {label.row: label for label in self._entries(after_step)}

    def labels_of_read_rows(self) -> list[Label]:
        """Every label in force that was given to a single row, oldest first. See `class_indexes`."""
        return list(self._entries(0, _READINGS))

    def first_readings(self, rows: Sequence[int]) -> dict[int, int]:
        """The step that first gave each of these rows a label of its own."""
        sql = (
            f"SELECT row, min(step) FROM labels CROSS JOIN steps ON step = steps.id WHERE {_IN_FORCE} "
            f"AND row IN (SELECT value FROM json_each(?)) AND {_READINGS} GROUP BY row"
        )
        return dict(self._database.query(sql, self._question, json.dumps(rows))) if rows else {}

    def read_since(self, step: int) -> Bools:
        """The rows that were labeled one by one, in this step or later."""
        read = np.zeros(len(self._blank.labels), dtype=bool)
        read[[label.row for label in self._entries(step - 1, _READINGS)]] = True
        return read

    def bulk_labels_before(self, step: int) -> Ints:
        """Each row's bulk label just before a step, as an index into today's classes, or else -1."""
        index, labels = self.class_indexes(), self._blank.labels.copy()
        for label in self._entries(0, f"step < {int(step)}"):
            labels[label.row] = index.get(label.class_id, -1) if label.source == Source.BULK else -1
        return labels

    def unconfirmed_classes(self) -> dict[int, int]:
        """By id, the step that added each class since labels were last confirmed."""
        confirmed = (
            f"SELECT coalesce(max(step), 0) FROM confirmations JOIN steps ON step = id WHERE {_IN_FORCE}"
        )
        sql = (
            f"SELECT class, min(step) FROM class_edits JOIN steps ON step = steps.id WHERE {_IN_FORCE} "
            f"GROUP BY class HAVING min(step) > ({confirmed})"
        )
        return dict(self._database.query(sql, self._question, self._question))

    def has_imported_from(self, labeler: str) -> bool:
        """Whether any step in force imported labels of this labeler's, even if they were replaced since."""
        sql = (
            f"SELECT 1 FROM steps JOIN labels ON step = steps.id WHERE {_IN_FORCE} "
            "AND source = ? AND labeler = ? LIMIT 1"
        )
        return bool(self._database.value(sql, self._question, Source.IMPORTED.word, labeler))

    def colleague_labels(self) -> list[ColleagueLabel]:
        """Oldest first."""
        entries = self._database.query(
            "SELECT row, class, labeler, note, step FROM steps JOIN colleague_labels ON step = steps.id "
            f"WHERE {_IN_FORCE} AND row < ? ORDER BY colleague_labels.id",
            self._question,
            len(self._blank.labels),
        )
        return [ColleagueLabel(*entry) for entry in entries]

    def guidance(self) -> str:
        sql = (
            f"SELECT text FROM guidance_edits CROSS JOIN steps ON step = steps.id WHERE {_IN_FORCE} "
            "ORDER BY guidance_edits.id DESC LIMIT 1"
        )
        return str(self._database.value(sql, self._question) or "")

    def class_indexes(self) -> dict[int | None, int]:
        """Map each class id to its current index, following merges."""
        index: dict[int | None, int] = {each.id: at for at, each in enumerate(self.answers().classes)}
        merges = self._database.query(
            f"SELECT class, heir FROM class_edits JOIN steps ON step = steps.id WHERE {_IN_FORCE} "
            "AND deleted ORDER BY class_edits.id DESC",
            self._question,
        )
        for merged, heir in merges:
            if heir in index:
                index[merged] = index[heir]
        return index

    @contextmanager
    def step(self, summary: str, *, fixed: bool = False) -> Iterator[StepWriter]:
        """Make one undo step. Read `answers` before the block: inside, the step is half made."""
        with self._database.transaction():
            self._database.execute(
                "UPDATE steps SET state = 'dropped' WHERE question = ? AND state = 'undone'", self._question
            )
            step = self._database.execute(
                "INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?)",
                self._question,
                summary,
                self._database.author,
                now(),
                "fixed" if fixed else "done",
            )
            yield StepWriter(self._database, step)

    def undo(self) -> Step | None:
        return self._move("done", "undone")

    def redo(self) -> Step | None:
        return self._move("undone", "done")

    def next_undo(self) -> str | None:
        """The summary of the step that `undo` would take back."""
        return next((summary for _, summary in self._top("done")), None)

    def next_redo(self) -> str | None:
        return next((summary for _, summary in self._top("undone")), None)

    def _entries(self, after_step: int, condition: str = "1") -> Iterator[Label]:
        sql = (
            "SELECT row, class, source, labeler, given_at, step FROM labels CROSS JOIN steps "
            f"ON step = steps.id WHERE labels.id >= ? AND labels.id < ? AND {_IN_FORCE} "
            f"AND row < ? AND {condition} ORDER BY labels.id"
        )
        first = self._database.value(
            "SELECT id FROM labels WHERE step > ? ORDER BY step, id LIMIT 1", after_step
        )
        last = self._database.value("SELECT max(id) FROM labels")
        for start in range(first, last + 1, PAGE_ROWS) if first else ():
            page = self._database.query(
                sql, start, start + PAGE_ROWS, self._question, len(self._blank.labels)
            )
            yield from (Label(row, own, Source[source.upper()], *rest) for row, own, source, *rest in page)

    def _top(self, state: str) -> list[tuple[int, str]]:
        order = "DESC" if state == "done" else "ASC"
        sql = f"SELECT id, summary, author FROM steps WHERE question = ? AND state = ? ORDER BY id {order}"
        return [
            (step, summary if author == self._database.author else f"{summary} (by {author})")
            for step, summary, author in self._database.query(f"{sql} LIMIT 1", self._question, state)
        ]

    def _move(self, old_state: str, new_state: str) -> Step | None:
        with self._database.transaction():
            for step, summary in self._top(old_state):
                self._database.execute("UPDATE steps SET state = ? WHERE id = ?", new_state, step)
                sql = "SELECT row FROM labels WHERE step = ? AND row < ? ORDER BY id"
                rows = self._database.query(sql, step, len(self._blank.labels))
                return Step(summary, [row for (row,) in rows])
        return None

    def _classes(self) -> tuple[LabelClass, ...]:
        edits = self._database.query(
            "SELECT class, name, definition, color, deleted FROM class_edits JOIN steps ON step = steps.id "
            f"WHERE {_IN_FORCE} ORDER BY class, class_edits.id",
            self._question,
        )
        latest = {edit[0]: edit for edit in edits}
        return tuple(LabelClass(*fields) for *fields, deleted in latest.values() if not deleted)

    def _replay(self, base: Answers, newest: int) -> Answers:
        classes = self._classes()
        index: dict[int | None, int] = {label_class.id: at for at, label_class in enumerate(classes)}
        places = [index.get(old.id, -1) for old in base.classes]
        unmoved = places == list(range(len(places)))
        labels = base.labels.copy() if unmoved else np.array([*places, -1])[base.labels]
        sources = base.sources.copy()
        entries = self._database.query(
            "SELECT row, class, source FROM steps JOIN labels ON step = steps.id "
            f"WHERE {_IN_FORCE} AND steps.id > ? AND row < ? ORDER BY labels.id",
            self._question,
            base.step,
            len(labels),
        )
        codes = {source.word: source.value for source in Source}
        for row, class_id, source in entries:
            labels[row], sources[row] = index.get(class_id, -1), codes[source]
        sources *= labels >= 0
        labels.flags.writeable = sources.flags.writeable = False
        return Answers(newest, classes, labels, sources)
