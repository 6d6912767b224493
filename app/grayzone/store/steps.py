"""Writing one undo step."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from grayzone.arrays import Ints
from grayzone.store.answers import LabelClass, Source
from grayzone.store.bulk_rows import packed
from grayzone.store.database import Database, now
from grayzone.store.kinds import QuestionKind
from grayzone.store.meanings import Meaning, store_meaning
from grayzone.store.tags import TagSet
from grayzone.store.tally import AnswerKind

IN_FORCE = "steps.question = ? AND steps.state IN ('fixed', 'done')"


class Step(NamedTuple):
    """What one undo step did, and the rows whose labels, note or citations it changed."""

    summary: str
    rows: list[int]


class NamedLabel(NamedTuple):
    """An answer whose class is known by name, and may not exist yet. `given_at` defaults to now."""

    row: int
    name: str
    source: Source
    labeler: str
    kind: AnswerKind = AnswerKind.CARRIED
    given_at: str = ""


class StepWriter:
    """Appends to the step being made."""

    def __init__(self, database: Database, step: int) -> None:
        self._database = database
        self.id = step

    def new_class_id(self) -> int:
        used = "class_edits UNION ALL SELECT class FROM identities UNION ALL SELECT max(id) FROM tag_sets"
        return int(self._database.value(f"SELECT max(class) FROM (SELECT class FROM {used})") or 0) + 1

    def put_tag_set(self, question: int, tags: TagSet) -> int:
        """Return the id of an answer of tags, which labels have in place of a class."""
        fields = question, *(json.dumps(sorted(each)) for each in tags)
        known = self._database.value("SELECT id FROM tag_sets WHERE (question, yes, no) = (?, ?, ?)", *fields)
        sql = "INSERT INTO tag_sets VALUES (?, ?, ?, ?)"
        return int(known or self._database.execute(sql, self.new_class_id(), *fields))

    def put_class(self, edited: LabelClass, *, deleted: bool = False, heir: int | None = None) -> None:
        fields = edited.id, edited.name, edited.definition, edited.color, deleted, heir
        sql = "INSERT INTO class_edits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0)"
        self._database.execute(sql, self.id, *fields)

    def put_kind(self, kind: QuestionKind) -> None:
        self._database.execute("INSERT INTO kind_edits VALUES (?, ?)", self.id, str(kind))

    def put_guidance(self, text: str) -> None:
        self._database.execute("INSERT INTO guidance_edits VALUES (NULL, ?, ?)", self.id, text)

    def put_example(self, row: int | None, class_id: int | None, content: dict[str, Any] | None) -> None:
        """Pin a row as an example of a class, or with no class, unpin it."""
        values = self.id, row, class_id, content and json.dumps(content)
        self._database.execute("INSERT INTO example_edits VALUES (NULL, ?, ?, ?, ?)", *values)

    def put_meaning(self, meaning: Meaning) -> None:
        """Record what this step's labels were given under."""
        sql = "UPDATE steps SET meaning = ? WHERE id = ?"
        self._database.execute(sql, store_meaning(self._database, meaning), self.id)

    def confirm_labels(self, meaning: Meaning) -> None:
        """Record that all earlier labels hold under this meaning too."""
        self.put_meaning(meaning)
        self._database.execute("INSERT INTO confirmations VALUES (?)", self.id)

    def put_senders(self, labelers: dict[str, str]) -> None:
        """Record the name under which each sender's answers were taken in."""
        records = ((self.id, sender, labeler) for sender, labeler in labelers.items())
        self._database.execute_many("INSERT INTO senders VALUES (?, ?, ?)", records)

    def put_labels(self, labels: Iterable[NamedLabel], class_ids: dict[str, int]) -> None:
        at = now()
        self._database.execute_many(
            "INSERT INTO labels VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL)",
            (
                (self.id, x.row, class_ids[x.name], x.source.word, x.labeler, x.given_at or at, x.kind.value)
                for x in labels
            ),
        )

    def label_alike(
        self,
        rows: Ints,
        class_id: int | None,
        source: Source,
        labeler: str,
        kind: AnswerKind = AnswerKind.GIVEN,
    ) -> None:
        if not len(rows):
            return
        listed, bits = rows, None
        if source == Source.BULK:
            first, bits = packed(rows)
            listed = np.array([first])
        sql = "INSERT INTO labels SELECT NULL, ?, value, ?, ?, ?, ?, ?, ? FROM json_each(?) ORDER BY key"
        same = class_id, source.word, labeler, now(), kind.value, bits
        self._database.execute(sql, self.id, *same, json.dumps(listed.tolist()))
