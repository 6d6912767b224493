"""How many of the export's labels are right, by the audits."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.errors import GrayzoneError
from grayzone.estimating.estimates import Estimator
from grayzone.estimating.groups import Groups
from grayzone.labeling.row_labels import RowLabels
from grayzone.stats.intervals import Estimate, wilson
from grayzone.stats.totals import Totals, estimate_totals, sum_by_group
from grayzone.stats.weights import Weights
from grayzone.store.question import Question
from grayzone.strings import counted


@dataclass(frozen=True)
class PartlyCovered(Estimate):
    """The accuracy of rows of which no audit could draw some. Its interval allows for any errors on those.

    `covered` is the accuracy of the `covered_rows` others, and is the figure to show.
    """

    covered: Estimate
    covered_rows: int

    def __format__(self, spec: str) -> str:
        return f"{self.covered:{spec}} on only the {self.covered_rows:,} rows that the audit covers"


@dataclass(frozen=True, eq=False)
class Accuracy:
    """The export's accuracy. Hand labels count as right and "unknown" as wrong, and imported ones not.

    A row's tags are right only if all of them are. Guesses and labels are (n_parts, n_rows) here.
    """

    estimator: Estimator
    question: Question

    def overall(self, earlier: RowLabels | None = None) -> Estimate:
        """Estimate the accuracy of the export, or of the one that `earlier` gave."""
        estimator, export = self.estimator, earlier or self.estimator.row_labels
        if not estimator.parts:
            raise GrayzoneError("There is no accuracy yet, since the question has no tags.")
        (whole,) = self._of_groups(estimator.groups(None), export)
        assert whole is not None
        is_drawable = estimator.weights.coverage > 0
        if not (estimator.basis.beyond and (is_drawable & estimator.subset.mask).any()):
            return whole
        part = estimator.within(estimator.known | is_drawable)
        (covered,) = self._of_groups(part.groups(None), export)
        rows = int((part.subset.mask & ~self._imported).sum())
        return PartlyCovered(whole.estimate, whole.low, whole.high, covered, rows) if covered else whole

    def by_group(self, groups: Groups) -> dict[str, Estimate]:
        """Estimate it for each group that an audit speaks for, unless all its labels are imported."""
        figures = self._of_groups(groups, self.estimator.row_labels)
        measured = zip(groups.names, figures, self.estimator.corrected(groups), strict=True)
        return {name: figure for name, figure, corrected in measured if figure and corrected}

    def on_new_rows(self) -> tuple[Estimate | None, str]:
        """Return how often the prediction is right on further rows like these, and what that rests on."""
        estimator, basis = self.estimator, self.estimator.basis
        if not basis.corrected or basis.has_lagging_tags:
            lack = "no audit that holds for all its rows and classes" if basis.audited else "no audit"
            return None, f"This predictor's accuracy is not measured, since its project had {lack}."
        fitted, size = estimator.row_labels, basis.rows
        guess = np.array([each.held_out_labels for each in fitted.parts.values()]).clip(0)
        seen = int((estimator.known & self._is_wrong(guess)).sum())
        errors = self._unread_errors(estimator.groups(None), fitted, guess, estimator.weights, 1)
        right, most, least = (
            1 - (seen + x.item()) / size for x in (errors.estimate, errors.low, errors.high)
        )
        # The project's rows are themselves only a sample of those to come.
        clusters = estimator.ties.clusters
        draws = size if clusters is None else len(np.unique(clusters))
        sampled = wilson(round(right * draws), draws)
        low = right - float(np.hypot(right - least, sampled.estimate - sampled.low))
        high = right + float(np.hypot(most - right, sampled.high - sampled.estimate))
        labels = counted(basis.audited, "audit label") if basis.unread else f"all {size:,} labels"
        said = (
            f"That is by its project's {labels}, which are taken as right, and holds only for rows "
            f"like the project's: on another LLM's it can be far lower. {basis.trust}"
        ).strip()
        return Estimate(right, max(low, 0), min(high, 1)), said

    @cached_property
    def _checks(self) -> list[tuple[Ints, Weights]]:
        """The sets of bulk labels that an audit's answers can be held against, with the audits that can.

        Later bulk labels pass over the rows that were read, so the audit has no sample of those.
        """
        estimator, audits = self.estimator, self.estimator.audits
        checks, parts = [(np.full(self._truth.shape, -1), estimator.weights)], estimator.row_labels.parts
        if estimator.basis.is_audited and estimator.row_labels.answers.in_bulk.any():
            for start in sorted(audits.starts):
                history = self.question.history
                bulk = np.array([history.bulk_labels_before(start, each.answers) for each in parts.values()])
                if not np.array_equal(bulk, checks[-1][0]):
                    later = [
                        each for each, own in zip(audits.samples, audits.starts, strict=True) if own >= start
                    ]
                    checks.append((bulk, Weights.of(later, bulk.shape[1])))
        return checks

    def _of_groups(self, groups: Groups, export: RowLabels) -> list[Estimate | None]:
        basis = self.estimator.basis
        if basis.has_lagging_tags:
            raise GrayzoneError(
                f"The accuracy of all tags at once is not measured. {basis.lateness or basis.outdated} "
                "Ask for one tag’s with of=."
            )
        if not basis.measures_accuracy and (not basis.unread or basis.is_mostly_imported):
            raise GrayzoneError(f"Nothing has measured the accuracy. {basis.trust}")
        if basis.unread and not basis.audited:
            raise GrayzoneError(
                "Accuracy needs an audit, since suggested rows are the hard ones. "
                "Draw one with audit(), and label its rows in order."
            )
        errors = min(
            (self._errors(groups, export, *check) for check in self._checks),
            key=lambda each: float((each[:, 1] - each[:, 2]).sum()),
        )
        sizes = np.bincount(groups.codes, ~self._imported[groups.rows])
        figures = (1 - errors / sizes.clip(1)[:, None]).tolist()
        return [Estimate(*own) if size else None for own, size in zip(figures, sizes, strict=True)]

    @cached_property
    def _truth(self) -> Ints:
        return np.array([each.row_labels.answers.labels for each in self.estimator.parts.values()])

    def _is_wrong(self, labels: Ints) -> Bools:
        return np.asarray((labels != self._truth).any(axis=0))

    @property
    def _imported(self) -> Bools:
        """The imported labels that are not outdated."""
        return self.estimator.row_labels.answers.imported & self.estimator.known

    def _errors(self, groups: Groups, export: RowLabels, bulk: Ints, weights: Weights) -> Floats:
        """Return the export's wrong labels in each group: as estimated, at most and at least."""
        known, parts = self.estimator.known, export.parts.values()
        exported = np.array([each.labels for each in parts])
        guess = np.where(bulk >= 0, bulk, [each.held_out_labels for each in parts])
        unread = self._unread_errors(groups, export, guess, weights, float((bulk < 0).mean()))

        def count(rows: Bools | Floats) -> Floats:
            return sum_by_group(rows[groups.rows, None], groups.codes)

        seen = count(known & ~self._imported & self._is_wrong(exported))
        # The audit measures the guess. Where the export has another label, either may be the right one.
        overruled = ~known & (exported != guess).any(axis=0)
        harm = _chance_of(guess, export) - _chance_of(exported, export)
        shifts = count(overruled * harm), count(overruled), -count(overruled)
        ends = zip((unread.estimate, unread.high, unread.low), shifts, strict=True)
        return np.hstack([seen + (errors + shift).clip(0, count(~known)) for errors, shift in ends])

    def _unread_errors(
        self, groups: Groups, fitted: RowLabels, guess: Ints, weights: Weights, share_predicted: float
    ) -> Totals:
        """Estimate how many of each group's unread rows `guess` has wrong."""
        estimator, rows = self.estimator, groups.rows
        risk, wrong = 1 - _chance_of(guess, fitted)[rows], self._is_wrong(guess)[rows]
        # Audit rows that train the model sway each other's predictions, which up to doubles the variance.
        swaying = int(weights.drawn.sum()) / max(1, int(fitted.answers.read.sum()))
        return estimate_totals(
            np.where(estimator.known[rows], wrong, -1),
            np.column_stack([1 - risk, risk]),
            np.array([[0.0], [1.0]]),
            weights.take(rows),
            groups.codes,
            estimator.ties.take(rows),
            1 + min(1, swaying) * share_predicted,
        )


def _chance_of(labels: Ints, fitted: RowLabels) -> Floats:
    """Return the held-out chance that all of a row's labels are right, taking tags to be independent."""
    rows, parts = np.arange(labels.shape[1]), zip(labels, fitted.parts.values(), strict=True)
    return np.asarray(np.prod([each.held_out[rows, own] * (own >= 0) for own, each in parts], axis=0))
