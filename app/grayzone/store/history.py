"""Reading the append-only history of one question's classes and labels."""

import json
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.store.answers import Answers, LabelClass, Source
from grayzone.store.bulk_rows import rows_of_entry
from grayzone.store.database import PAGE_ROWS, Database
from grayzone.store.ledger import BulkEdit, Entry, Ledger
from grayzone.store.steps import IN_FORCE, Steps
from grayzone.store.tally import NO_CLASS, Answer, Kind

_READINGS = f"source != '{Source.BULK.word}'"
# A hand-out is read under the rubric as it was when it was made.
_READ_AT = "coalesce(seen, step)"
_SOURCE_CODE = f"CASE source {' '.join(f'WHEN {x.word!r} THEN {x.value}' for x in Source if x)} END"
# Undo goes back to a kept snapshot where it can, rather than read every label again.
_KEPT_SNAPSHOTS = 6


class History(Steps):
    def __init__(self, database: Database, question: int, row_count: int) -> None:
        super().__init__(database, question, row_count)
        self._snapshots: deque[Answers] = deque(maxlen=_KEPT_SNAPSHOTS)

    @cached_property
    def _blank(self) -> Answers:
        ledger = Ledger.blank(self._row_count)
        return Answers(0, (), *ledger.labels_and_sources(), ledger)

    def answers(self) -> Answers:
        with self._database.transaction(write=False):
            newest = self._database.value(f"SELECT max(id) FROM steps WHERE {IN_FORCE}", self._question) or 0
            sql = "SELECT id FROM steps WHERE question = ? AND state IN ('undone', 'dropped')"
            out = [step for (step,) in self._database.query(sql, self._question)]
            # While all up to a snapshot's step is as it was, only later steps need reading.
            while self._snapshots:
                last = self._snapshots[-1]
                if last.undone == {step for step in out if step <= last.step}:
                    break
                self._snapshots.pop()
            base = self._snapshots[-1] if self._snapshots else self._blank
            if newest == base.step:
                return base
            self._snapshots.append(self._replay(base, newest, frozenset(x for x in out if x < newest)))
            return self._snapshots[-1]

    def labeled_since(self, step: int) -> set[int]:
        return set(self._rows_of(self._entries("row, bits", step)))

    def readings(self) -> list[int]:
        """The row of every label that was given to a single row, oldest first."""
        return [row for (row,) in self._entries("row", 0, _READINGS)]

    def first_readings(self, rows: Sequence[int]) -> dict[int, int]:
        """The step at which each of these rows was first given a label of its own."""
        sql = (
            f"SELECT row, min({_READ_AT}) FROM labels CROSS JOIN steps ON step = steps.id WHERE {IN_FORCE} "
            f"AND row IN (SELECT value FROM json_each(?)) AND {_READINGS} GROUP BY row"
        )
        return dict(self._database.query(sql, self._question, json.dumps(rows))) if rows else {}

    def read_since(self, step: int) -> Bools:
        """The rows that were labeled one by one, in this step or later."""
        read = np.zeros(self._row_count, dtype=bool)
        condition = f"{_READINGS} AND {_READ_AT} >= {int(step)}"
        read[[row for (row,) in self._entries("row", step - 1, condition)]] = True
        return read

    def bulk_labels_before(self, step: int) -> Ints:
        """Each row's bulk label just before a step, as an index into today's classes, or else -1."""
        places, labels = self.class_indexes(), np.full(self._row_count, -1)
        for row, bits, class_id, source in self._entries(
            "row, bits, class, source", 0, f"step < {int(step)}"
        ):
            rows = row if bits is None else rows_of_entry(row, bits, self._row_count)
            labels[rows] = places.get(class_id, -1) if source == Source.BULK.word else -1
        return labels

    def returned(self) -> dict[tuple[str, int], int]:
        """The class id that each colleague last sent for each row."""
        entries = self._entries("labeler, row, class", 0, f"kind = {Kind.RETURNED.value}")
        return {(labeler, row): class_id for labeler, row, class_id in entries}

    def given_here(self) -> set[tuple[str, int]]:
        """The labeler and row of each answer that no colleague sent, even if it was changed since."""
        return set(self._entries("labeler, row", 0, f"kind != {Kind.RETURNED.value} AND {_READINGS}"))

    def colleagues(self) -> list[str]:
        """Those who sent labels, the latest first."""
        entries = self._entries("labeler", 0, f"kind = {Kind.RETURNED.value}")
        return list(dict.fromkeys(reversed([name for (name,) in entries])))

    def unconfirmed_classes(self) -> dict[int, int]:
        """By id, the step that added each class since labels were last confirmed."""
        confirmed = (
            f"SELECT coalesce(max(step), 0) FROM confirmations JOIN steps ON step = id WHERE {IN_FORCE}"
        )
        sql = (
            f"SELECT class, min(step) FROM class_edits JOIN steps ON step = steps.id WHERE {IN_FORCE} "
            f"GROUP BY class HAVING min(step) > ({confirmed})"
        )
        return dict(self._database.query(sql, self._question, self._question))

    def guidance(self) -> str:
        sql = (
            f"SELECT text FROM guidance_edits CROSS JOIN steps ON step = steps.id WHERE {IN_FORCE} "
            "ORDER BY guidance_edits.id DESC LIMIT 1"
        )
        return str(self._database.value(sql, self._question) or "")

    def class_indexes(self) -> dict[int, int]:
        """Map each class id to its current index, following merges."""
        return dict(self.answers().ledger.places)

    def _places(self, classes: Sequence[LabelClass]) -> dict[int, int]:
        places = {each.id: at for at, each in enumerate(classes)}
        merges = self._database.query(
            f"SELECT class, heir FROM class_edits JOIN steps ON step = steps.id WHERE {IN_FORCE} "
            "AND deleted ORDER BY class_edits.id DESC",
            self._question,
        )
        for merged, heir in merges:
            if heir in places:
                places.setdefault(merged, places[heir])
        return places

    def _entries(self, columns: str, after_step: int, condition: str = "1") -> Iterator[Any]:
        return (entry for page in self._pages(columns, after_step, condition) for entry in page)

    def _pages(self, columns: str, after_step: int, condition: str = "1") -> Iterator[list[Any]]:
        sql = (
            f"SELECT {columns} FROM labels CROSS JOIN steps ON step = steps.id WHERE labels.id >= ? "
            f"AND labels.id < ? AND {IN_FORCE} AND row < ? AND {condition} ORDER BY labels.id"
        )
        first = self._database.value(
            "SELECT id FROM labels WHERE step > ? ORDER BY step, id LIMIT 1", after_step
        )
        last = self._database.value("SELECT max(id) FROM labels")
        for start in range(first, last + 1, PAGE_ROWS) if first else ():
            yield self._database.query(sql, start, start + PAGE_ROWS, self._question, self._row_count)

    def _runs(self, after_step: int) -> Iterator[Sequence[Entry] | BulkEdit]:
        columns = f"row, labeler, coalesce(class, {NO_CLASS}), {_SOURCE_CODE}, kind, bits"
        for page in self._pages(columns, after_step):
            for bits, run in groupby(page, itemgetter(-1)):
                if bits is None:
                    yield list(run)
                    continue
                for first, *answer, _ in run:
                    with self._database.reading_content():
                        yield BulkEdit(rows_of_entry(first, bits, self._row_count), Answer._make(answer))

    def _replay(self, base: Answers, newest: int, undone: frozenset[int]) -> Answers:
        classes = self._classes()
        ledger = base.ledger.after(self._runs(base.step), self._places(classes))
        labels, sources = ledger.labels_and_sources()
        labels.flags.writeable = sources.flags.writeable = False
        return Answers(newest, classes, labels, sources, ledger, undone)
