"""Labels, notes, citations and undo."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from grayzone.arrays import Ints
from grayzone.labeling.second_look import relabeled_rows
from grayzone.project.call_group import CallGroup, checked_count
from grayzone.project.predictions import Predictions
from grayzone.project.queries import Queries
from grayzone.store import label_edits
from grayzone.store.answers import Answers, Source
from grayzone.store.citations import Citation, Cited, checked_citation
from grayzone.store.questions import preset_classes
from grayzone.store.saved_queries import saved_queries
from grayzone.store.searches import recording
from grayzone.store.series import is_series, rows_of_series
from grayzone.store.steps import Step
from grayzone.store.tagging import change_tags, mark_in_bulk
from grayzone.subsets.searches import written_out
from grayzone.subsets.subset import Rows, Subset, queries_behind


class Labels(CallGroup):
    def suggest(self, count: int = 1) -> list[int]:
        """Return the unlabeled rows most worth reading next: varied ones at first, then those between
        classes.
        """
        model, answers = self._group(Predictions), self._question.history.answers()
        return model.suggest(answers, model.waiting(answers), checked_count(count))

    def label(
        self,
        rows: Rows,
        name: object = None,
        *,
        bulk: bool = False,
        overwrite: bool | None = None,
    ) -> int:
        """Label rows, and return how many. A new name adds a class, a scale takes a number, and tags a list.

        A Series that is indexed by row gives each row its own label, and passes over missing values.
        With `bulk`, the rows were selected rather than read. `overwrite` says whether hand and imported
        labels are replaced: by default they are, except in bulk. Rows that come from `find` are
        recorded with their query, so that they do not make their class seem common.
        """
        source = Source.BULK if bulk else Source.HAND
        rows = list(rows) if isinstance(rows, Iterator) else rows
        responses, author = self._contents.responses, self._contents.database.author
        if name is None and is_series(rows):
            given = self._rows_by_label(rows, None)
        elif is_series(name):
            given = self._rows_by_label(name, rows)
        else:
            given = {self._question.kind.class_name(name): responses.checked_array(rows)}
        overwrite = not bulk if overwrite is None else overwrite
        with self.found_by(queries_behind(rows)):
            return label_edits.label_each(self._question, given, source, author, overwrite)

    def _rows_by_label(self, labels: Any, among: Rows | None) -> dict[str, Ints]:
        responses, kind = self._contents.responses, self._question.kind
        rows, found = rows_of_series(labels, len(responses)), defaultdict[str, list[int]](list)
        is_kept = labels.notna().to_numpy() & Subset.of(responses, among).mask[rows]
        for row, answer in zip(rows[is_kept].tolist(), labels[is_kept].tolist(), strict=True):
            # `to_frame` has empty text for a row without a label.
            if not isinstance(answer, str) or answer.strip():
                found[kind.class_name(answer)].append(row)
        return {name: np.array(own) for name, own in found.items()}

    def mark(self, rows: Rows, tag: str, has: bool = True) -> int:
        """Give one tag to rows in bulk, or take it from them. Rows that were read are passed over."""
        database, checked = self._contents.database, self._contents.responses.checked_array(rows)
        with self.found_by(queries_behind(rows)), database.transaction():
            return mark_in_bulk(self._question, checked, tag, has, database.author)

    def change_tags(self, row: int, marks: Mapping[int, int]) -> None:
        """Change some tags of a row that was read, by their ids, and leave the others read or unread."""
        with self._contents.database.transaction():
            change_tags(self._question, row, marks, self._contents.database.author)

    def unlabel(self, rows: Rows, *, overwrite: bool = True) -> int:
        """Take labels away, and return how many. Without `overwrite`, only bulk labels go."""
        checked = self._contents.responses.checked_array(rows)
        return label_edits.unlabel(self._question, checked, self._contents.database.author, overwrite)

    def skip(self, row: int) -> None:
        """Keep a row out of `suggest` until nothing else is left."""
        checked = self._contents.responses.checked_row(row)
        self._question.skip(checked)

    def set_note(self, row: int, text: str) -> None:
        """Write your note on a row, as one undo step."""
        self.type_note(row, text, 0)

    def type_note(self, row: int, text: str, step: int) -> int:
        """Save a note that is being typed, and return its undo step, for the next save to go on in."""
        checked = self._contents.responses.checked_row(row)
        return self._question.notes.set(checked, text, step)

    def cite(self, row: int, turn: int | None, text: str = "") -> None:
        """Add a citation of the turn, numbered from 1, or of the words in it that justify a row's label.

        A `turn` of None removes all of yours from the row. Either is one undo step.
        """
        checked = self._contents.responses.checked_row(row)
        if citation := checked_citation(self._contents.responses[checked], turn, text):
            self._question.citations.add(checked, citation)
        else:
            self._question.citations.remove(checked, None)

    def uncite(self, row: int, citation: Citation) -> None:
        self._question.citations.remove(row, citation)

    def undo(self) -> bool:
        """Take back your last step, and say whether there was one."""
        return self.undo_step() is not None

    def redo(self) -> bool:
        return self.redo_step() is not None

    def second_look(self, count: int = 20) -> list[int]:
        """Return the labeled rows whose labels the model, trained without each, most doubts.

        Rows that have been labeled twice are left out, so label a row again to confirm it.
        """
        return [doubt.row for doubt in self._group(Predictions).doubts(checked_count(count))]

    @property
    def question_id(self) -> int:
        return self._question.id

    def answers(self) -> Answers:
        return self._question.history.answers()

    def found_by(self, queries: Iterable[str]) -> AbstractContextManager[None]:
        """Record that the rows which are labeled inside are hits of these queries."""
        database, responses = self._contents.database, self._contents.responses
        texts = [written_out(each, responses, saved_queries(database)) for each in sorted(queries) if each]
        return recording(database, texts)

    def note(self, row: int) -> str:
        return self._question.notes.own(row)

    def citations(self, row: int) -> Cited:
        return self._question.citations.of(row)

    def add_preset_classes(self, preset: str) -> None:
        self._question.add_classes(preset_classes(preset), f"Add the {preset} classes")

    def add_classes_named(self, names: list[str]) -> None:
        self._question.add_classes([(name, "", None) for name in names], "Add classes")

    def undo_step(self) -> Step | None:
        with self._group(Queries).following_names():
            return self._question.history.undo()

    def redo_step(self) -> Step | None:
        with self._group(Queries).following_names():
            return self._question.history.redo()

    def next_undo(self) -> str | None:
        """Return what `undo` would take back, in words."""
        return self._question.history.next_undo()

    def next_redo(self) -> str | None:
        return self._question.history.next_redo()

    def relabeled(self) -> set[int]:
        return relabeled_rows(self._question)

    def labeled_since(self, step: int) -> set[int]:
        return self._question.history.labeled_since(step)

    def audits(self) -> list[list[int]]:
        """Return the rows of each audit, oldest first."""
        return self._question.audits.rows()
