"""Audits, rates and differences.

`rows` is a subset, such as `find` gives. `over` is "rows", for these very responses, or "prompts", for all
that could have been asked. `together` names classes that are also to be counted as one.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grayzone.errors import GrayzoneError
from grayzone.estimating.audit import draw_audit
from grayzone.estimating.audit_answers import AuditAnswers
from grayzone.estimating.basis import ROWS
from grayzone.estimating.comparing.choices import Sides, comparable_columns, new_run
from grayzone.estimating.groups import SEPARATOR, By, Groups, columns_of
from grayzone.maps.views import BEHAVIOR
from grayzone.project.call_group import AnyPath, CallGroup, checked_count
from grayzone.project.predictions import Predictions
from grayzone.project.team_views import TeamViews
from grayzone.stats.intervals import Estimate
from grayzone.store.columns import read_column
from grayzone.subsets.fields import column_named
from grayzone.subsets.subset import Rows, Subset
from grayzone.team.agreement import agreement_with

if TYPE_CHECKING:
    import pandas as pd

    from grayzone.estimating.audit_plan import AuditPlan
    from grayzone.estimating.comparing.comparison import Comparison
    from grayzone.estimating.estimates import Estimator
    from grayzone.estimating.summary import Summary


class Rates(CallGroup):
    def audit_plan(self, *, by: By = None, rows: Rows | None = None, over: str = ROWS) -> "AuditPlan":
        """What an audit should buy: `margin(count)` for a size, and `count(margin)` for a margin."""
        from grayzone.estimating.audit_plan import plan_audit

        return plan_audit(self._estimator(rows, over), by)

    def audit(
        self, count: int, *, by: By = None, rows: Rows | None = None, seed: int | None = None
    ) -> list[int]:
        """Draw a random sample of the rows not yet read, spread evenly over the groups of `by`.

        Label the rows in the order given, without a look at their predictions; you may stop at any one.
        """
        contents, question = self._contents, self._question
        subset = Subset.of(contents.responses, rows)
        if subset.uses_labels and question.audits.rows():
            raise GrayzoneError(
                "This question’s labels chose these rows, so an audit of them would bias the earlier one. "
                "Choose the rows by their text or their columns."
            )
        groups, random = Groups.by(contents.responses, by, subset.mask), np.random.default_rng(seed)
        sample = draw_audit(self._group(Predictions).row_labels(), groups, checked_count(count), random)
        if len(sample.rows):
            question.audits.add(sample, SEPARATOR.join(columns_of(by)) or None)
        return list(map(int, sample.rows))

    def unfinished_audit(self) -> list[int]:
        """The rows of the latest audit that still need a label, in order."""
        question = self._question
        read = question.history.answers().read
        return [row for row in question.audits.latest_rows() if not read[row]]

    def outdated_labels(self) -> list[int]:
        """Return the rows that were labeled under an older rubric. Label them again, or confirm them."""
        question = self._question
        return AuditAnswers.of(question, question.history.answers()).outdated_rows()

    def confirm_labels(self) -> None:
        """Declare that the labels given so far hold under the rubric as it now is."""
        self._question.confirm_labels()

    def rates(
        self, by: By = None, *, rows: Rows | None = None, over: str = ROWS, together: Sequence[str] = ()
    ) -> "pd.DataFrame":
        """A row for each group and class: group, label, rate, low, high, n and corrected.

        Before an audit, `corrected` is false, and `low` to `high` spans all that the rate could be.
        """
        return self._estimator(rows, over).rates(by, together)

    def difference(
        self,
        by: str,
        first: str,
        second: str,
        *,
        rows: Rows | None = None,
        over: str = ROWS,
        together: Sequence[str] = (),
    ) -> "pd.DataFrame":
        """The rate where the column `by` is `second`, minus that where it is `first`, for each class."""
        estimator = self._estimator(rows, over)
        return estimator.difference(estimator.sides(by, str(first), str(second)), together)

    def comparison(
        self,
        by: str,
        first: str,
        second: str,
        *,
        rows: Rows | None = None,
        over: str = ROWS,
        together: Sequence[str] = (),
        across: str | None = None,
    ) -> "Comparison":
        """`difference`, with what may be concluded, how the prompts moved, and where the two differ.

        `across` is a column, within each of whose values the difference is also given.
        """
        from grayzone.estimating.comparing.comparison import compare

        contents, question = self._contents, self._question
        by = column_named(contents.responses.all_columns, by)
        across = across and column_named(contents.responses.all_columns, across)
        sides, shown = Sides(by, str(first), str(second)), contents.maps.finished_map(BEHAVIOR)
        return compare(self._estimator(rows, over), question, shown, sides, together, across)

    def comparable_columns(self) -> dict[str, list[str]]:
        """Return each column that has a few values, with those values."""
        return comparable_columns(self._contents.responses)

    def new_run(self, since: int) -> Sides | None:
        """Return what to compare, if the rows from `since` on are another LLM's run."""
        return new_run(self._contents.responses, since)

    def accuracy(self, *, rows: Rows | None = None) -> Estimate:
        """The share of right labels in the export, with its 95% interval. It needs an audit."""
        from grayzone.estimating.accuracy import Accuracy

        return Accuracy(self._estimator(rows, ROWS), self._question).overall()

    def report(
        self,
        path: AnyPath | None = None,
        *,
        by: By = None,
        rows: Rows | None = None,
        over: str = ROWS,
        together: Sequence[str] = (),
        compare: "Sequence[str] | Comparison | None" = None,
        text: bool = True,
    ) -> "Summary":
        """The rates, accuracy, learning curve and agreement. With a `path`, also write them as a web page.

        `compare` adds a comparison: of two values of `by`, or one that `comparison` gave. A page has one
        anyway if `by` has just two values. Without `text`, the page quotes no response.
        """
        from grayzone.estimating.summary import summarize

        contents, question = self._contents, self._question
        aids = contents.opinions.aids(question)
        estimator, team = self._estimator(rows, over), self._group(TeamViews).overview(rows=rows)
        names, conversations = question.history.colleagues(), contents.responses.conversations
        agreements = [
            agreement_with(question, name, self._contents.database.author, conversations) for name in names
        ]
        informing = contents.opinions.informing(question)
        summary = summarize(
            estimator, question, contents.predictor, aids, by, together, team, agreements, informing
        )
        if comparison := self._comparison_in(summary, compare, together, on_page=path is not None):
            summary = replace(summary, comparison=comparison)
        if path is not None:
            from grayzone.estimating.report import write_report

            target, shown = contents.check_output(Path(path)), contents.maps.behavior_map()
            write_report(
                target, self._contents.database.path.stem, contents.responses, shown, summary, with_text=text
            )
        return summary

    def _comparison_in(
        self,
        summary: "Summary",
        asked: "Sequence[str] | Comparison | None",
        together: Sequence[str],
        *,
        on_page: bool,
    ) -> "Comparison | None":
        from grayzone.estimating.comparing.comparison import Comparison

        if isinstance(asked, Comparison):
            return asked
        columns = [
            column_named(self._contents.responses.all_columns, name) for name in columns_of(summary.by)
        ]
        subset = summary.estimator.subset
        if asked is None:
            cells = (
                read_column(self._contents.responses, columns[0]).names()
                if on_page and len(columns) == 1
                else []
            )
            asked = list(dict.fromkeys(compress(cells, subset.mask)))
            if len(asked) != 2:
                return None
        if len(columns) != 1 or isinstance(asked, str) or len(asked) != 2:
            raise GrayzoneError("To compare, group by one column, and name two of its values.")
        return self.comparison(
            columns[0], *asked, rows=subset, over=summary.estimator.over, together=together
        )

    def _estimator(self, rows: Rows | None, over: str) -> "Estimator":
        from grayzone.estimating.estimates import Estimator

        contents, question = self._contents, self._question
        return Estimator.of(self._group(Predictions).row_labels(), question, contents.responses, rows, over)
