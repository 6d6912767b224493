"""`Project`: the calls that the manual shows. The others are in the groups, as `Labels.of(project)`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self, Unpack

from grayzone.arguments import checked
from grayzone.display import displayed
from grayzone.errors import GrayzoneError, checked_name
from grayzone.file_names import is_same_file
from grayzone.progress import Progress, no_progress
from grayzone.project.audits import Auditing
from grayzone.project.call_group import AnyPath
from grayzone.project.columns import ColumnCalls
from grayzone.project.contents import Contents
from grayzone.project.exports import Exports
from grayzone.project.graders import Graders
from grayzone.project.imports import Imports, inputs_of, listed, remember_folders
from grayzone.project.labels import Labels
from grayzone.project.mapping import MapCalls
from grayzone.project.model import Model
from grayzone.project.notes import NoteCalls
from grayzone.project.open_file import OpenFile
from grayzone.project.public import offer, public
from grayzone.project.queries import Queries
from grayzone.project.rates import Rates
from grayzone.project.rubrics import Rubrics
from grayzone.project.team import Team
from grayzone.project.team_views import TeamViews
from grayzone.project.themes import ThemeCalls
from grayzone.sources.choices import Choices
from grayzone.sources.importing import create_project_file
from grayzone.sources.inputs import Sources
from grayzone.sources.pair_rows import PAIR_QUESTION
from grayzone.sources.pairing import paired_input
from grayzone.sources.pointing.pointer import Paths
from grayzone.sources.preview import Preview
from grayzone.store.answers import LabelClass
from grayzone.store.database import Database
from grayzone.store.kinds import CLASSES, Pair, kind_and_title
from grayzone.store.question import Question
from grayzone.store.responses import Responses
from grayzone.store.rubrics import Rubric
from grayzone.strings import counted
from grayzone.subsets.fields import column_named
from grayzone.subsets.subset import Rows, Subset


@displayed
class Project:
    """A set of responses and everything said about them, in one file. Use `create` or `open`.

    A row is a position in import order, from 0. Calls act on the current question. Each edit is on
    disk when it returns, and each edit of labels or classes is one undo step. Every call sees what other
    programs have done to the file.
    """

    def __init__(self, _file: OpenFile) -> None:
        self._file = _file

    @classmethod
    @checked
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
        models: Sequence[str] | None = None,
        each_turn: bool = False,
        encoding: str | None = None,
        repeats: str | None = None,
        question: str | None = None,
        labeler: str | None = None,
        overwrite: bool = False,
        **paths: Unpack[Paths],
    ) -> Self:
        """Import files, folders or DataFrames into a new project.

        `response`, `prompt`, `id` and `system` name columns, and are guessed where left out. Several
        `response` columns are one for each model. `labels` names a column for each labeler,
        `graders` columns that models or programs gave, and `reference` one to check responses against.
        In a nested file, JSONPath paths point at the `records`, and within each at its `conversation`, or
        at its `prompt` and `response`. A log of events has a `speaker`, a `text` and a `group` instead.
        `each_turn` makes a row of each assistant turn. `encoding` is that of the text files.
        `question` is a title, or a preset: "refusal", "honesty", "correctness", "yes/no: TITLE",
        "scale 1-5: TITLE" or "pair: TITLE". It defaults to an export's own. For a pair, the two `response`
        columns are A and B, and the two `models` columns say whose they are.
        `repeats` is "skip" or "keep", for where many rows of one file are in another too.
        """
        told = Choices.of(
            response=response,
            prompt=prompt,
            system=system,
            id=id,
            labels=labels,
            each_turn=each_turn,
            encoding=encoding,
            is_pair=isinstance(kind_and_title(question or "")[0], Pair) or None,
            models=models,
            **paths,
        )
        create_project_file(
            Path(path),
            inputs_of(files, told),
            question,
            overwrite=overwrite,
            graders=listed(graders),
            reference=reference,
            repeats=repeats,
            labeler=labeler,
        )
        project = cls.open(path, labeler=labeler)
        remember_folders(project._database, files)
        return project

    @classmethod
    @checked
    def open(
        cls,
        path: AnyPath,
        *,
        question: str | None = None,
        labeler: str | None = None,
        read_only: bool = False,
        progress: Progress = no_progress,
    ) -> Self:
        """Open a project, on `question` or else on the one that was last chosen.

        A project of an older format is upgraded, and its file as it was is kept beside it. Only an
        upgrade reports to `progress`. If `read_only`, nothing is written, not even an upgrade.
        """
        database = Database.open(Path(path), progress, read_only=read_only)
        try:
            with database.reading_content():
                project = cls(OpenFile(Contents(database)))
                if question is not None:
                    project._file.questions.switch(question, remember=False)
                Labels.of(project).answers()
            hand_out = TeamViews.of(project).handed_out
            project.labeler = labeler or (hand_out and hand_out.recipient) or project.labeler
        except BaseException:
            database.close()
            raise
        return project

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    add_files = offer(Imports, Imports.add_files)
    add_columns = offer(ColumnCalls, ColumnCalls.add_columns)
    news = offer(Imports, Imports.news)
    remove_file = offer(Imports, Imports.remove_file)

    @public
    def pair_up(
        self,
        path: AnyPath,
        *,
        by: str = "model",
        values: str | Sequence[object] | None = None,
        rows: Rows | None = None,
        question: str = PAIR_QUESTION,
        overwrite: bool = False,
    ) -> Self:
        """Make a project of pairs from the replies to the same prompts, and return it opened.

        Each two `values` of the column `by` meet, by default all, and the earlier one is A.
        """
        responses, target = self.responses, Path(path)
        if is_same_file(target, self.path):
            raise GrayzoneError(f"{target} is this project. Choose another name for the pairs.")
        column, among = column_named(responses.all_columns, by), Subset.of(responses, rows).mask
        given = paired_input(responses, column, listed(values) if isinstance(values, str) else values, among)
        kind, title = kind_and_title(question)
        if kind not in (CLASSES, Pair()):
            raise GrayzoneError(
                f"Pairs start with a question such as “{PAIR_QUESTION}” Add others afterward."
            )
        asked = Pair().written(title)
        create_project_file(target, [given], asked, overwrite=overwrite, labeler=self.labeler)
        return self.open(target, labeler=self.labeler)

    find = offer(Queries, Queries.find)
    save_query = offer(Queries, Queries.save)
    delete_query = offer(Queries, Queries.delete)

    suggest = offer(Labels, Labels.suggest)
    label = offer(Labels, Labels.label)
    unlabel = offer(Labels, Labels.unlabel)
    skip = offer(Labels, Labels.skip)
    set_note = offer(Labels, Labels.set_note)
    notes = offer(NoteCalls, NoteCalls.notes)
    themes = offer(ThemeCalls, ThemeCalls.themes)
    cite = offer(Labels, Labels.cite)
    undo = offer(Labels, Labels.undo)
    redo = offer(Labels, Labels.redo)
    second_look = offer(Labels, Labels.second_look)

    add_question = offer(Rubrics, Rubrics.add_question)
    switch_question = offer(Rubrics, Rubrics.switch_question)
    rename_question = offer(Rubrics, Rubrics.rename_question)
    revise_rubric = offer(Rubrics, Rubrics.revise_rubric)
    add_guidance = offer(Rubrics, Rubrics.add_guidance)
    pin_example = offer(Rubrics, Rubrics.pin_example)
    unpin_example = offer(Rubrics, Rubrics.unpin_example)
    set_reference = offer(Rubrics, Rubrics.set_reference)
    add_class = offer(Rubrics, Rubrics.add_class)
    edit_class = offer(Rubrics, Rubrics.edit_class)
    merge_class = offer(Rubrics, Rubrics.merge_class)
    delete_class = offer(Rubrics, Rubrics.delete_class)

    audit_plan = offer(Auditing, Auditing.audit_plan)
    audit = offer(Auditing, Auditing.audit)
    auditing = offer(Auditing, Auditing.auditing)
    unfinished_audit = offer(Auditing, Auditing.unfinished_audit)
    outdated_labels = offer(Auditing, Auditing.outdated_labels)
    confirm_labels = offer(Auditing, Auditing.confirm_labels)

    rates = offer(Rates, Rates.rates)
    means = offer(Rates, Rates.means)
    win_rates = offer(Rates, Rates.win_rates)
    ranking = offer(Rates, Rates.ranking)
    difference = offer(Rates, Rates.difference)
    comparison = offer(Rates, Rates.comparison)
    accuracy = offer(Rates, Rates.accuracy)
    report = offer(Rates, Rates.report)

    import_colleague = offer(TeamViews, TeamViews.import_colleague)
    agreement = offer(TeamViews, TeamViews.agreement)

    compute_map = offer(MapCalls, MapCalls.compute_map)

    to_frame = offer(Exports, Exports.to_frame)
    export = offer(Exports, Exports.export)

    @property
    def graders(self) -> Graders:
        return Graders.of(self)

    @property
    def model(self) -> Model:
        return Model.of(self)

    @property
    def team(self) -> Team:
        return Team.of(self)

    @property
    def path(self) -> Path:
        return self._database.path

    @property
    def labeler(self) -> str:
        """The name that new labels are recorded under: the login name, unless it is set."""
        return self._database.author

    @labeler.setter
    def labeler(self, name: str) -> None:
        self._database.author = checked_name(name, "labeler")

    @property
    def responses(self) -> Responses:
        """The rows. Each has `row`, `text`, `prompt`, `system`, `history`, `id`, `file` and `cells`."""
        return self._contents.responses

    @property
    def remarks(self) -> list[str]:
        """What was passed over or filled in when the files were read."""
        return [f"{file.name}: {each}" for file in self.responses.files.values() for each in file.remarks]

    @property
    def saved_queries(self) -> dict[str, str]:
        """The saved queries by name. A query uses one as `saved:name`."""
        return Queries.of(self).saved()

    @property
    def questions(self) -> list[str]:
        return self._file.questions.titles

    @property
    def question(self) -> str:
        """The title of the current question."""
        return self._question.title

    @property
    def classes(self) -> Sequence[LabelClass]:
        """The question's classes. Each has `name`, `definition` and `color`."""
        return self._question.classes

    @property
    def rubric(self) -> Rubric:
        """The current rubric, with `title`, `classes`, `guidance`, `reference` and `examples`."""
        return self._question.rubric

    @property
    def rubric_versions(self) -> list[Rubric]:
        """Every rubric that was saved or graded by, the oldest first."""
        return self._question.rubric_versions.all()

    @property
    def _database(self) -> Database:
        return self._file.database

    @property
    def _contents(self) -> Contents:
        return self._file.latest()[0]

    @property
    def _question(self) -> Question:
        return self._file.latest()[1]

    def _brief(self) -> str:
        """Count the labels but name no class's share, which would sway whoever is reading an audit."""
        try:
            responses, answers = self.responses, Labels.of(self).answers()
        except GrayzoneError as error:
            return f"{self.path.name}. {error}"
        size, given = (
            counted(len(responses), responses.noun),
            int((answers.answered & ~answers.partly_read).sum()),
        )
        return f"{self.path.name}, {size}, {given:,} labeled for “{self.question}”"


def handle_on(project: Project, *, keep_rows: bool = False) -> Project:
    """Return another handle on an open project, which stays on this question when the first switches.

    With `keep_rows` it also stays with today's rows, as a screen that shows them must.
    """
    return Project(project._file.handle(keep_rows=keep_rows))
