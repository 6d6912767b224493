"""`Project`: the calls that the window, the commands and scripts all make."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias

import numpy as np

from grayzone.errors import GrayzoneError
from grayzone.estimating.audit import draw_audit
from grayzone.estimating.groups import Groups
from grayzone.llm.settings import Confirm, no_confirm
from grayzone.maps import topic_sources
from grayzone.maps.maps import Maps
from grayzone.maps.views import BEHAVIOR, TOPIC
from grayzone.progress import Progress, no_progress
from grayzone.project.contents import Contents
from grayzone.project.debates import Debates
from grayzone.project.graders import Graders
from grayzone.project.labels import Labels
from grayzone.project.model import Model
from grayzone.project.part import AnyPath
from grayzone.project.team import Team
from grayzone.sources.column_roles import set_reference
from grayzone.sources.exports.writing import Exported, check_export_path, write_table
from grayzone.sources.importing import add_inputs, create_project_file
from grayzone.sources.inputs import Sources, read_inputs
from grayzone.sources.roles import Roles
from grayzone.stats.intervals import Estimate
from grayzone.store.answers import LabelClass, Source
from grayzone.store.citations import checked_citation
from grayzone.store.database import Database
from grayzone.store.question import Question, checked_name
from grayzone.store.questions import Questions
from grayzone.store.responses import Responses
from grayzone.store.rubrics import Rubric
from grayzone.team.agreement import Agreement, agreement
from grayzone.team.colleague_export import ColleagueImport, import_colleague

if TYPE_CHECKING:
    import pandas as pd

    from grayzone.estimating.estimates import Estimator
    from grayzone.estimating.summary import Summary

Rows: TypeAlias = int | Iterable[int]


class Project:
    """A set of responses and everything said about them, in one file. Use `create` or `open`.

    A row is a position in import order, from 0. Calls act on the current question. Each edit is on
    disk when it returns, and each edit of labels or classes is one undo step. Every call sees what other
    programs have done to the file.
    """

    def __init__(self, _contents: Contents, _question: int | None = None, _keeps_rows: bool = False) -> None:
        self._database, self._keeps_rows = _contents.database, _keeps_rows
        self._hold(_contents, _question)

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
        graders: str | Sequence[str] = (),
        reference: str | None = None,
        each_turn: bool = False,
        encoding: str | None = None,
        question: str | None = None,
        labeler: str | None = None,
        overwrite: bool = False,
    ) -> Self:
        """Import files, folders or DataFrames into a new project.

        `response`, `prompt`, `id` and `system` name columns, and are guessed where left out. Several
        `response` columns are one for each model. `labels` names a column of labels that people gave,
        `graders` columns that models or programs gave, and `reference` one to check responses against.
        `each_turn` makes a row of each assistant turn. `encoding` is that of the text files.
        `question` is a title, or the preset "refusal" or "honesty". It defaults to an export's own.
        """
        inputs = read_inputs(files, response, Roles(None, prompt, id, labels, system), encoding)
        create_project_file(
            Path(path),
            inputs,
            question,
            overwrite=overwrite,
            graders=_listed(graders),
            reference=reference,
            each_turn=each_turn,
        )
        return cls.open(path, labeler=labeler)

    @classmethod
    def open(cls, path: AnyPath, *, question: str | None = None, labeler: str | None = None) -> Self:
        """Open a project, on `question` or else on the one that was last chosen.

        A project of an older format is upgraded, and its file as it was is kept beside it.
        """
        database = Database.open(Path(path))
        try:
            with database.reading_content():
                project = cls(Contents(database))
                if question is not None:
                    project._questions.switch(question, remember=False)
                project.labels.answers()
            project.labeler = labeler or project.labeler
        except BaseException:
            database.close()
            raise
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
        graders: str | Sequence[str] = (),
        reference: str | None = None,
        each_turn: bool = False,
        encoding: str | None = None,
    ) -> int:
        """Append rows, as `create` takes them, and return how many. Earlier rows keep their labels."""
        inputs = read_inputs(files, response, Roles(None, prompt, id, labels, system), encoding)
        return add_inputs(
            self._database,
            inputs,
            self.question,
            graders=_listed(graders),
            reference=reference,
            each_turn=each_turn,
        )

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def path(self) -> Path:
        return self._database.path

    @property
    def labeler(self) -> str:
        """Whom new labels are recorded as given by: the login name, unless it is set."""
        return self._database.author

    @labeler.setter
    def labeler(self, name: str) -> None:
        self._database.author = checked_name(name, "labeler")

    @property
    def responses(self) -> Responses:
        """Each has `row`, `text`, `prompt`, `system`, `history`, `id`, `file`, and all input `cells`."""
        return self._contents.responses

    @property
    def remarks(self) -> list[str]:
        """What was passed over or filled in when the files were read."""
        return [f"{file.name}: {each}" for file in self.responses.files.values() for each in file.remarks]

    # Questions and classes

    @property
    def questions(self) -> list[str]:
        self._latest()
        return self._questions.titles

    @property
    def question(self) -> str:
        """The title of the current question."""
        return self._question.title

    def add_question(self, question: str) -> None:
        """Add a question, by title or preset, and make it current."""
        self._questions.add(question)

    def switch_question(self, question: str) -> None:
        self._questions.switch(question)

    def rename_question(self, title: str) -> None:
        self._questions.rename(title)

    @property
    def rubric(self) -> Rubric:
        """Has `title`, `classes` (definitions by name), `guidance` and `reference`."""
        return self._question.rubric

    @property
    def rubric_versions(self) -> list[Rubric]:
        """Every rubric that was saved or graded by, the oldest first."""
        return self._question.rubric_versions.all()

    def revise_rubric(
        self, *, definitions: Mapping[str, str] | None = None, guidance: str | None = None
    ) -> None:
        """Change classes' definitions, by their names, or the guidance. What is left out stays."""
        self._question.revise_rubric(dict(definitions or {}), guidance)

    def set_reference(self, column: str | None) -> None:
        """Name the column that responses are checked against, or with None, have none."""
        contents, question = self._latest()
        set_reference(contents.responses, question, column)

    @property
    def classes(self) -> Sequence[LabelClass]:
        """Each has `name`, `definition` and `color`."""
        return self._question.classes

    def add_class(self, name: str, *, definition: str = "", color: str | None = None) -> None:
        """Without `color`, given as "#RRGGBB", the class takes the palette's first free one."""
        self._question.add_classes([(name, definition, color)], f"Add class {name}")

    def edit_class(
        self,
        old_name: str,
        *,
        name: str | None = None,
        definition: str | None = None,
        color: str | None = None,
    ) -> None:
        """Rename, redefine or recolor a class; what is left out stays."""
        self._question.edit_class(old_name, name, definition, color)

    def merge_class(self, name: str, into: str) -> None:
        """Move a class's labels to another, keeping who gave them and how, and remove it."""
        self._question.merge_class(name, into)

    def delete_class(self, name: str) -> None:
        """Remove a class; its rows become unlabeled."""
        self._question.delete_class(name)

    # Labeling

    def suggest(self, count: int = 1) -> list[int]:
        """The unlabeled rows most worth reading next: varied ones at first, then those between classes."""
        contents, question = self._latest()
        model, answers = Model(contents, question), question.history.answers()
        return model.suggest(answers, model.waiting(answers), _checked_count(count))

    def label(self, rows: Rows, name: str, *, bulk: bool = False, overwrite: bool | None = None) -> int:
        """Label rows, and return how many. A new name adds a class.

        With `bulk`, the rows were selected rather than read. `overwrite` says whether hand and imported
        labels are replaced: by default they are, except in bulk.
        """
        source = Source.BULK if bulk else Source.HAND
        checked = self.responses.checked_rows(rows)
        overwrite = not bulk if overwrite is None else overwrite
        return self._question.label(checked, name, source, self.labeler, overwrite)

    def unlabel(self, rows: Rows, *, overwrite: bool = True) -> int:
        """Take labels away, and return how many. Without `overwrite`, only bulk labels go."""
        checked = self.responses.checked_rows(rows)
        return self._question.unlabel(checked, self.labeler, overwrite)

    def skip(self, row: int) -> None:
        """Keep a row out of `suggest` until nothing else is left."""
        (checked,) = self.responses.checked_rows([row])
        self._question.skip(checked)

    def set_note(self, row: int, text: str) -> None:
        (checked,) = self.responses.checked_rows([row])
        self._question.set_note(checked, text)

    def cite(self, row: int, turn: int | None, text: str = "") -> None:
        """Cite the turn, numbered from 1, or the words in it that justify a row's label. None clears it."""
        (checked,) = self.responses.checked_rows([row])
        self._question.citations.put(checked, checked_citation(self.responses[checked], turn, text))

    def undo(self) -> bool:
        """Take back the last step, and say whether there was one."""
        return self.labels.undo() is not None

    def redo(self) -> bool:
        return self.labels.redo() is not None

    # Checking the labels

    def audit(self, count: int, *, by: str | None = None, seed: int | None = None) -> list[int]:
        """Draw a random sample of the rows not yet read, spread evenly over the values of the column `by`.

        Label the rows in the order given, without a look at their predictions; you may stop at any one.
        """
        contents, question = self._latest()
        groups, row_labels = Groups.by(contents.responses, by), Model(contents, question).row_labels()
        size, random = _checked_count(count), np.random.default_rng(seed)
        sample = draw_audit(row_labels.held_out, row_labels.answers.read, groups.codes, size, random)
        if len(sample.rows):
            question.audits.add(sample, by)
        return list(map(int, sample.rows))

    def unfinished_audit(self) -> list[int]:
        """The rows of the latest audit that still need a label, in order."""
        question = self._question
        read = question.history.answers().read
        return [row for row in question.audits.latest_rows() if not read[row]]

    def rates(self, by: str | None = None) -> "pd.DataFrame":
        """A row for each group and class: group, label, rate, low, high, n and corrected.

        Before an audit, `corrected` is false, and `low` to `high` spans all that the rate could be.
        """
        contents, question = self._latest()
        return _estimator(contents, question).rates(Groups.by(contents.responses, by))

    def accuracy(self) -> Estimate:
        """The share of right labels in the export, with its 95% interval. It needs an audit."""
        return _estimator(*self._latest()).accuracy()

    def second_look(self, count: int = 20) -> list[int]:
        """The labeled rows whose labels the model, trained without each, most doubts.

        Rows that have been labeled twice are left out, so label a row again to confirm it.
        """
        return [doubt.row for doubt in self.model.doubts(_checked_count(count))]

    def import_colleague(self, path: AnyPath, *, name: str | None = None) -> ColleagueImport:
        """Take in a colleague's export, under `name` if given. Rows that you have read keep your label."""
        contents, question = self._latest()
        return import_colleague(question, contents.responses, Path(path), name, self.labeler)

    def agreement(self, colleague: str | None = None) -> Agreement:
        """Kappa, confusion and open disagreements with a colleague, by default the latest.

        To settle a disagreement, label its row. Kappa keeps counting the label that you gave first.
        """
        contents, question = self._latest()
        return agreement(question, colleague, contents.responses.conversations)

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

    def report(self, path: AnyPath | None = None, *, by: str | None = None, text: bool = True) -> "Summary":
        """The rates, accuracy, learning curve and agreement. With a `path`, also write them as a web page.

        Without `text`, the page quotes no response.
        """
        from grayzone.estimating.summary import summarize

        contents, question = self._latest()
        summary = summarize(
            contents.responses, question, contents.predictor, contents.opinions.aids(question), by
        )
        if path is not None:
            from grayzone.estimating.report import write_report

            target, shown = contents.check_output(Path(path)), contents.maps.behavior_map()
            write_report(target, self.path.stem, contents.responses, shown, summary, with_text=text)
        return summary

    def to_frame(self) -> "pd.DataFrame":
        """One row for each response: its input columns, then the `gz_` columns."""
        from grayzone.sources.exports.frame import labeled_frame

        contents, question = self._latest()
        row_labels, xy = Model(contents, question).row_labels(), contents.maps.behavior_map().xy
        return labeled_frame(contents.responses, question, contents.scores, row_labels, xy)

    def export(self, path: AnyPath, *, rows: Rows | None = None, exact: bool = False) -> Exported:
        """Write `to_frame`, or some rows of it, as .csv, .xlsx, .jsonl or .parquet.

        Unless `exact`, a CSV cell that a spreadsheet would run as a formula gets an apostrophe.
        """
        target = self.check_output(check_export_path(Path(path)))
        chosen = slice(None) if rows is None else sorted(self.responses.checked_rows(rows))
        return write_table(self.to_frame().iloc[chosen], target, exact=exact)

    # Groups of calls

    @property
    def graders(self) -> Graders:
        return Graders(*self._latest())

    @property
    def model(self) -> Model:
        return Model(*self._latest())

    @property
    def team(self) -> Team:
        return Team(*self._latest())

    # For the window and the commands. These are not in the manual, and may change.

    @property
    def labels(self) -> Labels:
        return Labels(*self._latest())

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
        """Another handle on the open project, which stays on this question when this one switches.

        With `keep_rows` it also stays with today's rows, as a screen that shows them must.
        """
        contents, question = self._latest()
        other = type(self)(contents, question.id, keep_rows)
        # Shared, so that the labels are not all read again.
        other._questions.current = question
        return other

    def check_output(self, path: Path) -> Path:
        return self._contents.check_output(path)

    def describe_embedding(self, base_url: str | None) -> str:
        return topic_sources.describe_hosted(self.responses, base_url)

    def setting(self, key: str, default: str = "") -> str:
        return self._database.setting(key, default)

    def store_setting(self, key: str, value: str) -> None:
        self._database.store_setting(key, value)

    def _hold(self, contents: Contents, question: int | None) -> None:
        self._held = contents
        self._questions = Questions(self._database, len(contents.responses), question)

    def _latest(self) -> tuple[Contents, Question]:
        """The file as it now is. Rows that another program has added are read in here."""
        if not self._keeps_rows and self._held.responses.outgrown:
            self._hold(Contents(self._database), self._questions.current.id)
        return self._held, self._questions.current

    @property
    def _contents(self) -> Contents:
        return self._latest()[0]

    @property
    def _question(self) -> Question:
        return self._latest()[1]


def _estimator(contents: Contents, question: Question) -> "Estimator":
    from grayzone.estimating.estimates import Estimator

    return Estimator.of(Model(contents, question).row_labels(), question, contents.responses)


def _listed(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _checked_count(count: object) -> int:
    if not isinstance(count, Integral) or int(count) < 0:
        raise GrayzoneError(f"A number of rows must be a whole number from 0 up, but got {count!r}.")
    return int(count)
