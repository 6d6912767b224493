"""`Project`: the calls that the window, the commands and scripts all make."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from grayzone.errors import GrayzoneError
from grayzone.llm.settings import Confirm, no_confirm
from grayzone.maps import topic_sources
from grayzone.maps.maps import Maps
from grayzone.maps.views import BEHAVIOR, TOPIC
from grayzone.progress import Progress, no_progress
from grayzone.project.contents import Contents
from grayzone.project.debates import Debates
from grayzone.project.graders import Graders
from grayzone.project.label_calls import LabelCalls
from grayzone.project.model import Model
from grayzone.project.part import AnyPath
from grayzone.project.queries import Queries
from grayzone.project.question_calls import QuestionCalls
from grayzone.project.rate_calls import RateCalls
from grayzone.project.selections import Selections
from grayzone.project.team import Team
from grayzone.sources.choices import Choices, Remembered
from grayzone.sources.exports.labeler_columns import ORIGIN_COLUMN
from grayzone.sources.exports.writing import Exported, check_export_path, write_table
from grayzone.sources.importing import add_inputs, create_project_file
from grayzone.sources.input_table import Input
from grayzone.sources.inputs import Sources, read_inputs
from grayzone.sources.preview import Preview
from grayzone.sources.removing import Removal
from grayzone.store.database import Database
from grayzone.store.imports import imports_of
from grayzone.subsets.subset import Found, Rows, Subset
from grayzone.team.agreement import Agreement, agreement
from grayzone.team.taking_back import ColleagueImport, import_colleague

if TYPE_CHECKING:
    import pandas as pd

    from grayzone.sources.exports.labeled_table import LabeledTable


class Project(QuestionCalls, LabelCalls, RateCalls):
    """A set of responses and everything said about them, in one file. Use `create` or `open`.

    A row is a position in import order, from 0. Calls act on the current question. Each edit is on
    disk when it returns, and each edit of labels or classes is one undo step. Every call sees what other
    programs have done to the file.
    """

    @classmethod
    def create(
        cls,
        path: AnyPath,
        files: Sources | Preview,
        *,
        response: str | Sequence[str] | None = None,
        prompt: str | None = None,
        id: str | None = None,
        labels: str | Sequence[str] | None = None,
        system: str | None = None,
        graders: str | Sequence[str] = (),
        reference: str | None = None,
        each_turn: bool = False,
        encoding: str | None = None,
        repeats: str | None = None,
        question: str | None = None,
        labeler: str | None = None,
        overwrite: bool = False,
    ) -> Self:
        """Import files, folders or DataFrames into a new project.

        `response`, `prompt`, `id` and `system` name columns, and are guessed where left out. Several
        `response` columns are one for each model. `labels` names a column for each labeler,
        `graders` columns that models or programs gave, and `reference` one to check responses against.
        `each_turn` makes a row of each assistant turn. `encoding` is that of the text files.
        `question` is a title, or a preset: "refusal", "honesty" or "yes/no: TITLE". It defaults to an
        export's own. `repeats` is "skip" or "keep", for where many rows of one file are in another too.
        """
        told = Choices.of(
            response=response,
            prompt=prompt,
            system=system,
            id=id,
            labels=labels,
            each_turn=each_turn,
            encoding=encoding,
        )
        create_project_file(
            Path(path),
            _inputs(files, told),
            question,
            overwrite=overwrite,
            graders=_listed(graders),
            reference=reference,
            repeats=repeats,
            labeler=labeler,
        )
        return cls.open(path, labeler=labeler)

    @classmethod
    def open(
        cls,
        path: AnyPath,
        *,
        question: str | None = None,
        labeler: str | None = None,
        progress: Progress = no_progress,
    ) -> Self:
        """Open a project, on `question` or else on the one that was last chosen.

        A project of an older format is upgraded, and its file as it was is kept beside it. Only an
        upgrade reports to `progress`.
        """
        database = Database.open(Path(path), progress)
        try:
            with database.reading_content():
                project = cls(Contents(database))
                if question is not None:
                    project._questions.switch(question, remember=False)
                project.labels.answers()
            hand_out = project.team.handed_out
            project.labeler = labeler or (hand_out and hand_out.recipient) or project.labeler
        except BaseException:
            database.close()
            raise
        return project

    def add_files(
        self,
        files: Sources | Preview,
        *,
        response: str | Sequence[str] | None = None,
        prompt: str | None = None,
        id: str | None = None,
        labels: str | Sequence[str] | None = None,
        system: str | None = None,
        graders: str | Sequence[str] = (),
        reference: str | None = None,
        each_turn: bool | None = None,
        encoding: str | None = None,
        repeats: str | None = None,
    ) -> int:
        """Append rows, as `create` takes them, and return how many. Earlier rows keep their labels.

        What is left out is chosen as it was for the project's earlier files. Where many rows are in the
        project already, `repeats` must say whether to "skip" or "keep" them.
        """
        told = Choices.of(
            response=response,
            prompt=prompt,
            system=system,
            id=id,
            labels=labels,
            each_turn=each_turn,
            encoding=encoding,
        )
        question, named = self.question, _listed(graders)
        inputs = _inputs(files, told, Remembered.of(self._database, named))
        return add_inputs(
            self._database, inputs, question, graders=named, reference=reference, repeats=repeats
        )

    def remove_file(self, name: AnyPath | Sequence[AnyPath]) -> int:
        """Remove the file or files added last, with their labels and scores, and return how many rows went.

        `name` is as in `gz_file`, or the path that was added. This cannot be undone. Every other handle on
        the project must then be opened again, since the rows' numbers will be given to other rows.
        """
        names = [name] if isinstance(name, str | PathLike) else list(name)
        with self._renumbering() as database:
            removal = Removal(database, names)
            removal.carry_out()
        return removal.rows

    def close(self) -> None:
        for database in (*self._left_behind, self._database):
            database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def remarks(self) -> list[str]:
        """What was passed over or filled in when the files were read."""
        return [f"{file.name}: {each}" for file in self.responses.files.values() for each in file.remarks]

    # Subsets

    def find(self, query: str) -> Found:
        """The rows that a query finds, ascending. Given as `rows`, they let a result say which they are."""
        return self.queries.find(query)

    @property
    def saved_queries(self) -> dict[str, str]:
        """By name. A query uses one as `saved:name`."""
        return self.queries.saved()

    def save_query(self, name: str, query: str) -> None:
        """Keep a query in the project, in place of any other of that name."""
        self.queries.save(name, query)

    def delete_query(self, name: str) -> None:
        self.queries.delete(name)

    def import_colleague(self, path: AnyPath, *, name: str | None = None) -> ColleagueImport:
        """Take in a hand-out or an export, under `name` if given. Rows that you have read keep your label."""
        contents, question = self._latest()
        return import_colleague(self._database, question, contents.responses, Path(path), name)

    def agreement(self, colleague: str | None = None) -> Agreement:
        """Return kappa, confusion and open disagreements with a colleague, by default the latest.

        To settle a disagreement, label its row. Kappa keeps counting the label that you gave first.
        """
        contents, question = self._latest()
        return agreement(question, colleague, self.labeler, contents.responses.conversations)

    # Results

    def compute_map(
        self,
        view: str = BEHAVIOR,
        *,
        model: str | None = None,
        base_url: str | None = None,
        vectors: str | None = None,
        key: str = "",
        download: bool = True,
        confirm: Confirm = no_confirm,
        progress: Progress = no_progress,
    ) -> None:
        """Run UMAP for the "behavior" or the "topic" map, and keep the result in the project.

        The topic map's vectors come from `model`, a sentence-transformers name or folder that is downloaded
        if need be; or from that model at the server `base_url`; or from the column `vectors`.
        """
        if (base_url or vectors) and view != TOPIC:
            raise GrayzoneError("Only the topic map takes its vectors from a server or a column.")
        contents, _ = self._latest()
        if vectors:
            topic_sources.embed_from_column(contents.maps, contents.responses, vectors, progress)
        elif base_url:
            if not model:
                raise GrayzoneError("A base URL needs a model: the server's name for its embedding model.")
            confirm(self.describe_embedding(base_url), True)
            topic_sources.embed_hosted(contents.maps, contents.responses, base_url, model, key, progress)
        contents.maps.compute(view, progress, model=None if base_url or vectors else model, download=download)

    def to_frame(self) -> "pd.DataFrame":
        """One row for each response: its input columns, then the `gz_` columns."""
        return self._labeled_table().to_frame()

    def _labeled_table(self) -> "LabeledTable":
        from grayzone.estimating.audit_columns import audit_columns
        from grayzone.sources.exports.added_columns import labeled_table

        contents, question = self._latest()
        row_labels, xy = Model(contents, question).row_labels(), contents.maps.behavior_map().xy
        more = audit_columns(row_labels, question, contents.responses)
        if (hand_out := self.team.handed_out) and len(hand_out.rows) == len(contents.responses):
            more[ORIGIN_COLUMN] = hand_out.rows
        return labeled_table(contents.responses, question, contents.scores, row_labels, xy, more)

    def export(self, path: AnyPath, *, rows: Rows | None = None, exact: bool = False) -> Exported:
        """Write `to_frame`, or some rows of it, as .csv, .xlsx, .jsonl or .parquet.

        Unless `exact`, a CSV cell that a spreadsheet would run as a formula gets an apostrophe.
        """
        target = self.check_output(check_export_path(Path(path)))
        table = self._labeled_table()
        subset = Subset.of(self.responses, rows)
        chosen = replace(table, rows=table.rows[subset.mask[: len(table.rows)]])
        return write_table(chosen, target, exact=exact, covers=str(subset))

    # Groups of calls

    @property
    def graders(self) -> Graders:
        return Graders(*self._latest())

    @property
    def team(self) -> Team:
        return Team(*self._latest())

    # For the window and the commands. These are not in the manual, and may change.

    @property
    def queries(self) -> Queries:
        return Queries(*self._latest())

    @property
    def selections(self) -> Selections:
        return Selections(*self._latest())

    @property
    def debates(self) -> Debates:
        return Debates(*self._latest())

    @property
    def maps(self) -> Maps:
        return self._contents.maps

    @property
    def upgrade_notice(self) -> str:
        """What to tell the user if opening the project upgraded its file, and else nothing."""
        if (copy := self._database.old_copy) is None:
            return ""
        return f"Upgraded {self.path.name} to the current format. The file as it was is kept as {copy.name}."

    @property
    def is_read_only(self) -> bool:
        return self._database.is_read_only

    def handle(self, *, keep_rows: bool = False) -> Self:
        """Return another handle on the project, which stays on this question when this one switches.

        With `keep_rows` it also stays with today's rows, as a screen that shows them must.
        """
        contents, question = self._latest()
        other = type(self)(contents, question.id, keep_rows)
        # Shared, so that the labels are not all read again.
        other._questions.current = question
        return other

    def preview(self, paths: Sequence[Path], encoding: str | None = None) -> Preview:
        """Read files as `add_files` would, without adding them."""
        return Preview(paths, encoding, Remembered.of(self._database))

    def last_added(self) -> list[str]:
        """Return the names of the files that were last added together, in order."""
        imports = imports_of(self._database)
        return [each.name for each in imports if each.addition == imports[-1].addition]

    def describe_removal(self, names: Sequence[str]) -> str:
        """Say what `remove_file` would take away, or refuse as it would."""
        return Removal(self._database, names).describe()

    def check_output(self, path: Path) -> Path:
        return self._contents.check_output(path)

    def describe_embedding(self, base_url: str | None) -> str:
        return topic_sources.describe_hosted(self.responses, base_url)

    def setting(self, key: str, default: str = "") -> str:
        return self._database.setting(key, default)

    def store_setting(self, key: str, value: str) -> None:
        self._database.store_setting(key, value)


def _inputs(files: Sources | Preview, told: Choices, remembered: Remembered | None = None) -> list[Input]:
    if isinstance(files, Preview):
        return [given.choosing(each_turn=told.each_turn) for given in files.inputs]
    return read_inputs(files, told, remembered)


def _listed(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())
