"""The public face of Grayzone, for the command line and scripts. The window edits through it too."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias

from grayzone.errors import GrayzoneError
from grayzone.maps.views import BEHAVIOR
from grayzone.progress import Progress, no_progress
from grayzone.sources.exports.writing import Exported, check_export_path, write_table
from grayzone.sources.importing import add_inputs, create_project_file
from grayzone.sources.inputs import Sources, read_inputs
from grayzone.sources.roles import Roles
from grayzone.stats.intervals import Estimate
from grayzone.store.answers import LabelClass, Source
from grayzone.store.contents import Workbench
from grayzone.store.question import checked_name
from grayzone.store.responses import Response
from grayzone.team import agreement
from grayzone.team.agreement import Agreement, ColleagueImport

if TYPE_CHECKING:
    import pandas as pd

AnyPath: TypeAlias = str | PathLike[str]
Rows: TypeAlias = int | Iterable[int]

DEFAULT_QUESTION = "Which class is it?"


class Project:
    """A set of responses and everything said about them, in one file. Use `create` or `open`.

    A row is a position in import order, from 0. Calls act on the current question. Each edit is on
    disk when it returns, and each edit of labels or classes is one undo step.
    """

    def __init__(self, _bench: Workbench) -> None:
        self._bench = _bench

    @classmethod
    def create(
        cls,
        path: AnyPath,
        files: Sources,
        *,
        response: str | Sequence[str] | None = None,
        prompt: str | None = None,
        id: str | None = None,
        labels: str | None = None,
        system: str | None = None,
        question: str = DEFAULT_QUESTION,
        labeler: str | None = None,
        overwrite: bool = False,
    ) -> Self:
        """Import files or DataFrames into a new project.

        `response`, `prompt`, `id` and `system` name columns, and are guessed where left out. Several
        `response` columns are one for each model. `labels` names a column of existing labels.
        `question` is a title, or the preset "refusal" or "honesty".
        """
        inputs = read_inputs(files, response, Roles(None, prompt, id, labels, system))
        create_project_file(Path(path), inputs, question, overwrite=overwrite)
        return cls.open(path, labeler=labeler)

    @classmethod
    def open(cls, path: AnyPath, *, question: str | None = None, labeler: str | None = None) -> Self:
        """Open a project, on `question` or else on the one that was last chosen."""
        project = cls(Workbench(Path(path), question))
        project.labeler = labeler or project.labeler
        return project

    def add_files(
        self,
        files: Sources,
        *,
        response: str | Sequence[str] | None = None,
        prompt: str | None = None,
        id: str | None = None,
        labels: str | None = None,
        system: str | None = None,
    ) -> int:
        """Append rows, as `create` takes them, and return how many. Earlier rows keep their labels."""
        inputs = read_inputs(files, response, Roles(None, prompt, id, labels, system))
        added = add_inputs(self._bench.database, inputs, self.question)
        grown = self.open(self.path, question=self.question, labeler=self.labeler)
        self.close()
        self._bench = grown._bench
        return added

    def close(self) -> None:
        self._bench.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def path(self) -> Path:
        return self._bench.database.path

    @property
    def labeler(self) -> str:
        """Whom new labels are recorded as given by: the login name, unless it is set."""
        return self._bench.database.author

    @labeler.setter
    def labeler(self, name: str) -> None:
        self._bench.database.author = checked_name(name, "labeler")

    @property
    def responses(self) -> Sequence[Response]:
        """Each has `row`, `text`, `prompt`, `system`, `history`, `id`, `file`, and all input `cells`."""
        return self._bench.responses

    @property
    def remarks(self) -> list[str]:
        """What was passed over or filled in when the files were read."""
        return [
            f"{file.name}: {each}" for file in self._bench.responses.files.values() for each in file.remarks
        ]

    # Questions and classes

    @property
    def questions(self) -> list[str]:
        return self._bench.questions.titles

    @property
    def question(self) -> str:
        """The title of the current question."""
        return self._bench.question.title

    def add_question(self, question: str) -> None:
        """Add a question, by title or preset, and make it current."""
        self._bench.questions.add(question)

    def switch_question(self, question: str) -> None:
        self._bench.questions.switch(question)

    def rename_question(self, title: str) -> None:
        self._bench.questions.rename(title)

    @property
    def classes(self) -> Sequence[LabelClass]:
        """Each has `name`, `definition` and `color`."""
        return self._bench.question.classes

    def add_class(self, name: str, *, definition: str = "", color: str | None = None) -> None:
        """Without `color`, given as "#RRGGBB", the class takes the palette's first free one."""
        self._bench.question.add_classes([(name, definition, color)], f"Add class {name}")

    def edit_class(
        self,
        old_name: str,
        *,
        name: str | None = None,
        definition: str | None = None,
        color: str | None = None,
    ) -> None:
        """Rename, redefine or recolor a class; what is left out stays."""
        self._bench.question.edit_class(old_name, name, definition, color)

    def merge_class(self, name: str, into: str) -> None:
        """Move a class's labels to another, keeping who gave them and how, and remove it."""
        self._bench.question.merge_class(name, into)

    def delete_class(self, name: str) -> None:
        """Remove a class; its rows become unlabeled."""
        self._bench.question.delete_class(name)

    # Labeling

    def suggest(self, count: int = 1) -> list[int]:
        """The unlabeled rows most worth reading next: varied ones at first, then those between classes."""
        question = self._bench.question
        return self._bench.predictor.suggest_around_skips(
            question.history.answers(), _checked_count(count), question.skipped()
        )

    def label(self, rows: Rows, name: str, *, bulk: bool = False, overwrite: bool | None = None) -> int:
        """Label rows, and return how many. A new name adds a class.

        With `bulk`, the rows were selected rather than read. `overwrite` says whether hand and imported
        labels are replaced: by default they are, except in bulk.
        """
        source = Source.BULK if bulk else Source.HAND
        checked = self._bench.responses.checked_rows(rows)
        overwrite = not bulk if overwrite is None else overwrite
        return self._bench.question.label(checked, name, source, self.labeler, overwrite)

    def unlabel(self, rows: Rows) -> int:
        """Take labels away, and return how many."""
        return self._bench.question.unlabel(self._bench.responses.checked_rows(rows), self.labeler)

    def skip(self, row: int) -> None:
        """Keep a row out of `suggest` until nothing else is left."""
        self._bench.question.skip(*self._bench.responses.checked_rows([row]))

    def set_note(self, row: int, text: str) -> None:
        self._bench.question.set_note(self._bench.responses.checked_rows([row])[0], text)

    def undo(self) -> bool:
        """Take back the last step, and say whether there was one."""
        return self._bench.question.history.undo() is not None

    def redo(self) -> bool:
        return self._bench.question.history.redo() is not None

    # Checking the labels

    def audit(self, count: int, *, by: str | None = None, seed: int | None = None) -> list[int]:
        """Draw a random sample of the rows not yet read, spread evenly over the values of the column `by`.

        Label the rows in the order given, without a look at their predictions; you may stop at any one.
        """
        return self._bench.draw_audit(self._bench.question, _checked_count(count), by, seed)

    def unfinished_audit(self) -> list[int]:
        """The rows of the latest audit that still need a label, in order."""
        read = self._bench.question.history.answers().read
        return [row for row in self._bench.question.audits.latest_rows() if not read[row]]

    def rates(self, by: str | None = None) -> "pd.DataFrame":
        """A row for each group and class: group, label, rate, low, high, n and corrected.

        Before an audit, `corrected` is false, and `low` to `high` spans all that the rate could be.
        """
        from grayzone.estimating.estimates import Groups

        return self._bench.estimator(self._bench.question).rates(Groups.by(self._bench.responses, by))

    def accuracy(self) -> Estimate:
        """The share of right labels in the export, with its 95% interval. It needs an audit."""
        return self._bench.estimator(self._bench.question).accuracy()

    def second_look(self, count: int = 20) -> list[int]:
        """The labeled rows whose labels the model, trained without each, most doubts.

        Rows that have been labeled twice are left out, so label a row again to confirm it.
        """
        question = self._bench.question
        return agreement.doubted_rows(question, self._bench.row_labels(question))[: _checked_count(count)]

    def import_colleague(self, path: AnyPath, *, name: str | None = None) -> ColleagueImport:
        """Take in a colleague's export, under `name` if given. Rows that you have read keep your label."""
        return agreement.import_colleague(
            self._bench.question, self._bench.responses, Path(path), name, self.labeler
        )

    def agreement(self, colleague: str | None = None) -> Agreement:
        """Kappa, confusion and open disagreements with a colleague, by default the latest.

        To settle a disagreement, label its row. Kappa keeps counting the label that you gave first.
        """
        return agreement.agreement(self._bench.question, colleague)

    # Results

    def compute_map(
        self, view: str = BEHAVIOR, *, model: str | None = None, progress: Progress = no_progress
    ) -> None:
        """Run UMAP for the "behavior" or the "topic" map, and keep the result in the project.

        The topic map downloads its embedding model if need be. `model` is a sentence-transformers
        name or folder.
        """
        self._bench.atlas.compute(view, progress, model=model, download=True)

    def to_frame(self) -> "pd.DataFrame":
        """One row for each response: its input columns, then the `gz_` columns."""
        from grayzone.sources.exports.frame import labeled_frame

        bench, question = self._bench, self._bench.question
        return labeled_frame(
            bench.responses, question, bench.scores, bench.row_labels(question), bench.atlas.behavior_map().xy
        )

    def export(self, path: AnyPath, *, rows: Rows | None = None, exact: bool = False) -> Exported:
        """Write `to_frame`, or some rows of it, as .csv, .xlsx, .jsonl or .parquet.

        Unless `exact`, a CSV cell that a spreadsheet would run as a formula gets an apostrophe.
        """
        target = self._bench.check_output(check_export_path(Path(path)))
        chosen = slice(None) if rows is None else sorted(self._bench.responses.checked_rows(rows))
        return write_table(self.to_frame().iloc[chosen], target, exact=exact)


def _checked_count(count: object) -> int:
    if not isinstance(count, Integral) or int(count) < 0:
        raise GrayzoneError(f"A number of rows must be a whole number from 0 up, but got {count!r}.")
    return int(count)
