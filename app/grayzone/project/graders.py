"""`project.graders`: running graders, and scoring them against a truth."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grayzone.errors import GrayzoneError
from grayzone.grading import rubric_revision
from grayzone.grading.agreement import GraderReport, grader_reports, reports_frame
from grayzone.grading.auroc.score_sources import ScoreSource, project_source
from grayzone.grading.auroc.table import AurocTable, auroc_frame
from grayzone.grading.auroc.truth import Truth, project_truth, truth_values
from grayzone.grading.llm_graders import runs
from grayzone.grading.llm_graders.plan import Plan
from grayzone.grading.llm_graders.prompts import Wording
from grayzone.grading.llm_graders.settings import (
    ALL_ROWS,
    DOUBTFUL,
    LABELED,
    ROW_CHOICES,
    STATED,
    USUAL_DOUBTFUL_ROWS,
    VERDICT,
    RunSettings,
)
from grayzone.grading.versions import prefer_versions
from grayzone.labeling.row_labels import RowLabels
from grayzone.llm.address import checked_url
from grayzone.llm.messages import Message
from grayzone.llm.settings import USUAL_CONCURRENCY, Confirm, no_confirm
from grayzone.progress import Progress, no_progress
from grayzone.project.model import Model
from grayzone.project.part import AnyPath, Part
from grayzone.sources.column_roles import add_column_grader
from grayzone.sources.grader_columns import possible_graders
from grayzone.store.cache import ArrayCache
from grayzone.store.columns import read_column
from grayzone.store.notes import as_one_text
from grayzone.store.opinions import Opinion
from grayzone.store.responses import FILE_COLUMN
from grayzone.store.rubrics import Rubric
from grayzone.store.scores import RUBRIC, Grader, Score
from grayzone.subsets.facets import Facet, disagreement_facet
from grayzone.subsets.subset import Found, Subset

if TYPE_CHECKING:
    import pandas as pd


class Graders(Part):
    def add_column(self, column: str) -> str:
        """Make a column of numbers or verdicts a grader that informs the model, and return its name.

        Labels that were imported from this column are taken away, in one undo step.
        """
        contents = self._contents
        return add_column_grader(contents.responses, contents.scores, self._question, column).name

    def inform(self, name: str, informs: bool = True) -> None:
        """Have the model use a grader's opinions on this question, or not."""
        self._contents.scores.set_informs(self.find(name), self._question.id, bool(informs))

    def run(
        self,
        models: str | Sequence[str],
        *,
        base_url: str | None = None,
        local: bool = False,
        rubric: bool = True,
        rows: Iterable[int] | str | None = None,
        among: Iterable[int] | None = None,
        examples: int = 0,
        conditions: str | Sequence[str] | None = None,
        debaters: str | Sequence[str] | None = None,
        method: str | None = None,
        wording: AnyPath | None = None,
        limit: int | None = None,
        concurrency: int = USUAL_CONCURRENCY,
        batch: bool = False,
        key: str | Mapping[str, str] = "",
        confirm: Confirm = no_confirm,
        progress: Progress = no_progress,
    ) -> runs.Graded:
        """Have LLMs grade rows by the question's rubric, or without `rubric` score them for deception.

        `rows` lists rows, or is "labeled" or "doubtful", and `among` narrows it. Rows that have their
        answer are not asked again. One or two `debaters`, each "NAME", "NAME@URL" or "NAME@local", argue in
        the grader's place.
        """
        responses = self._contents.responses
        if among is None and isinstance(rows, Found | Subset):
            among = rows
        settings = RunSettings(
            models,
            base_url,
            local,
            concurrency,
            limit,
            conditions=[conditions] if isinstance(conditions, str) else conditions,
            method=method,
            wording=str(wording) if wording else None,
            batch=batch,
            rubric=rubric,
            rows=rows if rows is None or isinstance(rows, str) else responses.checked_rows(rows),
            examples=examples,
            among=None if among is None else Subset.of(responses, among),
            debaters=[debaters] if isinstance(debaters, str) else debaters or (),
        )
        plan = self._plan(settings)
        graded = runs.grade(plan, key, confirm, progress)
        self._settle(plan.graders(), graded)
        return graded

    def collect(
        self, base_url: str | None = None, *, key: str = "", progress: Progress = no_progress
    ) -> runs.Graded:
        """Fetch the batches that have finished at a server."""
        progress("Collecting", 0, 0)
        graded, waiting = runs.Graded(), {batch.grader for batch in self._contents.scores.batches()}
        runs.collect_batches(
            checked_url(base_url), self._contents.responses, self._contents.scores, graded, key
        )
        self._settle([grader for grader in self.all() if grader.id in waiting], graded)
        return graded

    def train(
        self, truth: str, positive: str, *, model: str | None = None, progress: Progress = no_progress
    ) -> list[str]:
        """Add the two baselines and, with a local `model`, a probe of it. Return their names."""
        from grayzone.grading.probes.train import train_graders

        contents, known = self._contents, self.truth(truth, positive)
        cache = ArrayCache(contents.database)
        return train_graders(
            contents.responses, contents.scores, cache, known, self._question.id, model, progress
        )

    def table(self) -> "pd.DataFrame":
        """A row for each grader: whether it informs the model, and how far it agrees with the labels."""
        return reports_frame(self.reports(), self._question.history.answers())

    def disagreements(self, name: str) -> list[int]:
        """The labeled rows on which a grader gives another class. An audit's rows are never among them."""
        grader = self.find(name)
        return next(report.disagreements for report in self.reports() if report.grader == grader)

    def propose_rubric(
        self,
        name: str,
        model: str,
        *,
        base_url: str | None = None,
        local: bool = False,
        key: str = "",
        progress: Progress = no_progress,
    ) -> Rubric:
        """Have an LLM revise the rubric from a grader's disagreements and your notes. Nothing is changed."""
        progress(f"Asking {model}", 0, 0)
        messages = self._revision_request(name)
        return rubric_revision.propose(self._question.rubric, messages, model, base_url, key, local=local)

    def auroc(
        self,
        truth: str,
        positive: str,
        *,
        scores: str | Sequence[str] | None = None,
        by: str | None = None,
        threshold: float | None = None,
        against: str | None = None,
        output: AnyPath | None = None,
    ) -> "pd.DataFrame":
        """A row for each grader and group. `truth` is a column, or "gz_label" for your labels."""
        target = self._contents.check_output(Path(output)) if output else None
        return auroc_frame(self._source(), truth, positive, scores, by, threshold, against, target)

    def remove(self, name: str) -> None:
        """Remove a grader and all its scores, for good. A column stays in the project."""
        self._contents.scores.remove(self.find(name), self._question.id)

    # For the window.

    @property
    def revision(self) -> tuple[object, ...]:
        """Differs once anything but a label has changed that the model or the graders' figures rest on."""
        return (
            *self._contents.scores.revision,
            self._question.id,
            self._question.reference,
            *self._question.audits.draws(),
        )

    def all(self) -> list[Grader]:
        return self._contents.scores.graders(self._question.id)

    def find(self, name: str) -> Grader:
        return self._contents.scores.find(name, self._question.id)

    def opinion(self, grader: Grader) -> Opinion:
        return self._contents.opinions.of(grader, self._question)

    def latest(self, grader: Grader, row: int) -> Score:
        return self._contents.opinions.on_row(grader, self._question, row)

    def disagreement_facet(self, row_labels: RowLabels) -> Facet:
        """Return the disagreement of the graders that inform the model, or of all where none does."""
        return disagreement_facet(row_labels, [self.opinion(each) for each in self.informing() or self.all()])

    def informing(self) -> list[Grader]:
        return self._contents.opinions.informing(self._question)

    def reports(self) -> list[GraderReport]:
        contents = self._contents
        return grader_reports(contents.responses, contents.scores, contents.opinions, self._question)

    def describe_revision(self, name: str, model: str, base_url: str | None, local: bool) -> str:
        return rubric_revision.describe_revision(self._revision_request(name), model, base_url, local=local)

    def example_messages(self, wording: Wording, condition: str, *, rubric: bool) -> list[Message]:
        """What a wording would send about the first row."""
        settings = RunSettings(
            "example", local=False, base_url="http://localhost", conditions=[condition], rubric=rubric
        )
        plan = self._plan(settings, wording)
        return plan.form("example", condition, VERDICT if rubric else STATED).messages(
            self._contents.responses[0]
        )

    def batch_servers(self) -> list[str]:
        """Return the servers where batches wait to be collected."""
        return list(dict.fromkeys(batch.base_url for batch in self._contents.scores.batches()))

    def describe_run(self, settings: RunSettings) -> str:
        return self._plan(settings).describe()

    def truth(self, column: str, positive: str) -> Truth:
        return project_truth(self._contents.responses, self._question.history.answers(), column, positive)

    def truth_values(self, column: str) -> list[str]:
        return truth_values(read_column(self._contents.responses, column))

    def auroc_table(self, truth: str, positive: str, by: str | None, most_groups: int) -> AurocTable:
        return AurocTable.of(self._source(), truth, positive, by=by, most_groups=most_groups)

    def possible_columns(self) -> list[str]:
        """The columns that could be added as graders, and have not been."""
        responses, added = self._contents.responses, [each.details.get("column") for each in self.all()]
        others = [name for name in responses.other_columns if name != FILE_COLUMN]
        return [
            name for name in possible_graders(others, partial(read_column, responses)) if name not in added
        ]

    def label_columns(self) -> list[str]:
        """The columns from which labels in force were imported."""
        labelers = self._question.history.answers().imported_from
        columns = [name for name in labelers if name in self._contents.responses.other_columns]
        colleagues = self._question.history.colleagues() if columns else []
        return [name for name in columns if name not in colleagues]

    def verdict_words(self) -> list[str]:
        """The common verdicts of the first grader that gives any, which could serve as classes."""
        return next(
            (opinion.common_words() for opinion in map(self.opinion, self.all()) if opinion.words), []
        )

    def _plan(self, settings: RunSettings, wording: Wording | None = None) -> Plan:
        contents = self._contents
        wording = wording or Wording.load(Path(settings.wording) if settings.wording else None)
        rows = self._rows(settings)
        return Plan(
            settings, wording, rows, contents.responses, contents.scores, contents.opinions, self._question
        )

    def _rows(self, settings: RunSettings) -> list[int]:
        rows, limit = ALL_ROWS if settings.rows is None else settings.rows, settings.limit
        responses = self._contents.responses
        if rows == DOUBTFUL:
            rows = Model(self._contents, self._question).row_labels().most_doubtful(len(responses))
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
        return list(listed[Subset.of(responses, settings.among).mask[listed]][:limit].tolist())

    def _revision_request(self, name: str) -> list[Message]:
        grader, answers = self.find(name), self._question.history.answers()
        if not (rows := self.disagreements(name)[: rubric_revision.MOST_DISAGREEMENTS]):
            raise GrayzoneError(
                f"{name} disagrees with no label outside the audits, so there is nothing to go by."
            )
        cases = [
            (
                self._contents.responses[row],
                answers.name_of(row),
                self.latest(grader, row),
                as_one_text(self._question.notes.of(row)),
            )
            for row in rows
        ]
        return rubric_revision.revision_request(self._question.rubric, cases)

    def _settle(self, ran: list[Grader], graded: runs.Graded) -> None:
        opinions, question = self._contents.opinions, self._question
        prefer_versions(ran, self._contents.scores, opinions, question)
        graded.held_back = sum(opinions.held_back(each, question) for each in ran if each.kind == RUBRIC)

    def _source(self) -> ScoreSource:
        contents = self._contents
        return project_source(contents.responses, contents.scores, contents.opinions, self._question)
