"""`Project`'s calls for labeling."""

from collections.abc import Iterator

from grayzone.project.model import Model
from grayzone.project.open_file import OpenFile, checked_count
from grayzone.store.answers import Source
from grayzone.store.citations import checked_citation
from grayzone.subsets.subset import Rows, queries_behind


class LabelCalls(OpenFile):
    def suggest(self, count: int = 1) -> list[int]:
        """Return the unlabeled rows most worth reading next: varied ones at first, then those between
        classes.
        """
        contents, question = self._latest()
        model, answers = Model(contents, question), question.history.answers()
        return model.suggest(answers, model.waiting(answers), checked_count(count))

    def label(self, rows: Rows, name: str, *, bulk: bool = False, overwrite: bool | None = None) -> int:
        """Label rows, and return how many. A new name adds a class.

        With `bulk`, the rows were selected rather than read. `overwrite` says whether hand and imported
        labels are replaced: by default they are, except in bulk. Rows that come from `find` are
        recorded with their query, so that they do not make their class seem common.
        """
        source = Source.BULK if bulk else Source.HAND
        rows = list(rows) if isinstance(rows, Iterator) else rows
        checked = self.responses.checked_array(rows)
        overwrite = not bulk if overwrite is None else overwrite
        with self.labels.found_by(queries_behind(rows)):
            return self._question.label(checked, name, source, self.labeler, overwrite)

    def unlabel(self, rows: Rows, *, overwrite: bool = True) -> int:
        """Take labels away, and return how many. Without `overwrite`, only bulk labels go."""
        checked = self.responses.checked_array(rows)
        return self._question.unlabel(checked, self.labeler, overwrite)

    def skip(self, row: int) -> None:
        """Keep a row out of `suggest` until nothing else is left."""
        (checked,) = self.responses.checked_rows([row])
        self._question.skip(checked)

    def set_note(self, row: int, text: str) -> None:
        (checked,) = self.responses.checked_rows([row])
        self._question.notes.set(checked, text)

    def cite(self, row: int, turn: int | None, text: str = "") -> None:
        """Cite the turn, numbered from 1, or the words in it that justify a row's label. None clears it."""
        (checked,) = self.responses.checked_rows([row])
        self._question.citations.put(checked, checked_citation(self.responses[checked], turn, text))

    def undo(self) -> bool:
        """Take back your last step, and say whether there was one."""
        return self.labels.undo() is not None

    def redo(self) -> bool:
        return self.labels.redo() is not None

    def second_look(self, count: int = 20) -> list[int]:
        """Return the labeled rows whose labels the model, trained without each, most doubts.

        Rows that have been labeled twice are left out, so label a row again to confirm it.
        """
        return [doubt.row for doubt in self.model.doubts(checked_count(count))]
