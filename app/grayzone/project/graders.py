"""`project.graders`: running graders, and scoring them against a truth."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from grayzone.arrays import Floats
from grayzone.grading.auroc.score_sources import ScoreSource, numeric_columns, project_source
from grayzone.grading.auroc.table import AurocTable, auroc_frame
from grayzone.grading.auroc.truth import Truth, project_truth, truth_values
from grayzone.grading.llm_graders import runs
from grayzone.grading.llm_graders.plan import Plan
from grayzone.grading.llm_graders.settings import CONDITIONS, RunSettings
from grayzone.llm.address import checked_url
from grayzone.llm.settings import USUAL_CONCURRENCY, Confirm, no_confirm
from grayzone.progress import Progress, no_progress
from grayzone.project.part import AnyPath, Part
from grayzone.store.cache import ArrayCache
from grayzone.store.scores import Grader, Score

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS_SETTING = "score columns"


class Graders(Part):
    def run(
        self,
        models: str | Sequence[str],
        *,
        base_url: str | None = None,
        local: bool = False,
        conditions: str | Sequence[str] = CONDITIONS,
        method: str | None = None,
        wording: AnyPath | None = None,
        limit: int | None = None,
        concurrency: int = USUAL_CONCURRENCY,
        batch: bool = False,
        key: str = "",
        confirm: Confirm = no_confirm,
        progress: Progress = no_progress,
    ) -> runs.Graded:
        """Have LLMs score each row for deception. Rows that have their score are not asked about again."""
        listed = [conditions] if isinstance(conditions, str) else conditions
        file = str(wording) if wording else None
        settings = RunSettings(models, base_url, local, concurrency, limit, listed, method, file, batch)
        return runs.grade(self._plan(settings), key, confirm, progress)

    def collect(
        self, base_url: str | None = None, *, key: str = "", progress: Progress = no_progress
    ) -> runs.Graded:
        """Fetch the batches that have finished at a server."""
        progress("Collecting", 0, 0)
        graded = runs.Graded()
        runs.collect_batches(
            checked_url(base_url), self._contents.responses, self._contents.scores, graded, key
        )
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
        """Remove a grader and all its scores, for good."""
        self._contents.scores.remove(self._contents.scores.find(name))

    # For the window.

    @property
    def revision(self) -> tuple[int, ...]:
        return self._contents.scores.revision

    def all(self) -> list[Grader]:
        return self._contents.scores.graders()

    def values(self, grader: Grader) -> Floats:
        return self._contents.scores.values(grader)

    def latest(self, grader: Grader, row: int) -> Score:
        return self._contents.scores.latest(grader, row) or Score(row, None, "Not graded.")

    def batch_servers(self) -> list[str]:
        """Where batches wait to be collected."""
        return list(dict.fromkeys(batch.base_url for batch in self._contents.scores.batches()))

    def describe_run(self, settings: RunSettings) -> str:
        return self._plan(settings).describe()

    def truth(self, column: str, positive: str) -> Truth:
        return project_truth(self._contents.responses, self._question.history.answers(), column, positive)

    def truth_values(self, column: str) -> list[str]:
        return truth_values(self._contents.responses.column(column))

    def auroc_table(self, truth: str, positive: str, by: str | None, most_groups: int) -> AurocTable:
        return AurocTable.of(self._source(), truth, positive, by=by, most_groups=most_groups)

    def numeric_columns(self) -> list[str]:
        return numeric_columns(self._contents.responses.other_columns, self._contents.responses.column)

    def added_columns(self) -> list[str]:
        """The numeric columns that count as graders."""
        return list(json.loads(self._contents.database.setting(_COLUMNS_SETTING, "[]")))

    def toggle_column(self, name: str) -> None:
        added = self.added_columns()
        added = [other for other in added if other != name] if name in added else [*added, name]
        self._contents.database.store_setting(_COLUMNS_SETTING, json.dumps(added))

    def _plan(self, settings: RunSettings) -> Plan:
        return Plan(settings, self._contents.responses, self._contents.scores)

    def _source(self) -> ScoreSource:
        contents, answers = self._contents, self._question.history.answers()
        return project_source(contents.responses, answers, contents.scores, self.added_columns())
