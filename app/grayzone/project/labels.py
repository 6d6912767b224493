"""`project.labels`: the question's labels, notes and undo history as the window reads them."""

from collections.abc import Iterable
from contextlib import AbstractContextManager

from grayzone.labeling.second_look import relabeled_rows
from grayzone.project.part import Part
from grayzone.project.queries import Queries
from grayzone.store.answers import Answers
from grayzone.store.citations import Citation
from grayzone.store.questions import preset_classes
from grayzone.store.saved_queries import saved_queries
from grayzone.store.searches import recording
from grayzone.store.steps import Step
from grayzone.subsets.searches import written_out


class Labels(Part):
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

    def citation(self, row: int, *, only_own: bool = False) -> Citation | None:
        return self._question.citations.of(row, only_own=only_own)

    def add_preset_classes(self, preset: str) -> None:
        self._question.add_classes(preset_classes(preset), f"Add the {preset} classes")

    def add_classes_named(self, names: list[str]) -> None:
        self._question.add_classes([(name, "", None) for name in names], "Add classes")

    def undo(self) -> Step | None:
        with Queries(self._contents, self._question).following_names():
            return self._question.history.undo()

    def redo(self) -> Step | None:
        with Queries(self._contents, self._question).following_names():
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
