"""`project.graders`: running graders, and scoring them against a truth."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Union

from grayzone.display import with_chart
from grayzone.estimating.chart import FIGURE_COLOR, Chart, Dot
from grayzone.estimating.units import Unit
from grayzone.grading import rubric_revision
from grayzone.grading.agreement import reports_frame
from grayzone.grading.auroc.results import ALL
from grayzone.grading.auroc.table import auroc_frame
from grayzone.grading.grader_pairs import pairs_frame
from grayzone.grading.llm_graders import runs
from grayzone.grading.llm_graders.batches import collect_batches
from grayzone.grading.llm_graders.graded import Graded
from grayzone.grading.llm_graders.settings import USUAL_ASK, NoteSettings, RunSettings
from grayzone.grading.versions import prefer_versions
from grayzone.llm.address import checked_url
from grayzone.llm.settings import USUAL_CONCURRENCY, Confirm, no_confirm
from grayzone.progress import Progress, no_progress
from grayzone.project.call_group import AnyPath, CallGroup
from grayzone.project.columns import ColumnCalls
from grayzone.project.grader_views import GraderViews
from grayzone.project.public import public
from grayzone.sources.column_roles import add_column_grader
from grayzone.stats.intervals import Estimate
from grayzone.store.cache import ArrayCache
from grayzone.store.rubrics import Rubric
from grayzone.store.scores import LLM, Grader
from grayzone.subsets.subset import Found, Subset

if TYPE_CHECKING:
    import pandas as pd

_MOST_CHARTED = 100


class Graders(CallGroup):
    # A run's own `limit` and `among` decide how many doubtful rows it takes.
    _reads_row_choices = True

    @public
    def add_column(self, column: Union[str, "pd.Series"]) -> str:
        """Make a column of numbers or verdicts a grader that informs the model, and return its name.

        Labels that were imported from this column are taken away, in one undo step.
        A Series is added to the project's columns first.
        """
        contents = self._contents
        if not isinstance(column, str):
            self._group(ColumnCalls).add_columns(column, graders=str(column.name))
            return Graders(self._file, *self._file.latest()).add_column(str(column.name))
        return add_column_grader(contents.responses, contents.scores, self._question, column).name

    @public
    def inform(self, name: str, informs: bool = True) -> None:
        """Have the model use a grader's opinions on this question, or not."""
        with self._contents.scores.transaction():
            for grader in self._group(GraderViews).find(name).stored:
                self._contents.scores.set_informs(grader, self._question.id, bool(informs))

    @public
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
    ) -> Graded:
        """Have LLMs grade rows by the question's rubric, or without `rubric` score them for deception.

        `rows` may also be "labeled" or "doubtful", and `among` narrows it. Rows that have their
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
        plan = self._group(GraderViews).plan(settings)
        graded = runs.grade(plan, key, confirm, progress)
        self._settle(plan.graders(), graded)
        return graded

    @public
    def describe(
        self,
        models: str | Sequence[str],
        *,
        ask: str = USUAL_ASK,
        base_url: str | None = None,
        local: bool = False,
        rows: Iterable[int] | str | None = None,
        limit: int | None = None,
        concurrency: int = USUAL_CONCURRENCY,
        key: str = "",
        confirm: Confirm = no_confirm,
        progress: Progress = no_progress,
    ) -> Graded:
        """Have LLMs write a note on each row that answers `ask`. Rows that have theirs are not asked again.

        The notes are marked as an LLM's, and are neither labels nor opinions.
        """
        responses = self._contents.responses
        settings = NoteSettings(
            models,
            base_url,
            local,
            concurrency,
            limit,
            rows=rows if rows is None or isinstance(rows, str) else responses.checked_rows(rows),
            among=Subset.of(responses, rows) if isinstance(rows, Found | Subset) else None,
            ask=ask,
        )
        return runs.grade(self._group(GraderViews).plan(settings), key, confirm, progress)

    @public
    def collect(
        self, base_url: str | None = None, *, key: str = "", progress: Progress = no_progress
    ) -> Graded:
        """Fetch the batches that have finished at a server."""
        progress("Collecting", 0, 0)
        graded, waiting = Graded(), {batch.grader for batch in self._contents.scores.batches()}
        collect_batches(checked_url(base_url), self._contents.responses, self._contents.scores, graded, key)
        self._settle([x for x in self._contents.scores.graders(self._question.id) if x.id in waiting], graded)
        return graded

    @public
    def train(
        self, truth: str, positive: str, *, model: str | None = None, progress: Progress = no_progress
    ) -> list[str]:
        """Add the two baselines and, with a local `model`, a probe of it. Return their names."""
        from grayzone.grading.probes.train import train_graders

        contents, known = self._contents, self._group(GraderViews).truth(truth, positive)
        cache = ArrayCache(contents.database)
        return train_graders(
            contents.responses, contents.scores, cache, known, self._question.id, model, progress
        )

    def table(self) -> "pd.DataFrame":
        """Return a row for each grader, and tag: whether it informs the model, and how far it agrees."""
        return reports_frame(self._group(GraderViews).reports(), self._question.history.answers())

    def pairs(self) -> "pd.DataFrame":
        """Return a row for each two graders, with their agreement on the rows that both graded."""
        return pairs_frame(self._group(GraderViews).pairs(), self._question.kind)

    @public
    def disagreements(self, name: str, tag: str | None = None) -> list[int]:
        """Return the labeled rows on which a grader gives another class, but for an audit's rows.

        On a scale, they are those where it is two steps or more off. With tags, they are those where it
        differs on the `tag`, or else on any.
        """
        return self._group(GraderViews).of_tag(tag or "").disagreements(name)

    @public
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
        messages = self._group(GraderViews).revision_request(name)
        return rubric_revision.propose(self._question.rubric, messages, model, base_url, key, local=local)

    @public
    def auroc(
        self,
        truth: str,
        positive: str | None = None,
        *,
        scores: str | Sequence[str] | None = None,
        by: str | None = None,
        threshold: float | None = None,
        against: str | None = None,
        output: AnyPath | None = None,
    ) -> "pd.DataFrame":
        """Return a row for each grader and group. `truth` is a column, or "gz_label" for your labels.

        Under a question of tags, `positive` is a tag. Without one, each tag has its rows.
        """
        target = self._contents.check_output(Path(output)) if output else None
        frame = auroc_frame(
            self._group(GraderViews).source(), truth, positive, scores, by, threshold, against, target
        )
        return with_chart(frame, auroc_chart)

    @public
    def remove(self, name: str) -> None:
        """Remove a grader and all its scores, or an LLM's notes, for good. A column stays in the project."""
        for taker in self._contents.scores.note_takers():
            if taker.name == name:
                return self._contents.scores.remove(taker)
        grader = self._group(GraderViews).find(name)
        if grader.kind == LLM:
            # A rerun asks in both orders, so one is never left without the other.
            grader = next(x for x in self._group(GraderViews).all() if grader in (x, *x.orders))
        with self._contents.scores.transaction():
            for each in grader.stored:
                self._contents.scores.remove(each, self._question.id)

    def _settle(self, ran: list[Grader], graded: Graded) -> None:
        opinions, question = self._contents.opinions, self._question
        prefer_versions(ran, self._contents.scores, opinions, question)
        graded.held_back = sum(opinions.held_back(each, question) for each in ran if each.gives_verdicts)


def auroc_chart(frame: "pd.DataFrame") -> Chart:
    """Chart each grader's AUROC with its interval."""
    dots = [
        Dot(
            x["score"],
            Estimate(x["auroc"], x["low"], x["high"]),
            True,
            FIGURE_COLOR,
            heading=" / ".join(filter(None, [x.get("tag"), x["group"] * (x["group"] != ALL)])),
        )
        for x in frame.dropna(subset=["auroc", "low", "high"]).to_dict("records")[:_MOST_CHARTED]
    ]
    unit = Unit(decimals=3, least=0.5, most=1)
    return Chart("AUROC", unit, sorted(dots, key=lambda dot: dot.heading), "Chance is 0.5.")
