"""Class rates and their differences, corrected by the audits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from grayzone.arrays import Bools, Floats, Ints
from grayzone.errors import GrayzoneError
from grayzone.estimating.audit_answers import AuditAnswers
from grayzone.estimating.basis import OVER, PROMPTS, ROWS, Basis
from grayzone.estimating.groups import By, Groups, columns_of
from grayzone.labeling.row_labels import RowLabels
from grayzone.stats.intervals import Margins
from grayzone.stats.prompts import difference_margin, rate_margins
from grayzone.stats.totals import FEWEST_DRAWN, Ties, estimate_totals, sum_by_group
from grayzone.stats.weights import Weights
from grayzone.store.question import Question
from grayzone.store.responses import Responses
from grayzone.subsets.subset import Rows, Subset

_MOST_VALUES_NAMED = 12


class _Shares(NamedTuple):
    """Rates (n_groups, n_kinds) with their margins for these very rows, and which groups are corrected."""

    rates: Floats
    margins: Margins
    corrected: Bools


@dataclass(frozen=True, eq=False)
class Estimator:
    """Prediction-powered estimates for a subset. Each row's prediction is made without that row's label.

    That is what lets audit labels train the model, and labeling go on after an audit.
    """

    row_labels: RowLabels
    audits: AuditAnswers
    responses: Responses
    subset: Subset
    over: str = ROWS

    @classmethod
    def of(
        cls,
        row_labels: RowLabels,
        question: Question,
        responses: Responses,
        rows: Rows | None = None,
        over: str = ROWS,
    ) -> Self:
        if over not in OVER:
            raise GrayzoneError(f"Intervals are over {ROWS!r} or over {PROMPTS!r}, but got {over!r}.")
        subset = Subset.of(responses, rows)
        if not len(subset):
            raise GrayzoneError(
                f"No response matches {subset.query}." if subset.query else "No row is chosen."
            )
        return cls(row_labels, AuditAnswers.of(question, row_labels.answers), responses, subset, over)

    def within(self, rows: Bools) -> Self:
        """For those rows of the subset. They must have been picked without a look at labels."""
        return replace(self, subset=replace(self.subset, mask=self.subset.mask & rows))

    def groups(self, by: By) -> Groups:
        return Groups.by(self.responses, by, self.subset.mask)

    @cached_property
    def known(self) -> Bools:
        """The rows whose labels are taken as true."""
        return self.row_labels.answers.read & ~self.audits.outdated

    @cached_property
    def weights(self) -> Weights:
        """The audits', or those of no audit where they cannot speak for the subset."""
        is_outdated = (self.audits.outdated & self.audits.weights.drawn & self.subset.mask).any()
        return (
            Weights.of([], len(self.known)) if is_outdated or self.subset.uses_labels else self.audits.weights
        )

    @cached_property
    def ties(self) -> Ties:
        return Ties(self.responses.point_of_row, self.responses.conversations)

    @cached_property
    def guesses(self) -> Floats:
        """(n_rows, n_classes), each row adding up to 1."""
        answers, guesses = self.row_labels.answers, self.row_labels.held_out.copy()
        shares = np.array(answers.counts) + 0.5
        guesses[~guesses.any(axis=1)] = shares / shares.sum()
        # No audit speaks for these, and an outdated label is still the best guess.
        unchecked = self.audits.outdated & (self.weights.coverage == 0)
        guesses[unchecked] = self.row_labels.probabilities[unchecked]
        return guesses

    @cached_property
    def basis(self) -> Basis:
        """What the figures rest on."""
        mask, answers, drawn = self.subset.mask, self.row_labels.answers, self.audits.weights.drawn

        def count(rows: Bools) -> int:
            return int(np.count_nonzero(rows & mask))

        return Basis(
            rows=len(self.subset),
            unread=count(~self.known),
            unknown=count(self.row_labels.labels < 0),
            imported=count(answers.imported),
            audited=count(drawn & answers.read),
            audited_by_colleagues=count(drawn & answers.imported),
            skipped=count(drawn & ~answers.read),
            tied_in_audit=count(drawn & answers.tied),
            beyond=count(~answers.read & (self.audits.weights.coverage == 0)),
            outdated_answers=count(self.audits.outdated & drawn),
            outdated_others=count(self.audits.outdated & ~drawn),
            late_classes=tuple(self.audits.late_classes),
            is_reworded=self.audits.is_reworded,
            uses_labels=self.subset.uses_labels,
            has_conversations=self.responses.conversations is not None,
            prompts=len(np.unique(self.responses.first_requests[mask])) if self.over == PROMPTS else None,
            disputes=count(answers.ledger.disputed),
            ties=count(answers.tied),
        )

    @property
    def skipped_rows(self) -> list[int]:
        """Those of the subset that an audit passed over."""
        skipped = self.audits.weights.drawn & ~self.row_labels.answers.read & self.subset.mask
        return list(map(int, np.flatnonzero(skipped)))

    def corrected(self, groups: Groups) -> Bools:
        """Whether each group is all read, or an audit has answers in it and could reach most of it."""
        known, weights = self.known[groups.rows], self.weights.take(groups.rows)
        unread, drawn, reached = (
            np.bincount(groups.codes, each)
            for each in (~known, weights.drawn & known, weights.coverage * ~known)
        )
        honored = not (self.over == PROMPTS and self.subset.uses_labels)
        return np.asarray(((unread == 0) | ((drawn > 0) & (2 * reached > unread))) & honored)

    def rates(self, by: By = None, together: Sequence[str] = ()) -> pd.DataFrame:
        """Until there is an audit, the rates count the export, and the intervals span all that could be."""
        groups, (names, kinds) = self.groups(by), self._kinds(together)
        rates, margins, corrected = self._shares(groups, kinds)
        noise = self._prompt_margins(groups, kinds, rates)
        down, up = margins.plus(Margins(noise, np.zeros_like(noise))).total
        values = np.array(groups.values, dtype=object).repeat(len(names), axis=0).T
        frame = pd.DataFrame(
            {
                "group": [group for group in groups.names for _ in names],
                "label": names * len(groups.values),
                "rate": rates.clip(0, 1).ravel(),
                "low": (rates - down).clip(0, 1).ravel(),
                "high": (rates + up).clip(0, 1).ravel(),
                "n": groups.sizes.repeat(len(names)),
                "corrected": corrected.repeat(len(names)),
                **{f"group_{at}": own for at, own in enumerate(values, 1) if len(columns_of(by)) > 1},
            }
        )
        frame.attrs["remarks"] = list(filter(None, [str(self.subset), self.caveat(groups)]))
        return frame

    def sides(self, column: str, first: str, second: str) -> Groups:
        """The subset's rows with either value in `column`, as groups 0 and 1."""
        if first == second:
            raise GrayzoneError(f"Choose two different values of {column} to compare, not {first!r} twice.")
        groups = self.groups(column)
        for value in (first, second):
            if value not in groups.names:
                named = ", ".join(map(repr, groups.names[:_MOST_VALUES_NAMED]))
                more = ", …" if len(groups.names) > _MOST_VALUES_NAMED else "."
                where = "" if self.subset.is_all else " in the subset"
                raise GrayzoneError(
                    f"No row{where} has {value!r} for {column}. The values are: {named}{more}"
                )
        is_first, is_second = (groups.codes == groups.names.index(value) for value in (first, second))
        either = is_first | is_second
        return Groups(groups.rows[either], is_second[either].astype(np.int64), [(first,), (second,)])

    def difference(self, sides: Groups, together: Sequence[str] = ()) -> pd.DataFrame:
        """For each class, the second side's rate minus the first's."""
        names, kinds = self._kinds(together)
        rates, (noise, gaps), corrected = self._shares(sides, kinds)
        margins = Margins(noise[:, 1], gaps[:, 1]).plus(Margins(noise[:, 0], gaps[:, 0]).negated())
        if self.over == PROMPTS:
            prompts = self.responses.first_requests[sides.rows]
            paired = difference_margin(self._expected(sides.rows) @ kinds, rates, sides.codes, prompts)
            reach = np.full_like(margins.noise, 2 if self.subset.uses_labels else paired)
            margins = margins.plus(Margins(reach, np.zeros_like(reach)))
        difference, (down, up) = rates[1] - rates[0], margins.total
        frame = pd.DataFrame(
            {
                "label": names,
                "difference": difference,
                "low": (difference - down).clip(-1, 1),
                "high": (difference + up).clip(-1, 1),
            }
        )
        compared = self.within(np.isin(np.arange(len(self.known)), sides.rows))
        remarks = [str(self.subset), compared.caveat(sides)]
        frame.attrs = {"corrected": bool(corrected.all()), "remarks": list(filter(None, remarks))}
        return frame

    def prompt_margins(self, groups: Groups) -> Floats:
        """(2, n_groups, n_classes): what other prompts add to the rates' margins, which no audit narrows."""
        kinds = self._kinds(())[1]
        return self._prompt_margins(groups, kinds, self._shares(groups, kinds).rates)

    def caveat(self, groups: Groups | None = None) -> str:
        """What a reader of the figures must know."""
        if groups is None or len(groups.values) < 2:
            return str(self.basis)
        known = self.known[groups.rows]
        drawn = np.bincount(groups.codes, self.weights.drawn[groups.rows] & known)
        is_thin = ~self.corrected(groups) | ((drawn < FEWEST_DRAWN) & (np.bincount(groups.codes, ~known) > 0))
        return str(replace(self.basis, thin_groups=tuple(np.array(groups.names, dtype=object)[is_thin])))

    def _kinds(self, together: Sequence[str]) -> tuple[list[str], Floats]:
        """What is counted: each class, and then those `together`. The matrix is (n_classes, n_kinds)."""
        answers = self.row_labels.answers
        if not answers.names:
            raise GrayzoneError("There are no rates yet, since the question has no classes.")
        joined = [answers.find(name).name for name in columns_of(together)]
        if len(joined) < 2:
            return answers.names, np.eye(len(answers.names))
        kinds = np.column_stack([np.eye(len(answers.names)), np.isin(answers.names, joined)])
        return [*answers.names, " or ".join(joined)], kinds

    def _expected(self, rows: Ints) -> Floats:
        return np.where(self.known[rows, None], self.row_labels.probabilities[rows], self.guesses[rows])

    def _prompt_margins(self, groups: Groups, kinds: Floats, rates: Floats) -> Floats:
        if self.over == ROWS or self.subset.uses_labels:
            return np.full((2, *rates.shape), float(self.over == PROMPTS))
        prompts = self.responses.first_requests[groups.rows]
        return rate_margins(self._expected(groups.rows) @ kinds, rates.clip(0, 1), groups.codes, prompts)

    def _shares(self, groups: Groups, kinds: Floats) -> _Shares:
        rows, codes, class_count = groups.rows, groups.codes, len(kinds)
        known, corrected = self.known[rows], self.corrected(groups)
        exported = (self.row_labels.labels[rows, None] == np.arange(class_count)) @ kinds
        totals = estimate_totals(
            exported, self.guesses[rows] @ kinds, known, self.weights.take(rows), codes, self.ties.take(rows)
        )
        read, unread = sum_by_group(exported * known[:, None], codes), np.bincount(codes, ~known)[:, None]
        # Keeping each class within what is possible may have moved the sum off the number of rows.
        of_classes = totals.estimate[:, :class_count]
        fitted = of_classes * unread / of_classes.sum(axis=1, keepdims=True).clip(1e-12)
        counts = np.where(corrected[:, None], read + fitted @ kinds, sum_by_group(exported, codes))
        # The ends stay where they are, and take in the figure that is shown.
        shift = counts - read - totals.estimate
        reach = (totals.margins.total + np.array([shift, -shift])).clip(0)
        gaps = np.minimum(totals.margins.gaps, reach)
        gaps = np.where(totals.margins.noise > 0, gaps, reach)
        sizes = groups.sizes[:, None]
        return _Shares(counts / sizes, Margins((reach - gaps) / sizes, gaps / sizes), corrected)
