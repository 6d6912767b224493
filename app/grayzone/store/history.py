"""Reading the append-only history of one question's classes and labels."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.store.answers import Answers, LabelClass, Source
from grayzone.store.bulk_rows import rows_of_entry
from grayzone.store.database import PAGE_ROWS, Database
from grayzone.store.kinds import QuestionKind, Tags, kind_named
from grayzone.store.ledger import BulkEdit, Entry, Ledger
from grayzone.store.meanings import StepMeanings, read_meaning
from grayzone.store.steps import IN_FORCE
from grayzone.store.tags import TagAnswers, tag_sets
from grayzone.store.tally import NO_CLASS, Answer, AnswerKind

_READINGS = f"source != '{Source.BULK.word}'"
_SOURCE_CODE = f"CASE source {' '.join(f'WHEN {x.word!r} THEN {x.value}' for x in Source if x)} END"
# Undo goes back to a kept snapshot where it can, rather than read every label again.
_KEPT_SNAPSHOTS = 6


class History:
    """Every read asks the file, so that two programs see each other's work."""

    def __init__(self, database: Database, question: int, row_count: int) -> None:
        self._database, self._question, self._row_count = database, question, row_count
        self._snapshots: list[Answers] = []

    @cached_property
    def _blank(self) -> Answers:
        ledger = Ledger.blank(self._row_count)
        return Answers(0, (), *ledger.labels_and_sources(), ledger)

    def answers(self) -> Answers:
        with self._database.transaction(write=False):
            answers, kept = self._trial_answers(), self._snapshots
            if answers.step and not (kept and kept[-1] is answers):
                kept.append(answers)
                # The oldest stays, since it has read the import.
                del kept[1:-_KEPT_SNAPSHOTS]
            return answers

    def _trial_answers(self) -> Answers:
        """Return the answers without keeping a snapshot, as a change that may yet be rolled back needs."""
        with self._database.transaction(write=False):
            # Notes and citations leave the answers' version as it is, so that nothing is fitted again.
            sql = f"SELECT max(id) FROM steps WHERE {IN_FORCE} AND NOT annotates"
            newest = self._database.value(sql, self._question) or 0
            sql = (
                "SELECT id FROM steps WHERE question = ? AND state IN ('undone', 'dropped') AND NOT annotates"
            )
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
            return self._replay(base, newest, frozenset(x for x in out if x < newest))

    def classes(self) -> tuple[LabelClass, ...]:
        """Return the classes as the file has them, even within a step that is half made."""
        edits = self._class_edits().values()
        classes = [LabelClass(*fields) for *fields, deleted, _ in edits if not deleted]
        order = {name: at for at, name in enumerate(self.kind().names)}
        return tuple(sorted(classes, key=lambda each: order.get(each.name, 0)))

    def kind(self) -> QuestionKind:
        sql = f"SELECT kind FROM kind_edits CROSS JOIN steps ON step = id WHERE {IN_FORCE} ORDER BY step DESC"
        return kind_named(self._database.value(sql, self._question) or "")

    def labeled_since(self, step: int) -> set[int]:
        return set(self._rows_of(self._entries("row, bits", step)))

    def readings(self) -> list[int]:
        """Return the row of every label that was given to a single row, oldest first."""
        return [row for (row,) in self._entries("row", 0, _READINGS)]

    def reading_steps(self, rows: Sequence[int], *, last: bool = False) -> dict[int, int]:
        """Return the step at which each of these rows was first, or else last, given a label of its own."""
        sql = (
            f"SELECT row, {'max' if last else 'min'}(step) FROM labels CROSS JOIN steps ON step = steps.id "
            f"WHERE {IN_FORCE} AND row IN (SELECT value FROM json_each(?)) AND {_READINGS} GROUP BY row"
        )
        return dict(self._database.query(sql, self._question, json.dumps(rows))) if rows else {}

    def read_outside(self, steps: set[int], answers: Answers) -> Bools:
        """Return the rows that were given their present label one by one, in any step but these."""
        sql = (
            "SELECT row, class FROM steps CROSS JOIN labels ON step = steps.id WHERE "
            f"{IN_FORCE} AND steps.id NOT IN (SELECT value FROM json_each(?)) AND row < ? AND {_READINGS}"
        )
        entries = self._database.query(sql, self._question, json.dumps(sorted(steps)), self._row_count)
        places, read = answers.ledger.places, np.zeros(self._row_count, dtype=bool)
        rows, given = (
            np.array([(row, places.get(own, -2)) for row, own in entries], dtype=int).reshape(-1, 2).T
        )
        read[rows[answers.labels[rows] == given]] = True
        return read

    def meanings(self) -> StepMeanings:
        steps: dict[int, list[int]] = {}
        sql = f"SELECT id, meaning FROM steps WHERE {IN_FORCE} AND meaning IS NOT NULL"
        for step, key in self._database.query(sql, self._question):
            steps.setdefault(key, []).append(step)
        sql = "SELECT id, content FROM meanings WHERE id IN (SELECT value FROM json_each(?))"
        with self._database.reading_content():
            known = {key: read_meaning(x) for key, x in self._database.query(sql, json.dumps(list(steps)))}
        sql = f"SELECT id, meaning FROM confirmations JOIN steps ON step = id WHERE {IN_FORCE}"
        return StepMeanings(known, steps, self._database.query(sql, self._question))

    def bulk_labels_before(self, step: int, answers: Answers) -> Ints:
        """Return each row's bulk label just before a step, as a place in the answers' classes, or else -1."""
        places, labels = answers.ledger.places, np.full(self._row_count, -1)
        for row, bits, class_id, source in self._entries(
            "row, bits, class, source", 0, f"step < {int(step)}"
        ):
            rows = row if bits is None else rows_of_entry(row, bits, self._row_count)
            labels[rows] = places.get(class_id, -1) if source == Source.BULK.word else -1
        return labels

    def returned(self) -> dict[tuple[str, int], tuple[int, str]]:
        """Return the class id that each colleague last sent for each row, and when they gave it."""
        entries = self._entries("labeler, row, class, given_at", 0, f"kind = {AnswerKind.RETURNED.value}")
        return {(labeler, row): (class_id, given_at) for labeler, row, class_id, given_at in entries}

    def senders(self) -> list[tuple[str, str]]:
        """Return each sender whose answers were taken back, with the name that they got. Oldest first."""
        sql = f"SELECT sender, labeler FROM senders JOIN steps ON step = id WHERE {IN_FORCE} ORDER BY step"
        return self._database.query(sql, self._question)

    def times(self) -> tuple[dict[str, str], dict[tuple[str, int], str]]:
        """Return when each labeler began here, and when they last changed each row, be it undone since."""
        sql = (
            "SELECT labeler, row, given_at, kind FROM labels CROSS JOIN steps ON step = steps.id "
            f"WHERE question = ? AND {_READINGS} ORDER BY labels.id"
        )
        entries = self._database.query(sql, self._question)
        is_own = (AnswerKind.GIVEN, AnswerKind.SETTLED)
        began = {labeler: at for labeler, _, at, kind in reversed(entries) if kind in is_own}
        return began, {(labeler, row): at for labeler, row, at, _ in entries}

    def given_here(self) -> set[tuple[str, int]]:
        """Return the labeler and row of each answer that no colleague sent, even if it was changed since."""
        return set(self._entries("labeler, row", 0, f"kind != {AnswerKind.RETURNED.value} AND {_READINGS}"))

    def colleagues(self) -> list[str]:
        """Return the people who sent labels, the latest first."""
        entries = self._entries("labeler", 0, f"kind = {AnswerKind.RETURNED.value}")
        return list(dict.fromkeys(reversed([name for (name,) in entries])))

    def births(self) -> dict[int, int]:
        """Return the step that added each class, by the class's id."""
        sql = f"SELECT class, min(step) FROM class_edits JOIN steps ON step = steps.id WHERE {IN_FORCE}"
        return dict(self._database.query(f"{sql} GROUP BY class", self._question))

    def guidance(self) -> str:
        sql = (
            f"SELECT text FROM guidance_edits CROSS JOIN steps ON step = steps.id WHERE {IN_FORCE} "
            "ORDER BY guidance_edits.id DESC LIMIT 1"
        )
        return str(self._database.value(sql, self._question) or "")

    def class_indexes(self) -> dict[int, int]:
        """Map each class id to its current index, following merges."""
        return self._places(self.classes())

    def class_ids_by_name(self) -> dict[str, int]:
        """Map each name that a class has had to its id. Today's classes keep their own names."""
        sql = f"SELECT name, class FROM class_edits JOIN steps ON step = steps.id WHERE {IN_FORCE}"
        named = dict(self._database.query(f"{sql} ORDER BY class_edits.id", self._question))
        return named | {each.name: each.id for each in self.classes()}

    def _class_edits(self) -> dict[int, Any]:
        """Return the edit that counts for each class id, in the order of the classes."""
        edits = self._database.query(
            "SELECT class, name, definition, color, deleted, heir FROM class_edits JOIN steps "
            f"ON step = steps.id WHERE {IN_FORCE} ORDER BY class, stands_in DESC, class_edits.id",
            self._question,
        )
        return {edit[0]: edit for edit in edits}

    def _places(self, classes: Sequence[LabelClass]) -> dict[int, int]:
        places = {each.id: at for at, each in enumerate(classes)}
        heirs = {own: heir for own, (*_, deleted, heir) in self._class_edits().items() if deleted}
        while merged := [own for own, heir in heirs.items() if heir in places and own not in places]:
            places |= {own: places[heirs[own]] for own in merged}
        return places

    def _rows_of(self, entries: Iterable[tuple[int, bytes | None]]) -> list[int]:
        rows: list[int] = []
        for row, bits in entries:
            rows += [row] if bits is None else rows_of_entry(row, bits, self._row_count).tolist()
        return rows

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
        classes, kind = self.classes(), self.kind()
        places, sets = self._places(classes), None
        if isinstance(kind, Tags):
            sets = tag_sets(self._database, self._question)
        own_places = places if sets is None else {key: at for at, key in enumerate(sets)}
        ledger = base.ledger.after(self._runs(base.step), own_places, averaged=kind.averages_raters)
        labels, sources = ledger.labels_and_sources()
        labels.flags.writeable = sources.flags.writeable = False
        answers = Answers(newest, classes, labels, sources, ledger, undone, kind)
        return answers if sets is None else TagAnswers.after(base, answers, sets, places)
