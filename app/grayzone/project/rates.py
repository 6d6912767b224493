"""Rates, rankings, differences and reports.

`rows` is a subset, such as `find` gives. `over` is "rows", for these very responses, or "prompts", for all
that could have been asked. `together` names classes that are also to be counted as one.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from math import comb
from pathlib import Path
from typing import TYPE_CHECKING, Union

from grayzone.display import with_chart
from grayzone.errors import GrayzoneError
from grayzone.estimating.basis import ROWS
from grayzone.estimating.comparing.choices import Sides, check_comparable, comparable_columns, new_run
from grayzone.estimating.groups import By, Groups, columns_of
from grayzone.estimating.units import unit_of
from grayzone.maps.views import BEHAVIOR
from grayzone.project.audits import Auditing
from grayzone.project.call_group import AnyPath, CallGroup
from grayzone.project.grader_views import GraderViews
from grayzone.project.team_views import TeamViews
from grayzone.stats.intervals import Estimate
from grayzone.store.columns import read_column, time_columns
from grayzone.store.imports import imports_of
from grayzone.store.kinds import Pair, Tags
from grayzone.subsets.fields import column_named
from grayzone.subsets.subset import Rows, Subset
from grayzone.team.agreement import agreement_with

if TYPE_CHECKING:
    import pandas as pd

    from grayzone.estimating.comparing.comparison import Comparison
    from grayzone.estimating.estimates import Estimator
    from grayzone.estimating.summary import Summary

_MANY_FIGURES = 10


class Rates(CallGroup):
    def rates(
        self, by: By = None, *, rows: Rows | None = None, over: str = ROWS, together: Sequence[str] = ()
    ) -> "pd.DataFrame":
        """Return a row for each group and class: group, label, rate, low, high, n and corrected.

        Before an audit, `corrected` is false, and `low` to `high` spans all that the rate could be.
        """
        return self._estimator(rows, over).rates(by, together)

    def means(
        self, by: By = None, *, rows: Rows | None = None, over: str = ROWS, together: Sequence[str] = ()
    ) -> "pd.DataFrame":
        """Return each group's mean rating: group, mean, low, high, n and corrected.

        `together` adds the share of those ratings, as rate, rate_low and rate_high.
        """
        return self._estimator(rows, over).mean_ratings(by, together)

    def win_rates(self, by: By = None, *, rows: Rows | None = None, over: str = ROWS) -> "pd.DataFrame":
        """Return how often `first` beats `second`, a tie being half: rate, low, high, n and corrected."""
        from grayzone.estimating.matchups import win_rates

        return win_rates(self._estimator(rows, over), by)

    def ranking(
        self,
        by: By = None,
        *,
        of: str | Sequence[str] | None = None,
        rows: Rows | None = None,
        over: str = ROWS,
    ) -> "pd.DataFrame":
        """Rank the values of `by`, highest first, by the rate `of` a class, or of several counted together.

        The columns are group, value, low, high, rank, rank_low, rank_high and corrected. The ranges of ranks
        hold for all groups at once. With two columns, each value of the second has a ranking of its own.
        Without `of`, a scale is ranked by its mean, and a pair question ranks its models.
        """
        from grayzone.estimating.finding import of_ranking
        from grayzone.estimating.ranking import ranking

        frame, kind = ranking(self._estimator(rows, over), by, of), self._question.kind
        return with_chart(frame, lambda own: of_ranking(own, kind).chart)

    def difference(
        self,
        by: str,
        first: str | float | bool,
        second: str | float | bool,
        *,
        rows: Rows | None = None,
        over: str = ROWS,
        together: Sequence[str] = (),
    ) -> "pd.DataFrame":
        """Return each class's rate where the column `by` is `second`, minus that where it is `first`."""
        from grayzone.estimating.comparing.changes import difference_frame

        by, estimator = self._compared_column(by), self._estimator(rows, over)
        return difference_frame(estimator, estimator.sides(by, str(first), str(second)), together)

    def comparison(
        self,
        by: str,
        first: str | float | bool,
        second: str | float | bool,
        *,
        rows: Rows | None = None,
        over: str = ROWS,
        together: Sequence[str] = (),
        across: str | None = None,
    ) -> "Comparison":
        """Return the `difference` with its conclusion, how the prompts moved, and where the two differ.

        `across` is a column, within each of whose values the difference is also given.
        """
        from grayzone.estimating.comparing.comparison import compare

        contents, question = self._contents, self._question
        by = self._compared_column(by)
        across = across and column_named(contents.responses.all_columns, across)
        sides, shown = Sides(by, str(first), str(second)), contents.maps.finished_map(BEHAVIOR)
        return compare(self._estimator(rows, over), question, shown, sides, together, across)

    def comparable_columns(self) -> dict[str, list[str]]:
        """Return each column that has a few values, with those values."""
        return comparable_columns(self._contents.responses)

    def time_columns(self) -> list[str]:
        """Return the columns of times. Each can be a grouping with a period, as in `created:week`."""
        return time_columns(self._contents.responses)

    def new_run(self, since: int) -> Sides | None:
        """Return what to compare, if the rows from `since` on are another LLM's run."""
        return new_run(self._contents.responses, since)

    def usual_margin(self, by: By = None, rows: Rows | None = None) -> float:
        """Return an audit's usual margin: a twentieth of the figure's range.

        Tags, and many means or win rates, get a tenth: a twentieth would take most of a usual project's rows.
        """
        responses, kind = self._contents.responses, self._question.kind
        figures = len(Groups.by(responses, by, Subset.of(responses, rows).mask).values) if kind.classes else 1
        if isinstance(kind, Pair) and responses.models and not by:
            figures = comb(len(set().union(*responses.models)), 2)
        return unit_of(kind).span / (10 if figures >= _MANY_FIGURES or isinstance(kind, Tags) else 20)

    def accuracy(self, *, rows: Rows | None = None, of: str | None = None) -> Estimate:
        """Return the share of right labels in the export, with its 95% interval. It needs an audit.

        A row's tags are right only if all of them are, unless this is the accuracy `of` one tag.
        """
        from grayzone.estimating.accuracy import Accuracy

        estimator = self._estimator(rows, ROWS)
        return Accuracy(estimator if of is None else estimator.of_tags(of), self._question).overall()

    def report(
        self,
        path: AnyPath | None = None,
        *,
        by: By = None,
        rows: Rows | None = None,
        over: str = ROWS,
        together: Sequence[str] = (),
        compare: Union[Sequence[str | float | bool], "Comparison", None] = None,
        text: bool = True,
    ) -> "Summary":
        """Return the rates, accuracy, learning curve and agreement, and write them as a page to any `path`.

        `compare` adds a comparison: of two values of `by`, or one that `comparison` gave. A page has one
        anyway if `by` has just two values. With periods, as in `created:week`, the result has a `trend`
        instead. Without `text`, the page quotes no response.
        """
        from grayzone.estimating.finding import Report
        from grayzone.estimating.summary import summarize

        contents, question = self._contents, self._question
        aids, views = contents.opinions.aids(question), self._group(GraderViews)
        estimator, team = self._estimator(rows, over), self._group(TeamViews).overview(rows=rows)
        names, conversations = question.history.colleagues(), contents.responses.conversations
        agreements = [
            agreement_with(part, name, self._contents.database.author, conversations)
            for name in names
            for part in question.parts.values()
        ]
        informing = contents.opinions.informing(question)
        summary = summarize(
            estimator, question, contents.predictor, aids, by, together, team, agreements, informing
        )
        if drifts := views.drifts(estimator.subset.mask):
            summary = replace(summary, caveat=" ".join([summary.caveat, *drifts]))
        if comparison := self._comparison_in(summary, compare, on_page=path is not None):
            summary = replace(summary, comparison=comparison)
        if path is not None:
            from grayzone.estimating.report import Page

            target, shown = contents.check_output(Path(path)), contents.maps.behavior_map()
            name, imports = contents.database.path.stem, imports_of(contents.database)
            Page(name, summary, question, imports, views.reports_with_prompts(), shown, text).write(target)
        return Report(**vars(summary))

    def _estimator(self, rows: Rows | None, over: str) -> "Estimator":
        return self._group(Auditing).estimator(rows, over)

    def _compared_column(self, name: str) -> str:
        column = column_named(self._contents.responses.all_columns, name)
        if isinstance(self._question.kind, Pair):
            check_comparable(self._contents.responses, column)
        return column

    def _comparison_in(
        self,
        summary: "Summary",
        asked: "Sequence[str | float | bool] | Comparison | None",
        *,
        on_page: bool,
    ) -> "Comparison | None":
        from grayzone.estimating.comparing.comparison import Comparison

        if isinstance(asked, Comparison):
            return asked
        responses, subset = self._contents.responses, summary.estimator.subset
        columns = [column_named(responses.all_columns, name) for name in columns_of(summary.by)]
        if asked is None:
            if not on_page or summary.trend or len(columns) != 1 or isinstance(self._question.kind, Pair):
                return None
            asked = list(dict.fromkeys(compress(read_column(responses, columns[0]).names(), subset.mask)))
            if len(asked) != 2:
                return None
        if len(columns) != 1 or isinstance(asked, str) or len(asked) != 2:
            raise GrayzoneError("To compare, group by one column, and name two of its values.")
        return self.comparison(
            columns[0], *asked, rows=subset, over=summary.estimator.over, together=summary.together
        )
