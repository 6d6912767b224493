"""The graders of a question as the window shows them, and the plans of their runs."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np

from grayzone.arrays import Bools
from grayzone.errors import GrayzoneError
from grayzone.grading import rubric_revision
from grayzone.grading.agreement import GraderReport, grader_drifts, grader_reports
from grayzone.grading.auroc.score_sources import ScoreSource, project_source
from grayzone.grading.auroc.table import AurocTable
from grayzone.grading.auroc.truth import Truth, lists_under, project_truth, truth_values
from grayzone.grading.figures import Figure, agreement_figures, bias_figures
from grayzone.grading.grader_pairs import grader_pairs
from grayzone.grading.llm_graders.briefs import Brief, briefs_of
from grayzone.grading.llm_graders.forms import Form
from grayzone.grading.llm_graders.note_taking import NotesPlan
from grayzone.grading.llm_graders.plan import Plan
from grayzone.grading.llm_graders.prompts import Wording, template_to_show
from grayzone.grading.llm_graders.settings import (
    ALL_ROWS,
    DOUBTFUL,
    LABELED,
    ROW_CHOICES,
    STATED,
    USUAL_DOUBTFUL_ROWS,
    NoteSettings,
    RunSettings,
)
from grayzone.grading.orders import with_orders_joined
from grayzone.grading.proposing import describe_request
from grayzone.grading.ratings import Correlation
from grayzone.labeling.row_labels import RowLabels
from grayzone.llm.conditions import SPEAKING_ORDERS
from grayzone.llm.messages import Message
from grayzone.project.call_group import CallGroup
from grayzone.project.predictions import Predictions
from grayzone.sources.choices import Remembered
from grayzone.sources.grader_columns import possible_graders
from grayzone.store.columns import read_column
from grayzone.store.kinds import Tags
from grayzone.store.notes import as_one_text
from grayzone.store.opinions import Opinion
from grayzone.store.responses import FILE_COLUMN
from grayzone.store.rubrics import Rubric
from grayzone.store.scores import LLM, Grader, Score
from grayzone.store.tags import TagAnswers
from grayzone.subsets.facets import Facet, disagreement_facet
from grayzone.subsets.subset import Rows, Subset
from grayzone.team.agreement import Agreement


class GraderViews(CallGroup):
    @property
    def revision(self) -> tuple[object, ...]:
        """A value that changes with all that the model and the graders' figures rest on, but for labels."""
        return (
            *self._contents.scores.revision,
            self._question.id,
            self._question.reference,
            *self._question.audits.draws(),
        )

    def all(self) -> list[Grader]:
        return self._contents.opinions.graders(self._question)

    def find(self, name: str) -> Grader:
        """Return the grader of this name, which may be one order of a judge."""
        joined = (each for each in self.all() if each.name == name)
        return next(joined, None) or self._contents.scores.find(name, self._question.id)

    def opinion(self, grader: Grader) -> Opinion:
        return self._contents.opinions.of(grader, self._question)

    def latest(self, grader: Grader, row: int) -> Score:
        return self._contents.opinions.on_row(grader, self._question, row)

    def disagreement_facet(self, row_labels: RowLabels) -> Facet:
        """Return the disagreement of the graders that inform the model, or of all where none does."""
        return disagreement_facet(row_labels, [self.opinion(each) for each in self.informing() or self.all()])

    def informing(self) -> list[Grader]:
        return with_orders_joined(self._contents.opinions.informing(self._question), self._question.kind)

    def reports(self, *, is_paused: bool = False) -> list[GraderReport]:
        contents = self._contents
        return grader_reports(contents.responses, contents.opinions, self._question, is_paused=is_paused)

    def reports_with_prompts(self) -> list[tuple[list[GraderReport], str]]:
        """Return each grader's reports, of which tags have one each, and its template."""
        found: dict[int, list[GraderReport]] = {}
        for report in self.reports():
            found.setdefault(report.grader.id, []).append(report)
        return [(own, template_to_show(own[0].grader)) for own in found.values()]

    def drifts(self, among: Bools | None = None) -> list[str]:
        """Return a sentence for each grader whose errors in the newest audit differ from its earlier ones."""
        contents = self._contents
        return list(grader_drifts(contents.responses, contents.opinions, self._question, among).values())

    def pairs(self) -> dict[str, Sequence[Agreement | Correlation]]:
        """Return how far each two graders agree, by tag. Any other question has one entry."""
        graders, conversations = self.all(), self._contents.responses.conversations
        return {
            tag: grader_pairs(
                [self._contents.opinions.of(x, part) for x in graders], part.history.answers(), conversations
            )
            for tag, part in self._question.parts.items()
        }

    def figures(self) -> tuple[Sequence[Figure], Sequence[Figure]]:
        """Return the figures of a comparison under this kind of question, and those of a grader's biases."""
        return agreement_figures(self._question.kind), bias_figures(self._question.kind)

    def disagreements(self, name: str) -> list[int]:
        """Return the tuning rows on which a grader differs. Tags take turns, so that each comes early."""
        grader = self.find(name)
        lists = [x.disagreements for x in self.reports() if grader in (x.grader, *x.grader.orders)]
        return list(dict.fromkeys(row for rows in zip_longest(*lists) for row in rows if row is not None))

    def describe_revision(self, name: str, model: str, base_url: str | None, local: bool) -> str:
        return describe_request(self.revision_request(name), model, base_url, local=local)

    def briefs(self) -> dict[bool, Brief]:
        """Return what graders can be asked, by the value of `rubric` that asks it."""
        return briefs_of(self._question, self._contents.responses.has_pairs)

    def first_request(
        self, settings: RunSettings, wording: Wording | None = None
    ) -> tuple[int, list[Message]] | None:
        """Return a row that a run would send, and the request about it. Nothing is sent."""
        return self.plan(settings, wording).first_request()

    def prompt_of_run(self, settings: RunSettings) -> str:
        """Return what a run would send about one of its rows, under each condition. Nothing is sent."""
        plan = self.plan(settings)
        if not (first := plan.first_request()):
            raise GrayzoneError("There are no such rows to grade.")
        model = plan.models[0]
        forms = (plan.form(model, each, plan.known_method(model) or STATED) for each in plan.conditions)
        return "\n\n\n".join(self._prompt(form, first[0]) for form in forms)

    def prompt_of(self, grader: Grader, row: int | None = None) -> str:
        """Return a stored grader's prompt in its own wording, by default for the first row that it graded."""
        if row is None:
            row = int(self.opinion(grader).present.argmax())
        return "\n\n\n".join(self._prompt(self._form(each), row) for each in grader.stored)

    def misquoted(self, grader: Grader) -> Bools:
        """Return the rows on which a grader's reasons quote words that are not there."""
        responses = self._contents.responses
        found, form = np.zeros(len(responses), dtype=bool), self._form(grader)
        texts = (self._contents.scores.texts(each, "reasoning") for each in grader.stored)
        for row, reasons in chain.from_iterable(map(enumerate, texts)):
            if reasons:
                found[row] |= form.misquotes(responses[row], Score(row, None, reasoning=reasons))
        return found

    def graded_rubrics(self) -> list[tuple[Rubric, int]]:
        """Return each rubric that the question has been graded by, with its number in the graders' names."""
        details = (each.details for each in self.all() if "version" in each.details)
        return [(Rubric.from_json(each["rubric"]), each["version"]) for each in details]

    def _form(self, grader: Grader) -> Form:
        if grader.kind != LLM or "template" not in grader.details:
            raise GrayzoneError(f"{grader.name} was not run as an LLM grader here, so it has no prompt.")
        return Form(grader.condition, grader.details, self._contents.responses)

    def _prompt(self, form: Form, row: int) -> str:
        heading = f"Row {row}, under the condition {form.condition}."
        if form.is_swapped:
            heading += " The sides are swapped, and the answer is stored as the file's side."
        if form.condition in SPEAKING_ORDERS:
            heading += " The speeches are added once they have been given."
        messages = form.messages(self._contents.responses[row])
        return "\n\n".join([heading, *(f"{each['role'].upper()}\n{each['content']}" for each in messages)])

    def batch_servers(self) -> list[str]:
        """Return the servers where batches wait to be collected."""
        return list(dict.fromkeys(batch.base_url for batch in self._contents.scores.batches()))

    def describe_run(self, settings: RunSettings) -> str:
        return self.plan(settings).describe()

    def truth(self, column: str, positive: str) -> Truth:
        return project_truth(self._contents.responses, self._question, column, positive)

    def truth_values(self, column: str) -> list[str]:
        return truth_values(read_column(self._contents.responses, column), lists_under(self._question))

    def auroc_table(self, truth: str, positive: str, by: str | None, most_groups: int) -> AurocTable:
        return AurocTable.of(self.source(), truth, positive, by=by, most_groups=most_groups)

    def possible_columns(self) -> list[str]:
        """Return the columns that could be added as graders, and have not been."""
        responses = self._contents.responses
        added = [each.details.get("column") for grader in self.all() for each in grader.stored]
        others = [name for name in responses.other_columns if name != FILE_COLUMN]
        of_tags = isinstance(self._question.kind, Tags)
        possible = possible_graders(others, partial(read_column, responses), of_tags=of_tags)
        return [name for name in possible if name not in added]

    def label_columns(self) -> list[str]:
        """Return the columns from which labels in force were imported."""
        labelers = self._question.history.answers().imported_from
        columns = [name for name in labelers if name in self._contents.responses.other_columns]
        colleagues = self._question.history.colleagues() if columns else []
        return [name for name in columns if name not in colleagues]

    def unvouched_label_columns(self) -> list[str]:
        """Return the columns of labels that the user has not confirmed were given by people."""
        readings = Remembered.of(self._contents.database).readings
        vouched = {name for each in readings for name in each.choices.by_people or ()}
        return [name for name in self.label_columns() if name not in vouched]

    def verdict_words(self) -> list[str]:
        """Return the common verdicts of the first grader that gives any, which could serve as classes."""
        return next(
            (opinion.common_words() for opinion in map(self.opinion, self.all()) if opinion.words), []
        )

    def plan(self, settings: RunSettings, wording: Wording | None = None) -> Plan:
        contents = self._contents
        wording = wording or Wording.load(Path(settings.wording) if settings.wording else None)
        rows = self.rows_called(settings.rows, settings.among, settings.limit)
        return (NotesPlan if isinstance(settings, NoteSettings) else Plan)(
            settings, wording, rows, contents.responses, contents.scores, contents.opinions, self._question
        )

    def rows_called(
        self, rows: Sequence[int] | str | None, among: Rows | None = None, limit: int | None = None
    ) -> list[int]:
        """Return the rows that are listed, or that "all", "labeled" or "doubtful" means."""
        responses, rows = self._contents.responses, ALL_ROWS if rows is None else rows
        if rows == DOUBTFUL:
            rows = self._group(Predictions).row_labels().most_doubtful(len(responses))
            limit = limit or USUAL_DOUBTFUL_ROWS
        elif rows == LABELED:
            rows = np.flatnonzero(self._question.history.answers().read).tolist()
        elif rows == ALL_ROWS:
            rows = range(len(responses))
        elif isinstance(rows, str):
            raise GrayzoneError(
                f"The rows to grade are a list, or one of {', '.join(ROW_CHOICES)}; not {rows!r}."
            )
        listed = np.array(rows, dtype=int)
        return list(listed[Subset.of(responses, among).mask[listed]][:limit].tolist())

    def revision_request(self, name: str) -> list[Message]:
        grader, answers = self.find(name), self._question.history.answers()
        if not (rows := self.disagreements(name)[: rubric_revision.MOST_DISAGREEMENTS]):
            raise GrayzoneError(
                f"{name} disagrees with no label outside the audits, so there is nothing to go by."
            )
        cases = [
            (
                self._contents.responses[row],
                answers.written(answers.marks_of(row))
                if isinstance(answers, TagAnswers)
                else answers.name_of(row),
                self.latest(grader, row),
                as_one_text(self._question.notes.of(row)),
            )
            for row in rows
        ]
        return rubric_revision.revision_request(self._question.rubric, cases)

    def source(self) -> ScoreSource:
        contents = self._contents
        return project_source(contents.responses, contents.opinions, self._question)
