"""Class rates and the export's accuracy, corrected by the audits."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from grayzone.arrays import Bools, Floats, Ints
from grayzone.errors import GrayzoneError
from grayzone.estimating.groups import Groups
from grayzone.labeling.row_labels import UNKNOWN, RowLabels
from grayzone.stats.intervals import Estimate, wilson
from grayzone.stats.sampling import Sample
from grayzone.stats.totals import Totals, estimate_totals, sum_by_group
from grayzone.store.question import Question
from grayzone.store.responses import Responses
from grayzone.strings import counted, taken_on_trust

_NEARLY_ALL = 0.95
_FEWEST_TO_TRUST = 30


class Estimator:
    """Prediction-powered estimates. Each row's prediction is held out: made without that row's label.

    That is what lets audit labels train the model, and labeling go on after an audit.
    """

    def __init__(self, row_labels: RowLabels, audits: Sequence[Sample], clusters: Ints | None = None) -> None:
        self._clusters = clusters
        self.row_labels = row_labels
        self._answers = row_labels.answers
        self._read = row_labels.answers.read
        reached = (audit.reached(self._read) for audit in audits)
        self._samples = [sample for sample in reached if len(sample.rows)]

    @classmethod
    def of(cls, row_labels: RowLabels, question: Question, responses: Responses) -> Self:
        return cls(row_labels, question.audits.samples(), responses.conversations)

    @property
    def audited(self) -> int:
        """How many audit answers count."""
        return sum(int(self._read[sample.rows].sum()) for sample in self._samples)

    @property
    def corrected(self) -> bool:
        return bool(self._samples) or bool(self._read.all())

    @property
    def imported(self) -> int:
        return int(self._answers.imported.sum())

    @property
    def measures_accuracy(self) -> bool:
        """Only an audit can, unless every row was read by hand. Imported labels are no measurement."""
        if self._read.all():
            return not self.imported
        return bool(self._samples) and not self.is_mostly_imported

    @property
    def is_mostly_imported(self) -> bool:
        """So much so that a figure for the other rows would say nothing of the export."""
        return self.imported > _NEARLY_ALL * len(self._read)

    @property
    def has_intervals(self) -> bool:
        """With every row read, the rates are counts."""
        return bool(self._samples) and not self._read.all()

    def rates(self, groups: Groups) -> pd.DataFrame:
        """Until there is an audit, the rates count the export, and the intervals span all that could be."""
        names, labels = self._answers.names, self._answers.labels
        if not names:
            raise GrayzoneError("There are no rates yet, since the question has no classes.")
        one_hot = (labels[:, None] == np.arange(len(names))).astype(float)
        guesses = self.row_labels.held_out.copy()
        shares = np.array(self._answers.counts) + 0.5
        guesses[~guesses.any(axis=1)] = shares / shares.sum()
        unread, low, high = estimate_totals(
            one_hot, guesses, self._read, self._samples, groups.codes, clusters=self._clusters
        )
        read = sum_by_group(one_hot * self._read[:, None], groups.codes)
        if self.corrected:
            # Keeping each class within what is possible may have moved the sum off the number of rows.
            room = groups.sizes[:, None] - read.sum(axis=1, keepdims=True)
            counts = read + unread * room / unread.sum(axis=1, keepdims=True).clip(1e-12)
        else:
            counts = sum_by_group(self.row_labels.labels[:, None] == np.arange(len(names)), groups.codes)
        ends = np.minimum(read + low, counts), np.maximum(read + high, counts)
        rate, low, high = ((each / groups.sizes[:, None]).clip(0, 1).ravel() for each in (counts, *ends))
        frame = pd.DataFrame(
            {
                "group": [group for group in groups.names for _ in names],
                "label": names * len(groups.names),
                "rate": rate,
                "low": low,
                "high": high,
                "n": groups.sizes.repeat(len(names)),
                "corrected": self.corrected,
            }
        )
        frame.attrs["remarks"] = [self.caveat]
        return frame

    def accuracy(self, earlier: RowLabels | None = None) -> Estimate:
        (overall,) = self.accuracies(np.zeros(len(self._read), dtype=np.int64), earlier)
        assert overall is not None
        return overall

    def accuracies(self, codes: Ints, earlier: RowLabels | None = None) -> list[Estimate | None]:
        """For each group, the share of right labels in the export, or in the one that `earlier` gave.

        Hand labels count as right, and "unknown" as wrong. Rows with an imported label are left out, since
        nothing here has measured those, and a group of nothing else gets None.
        """
        if not self.measures_accuracy and (self._read.all() or self.is_mostly_imported):
            raise GrayzoneError(f"Nothing has measured the accuracy. {taken_on_trust(self.imported)}")
        if not self.measures_accuracy:
            raise GrayzoneError(
                "Accuracy needs an audit, since suggested rows are the hard ones. "
                "Draw one with audit(), and label its rows in order."
            )
        export = earlier or self.row_labels
        held_out = np.pad(export.held_out, ((0, 0), (1, 0)))
        guess, risk = held_out.argmax(axis=1) - 1, 1 - held_out.max(axis=1)
        errors, low, high = self._unread_errors(guess, risk, export, codes)

        def count(rows: Bools | Floats) -> Floats:
            return sum_by_group(rows[:, None], codes)

        own = ~self._answers.imported
        seen = count(self._read & own & (export.labels != self._answers.labels))
        # The audit measures the model. Where a bulk label overrules it, either may be the right one.
        overruled = ~self._read & (export.labels != guess)
        harm = 1 - held_out[np.arange(len(guess)), export.labels + 1] - risk
        shifted = errors + count(overruled * harm), high + count(overruled), low - count(overruled)
        unread, sizes = count(~self._read), count(own)
        figures = np.hstack([1 - (seen + each.clip(0, unread)) / sizes.clip(1) for each in shifted])
        return [
            Estimate(*row) if size else None
            for row, size in zip(figures.tolist(), sizes.ravel(), strict=True)
        ]

    def accuracy_on_new_rows(self) -> tuple[Estimate | None, str]:
        """How often the prediction is right on further rows like these, and what that figure rests on."""
        if not self.corrected:
            return None, "This model's accuracy is not measured, since its project had no audit."
        held_out, size = self.row_labels.held_out, len(self._read)
        guess, everyone = held_out.argmax(axis=1), np.zeros(size, dtype=np.int64)
        seen = int((self._read & (guess != self._answers.labels)).sum())
        unread = self._unread_errors(guess, 1 - held_out.max(axis=1), self.row_labels, everyone)
        right, most, least = (1 - (seen + each.item()) / size for each in unread)
        # The project's rows are themselves only a sample of those to come.
        draws = size if self._clusters is None else len(np.unique(self._clusters))
        sampled = wilson(round(right * draws), draws)
        low = right - float(np.hypot(right - least, sampled.estimate - sampled.low))
        high = right + float(np.hypot(most - right, sampled.high - sampled.estimate))
        labels = f"all {size:,} labels" if self._read.all() else counted(self.audited, "audit label")
        basis = (
            f"That is by its project's {labels}, which are taken as right, and holds only for responses "
            f"like the project's: on another LLM's it can be far lower. {taken_on_trust(self.imported)}"
        ).strip()
        return Estimate(right, max(low, 0), min(high, 1)), basis

    def _unread_errors(self, guess: Ints, risk: Floats, fitted: RowLabels, codes: Ints) -> Totals:
        """How many of each group's unread rows `guess` has wrong. `risk` is the model's own idea of that."""
        wrong = guess != self._answers.labels
        # Audit rows that train the model sway each other's predictions, which up to doubles the variance.
        factor = 1 + min(1, self.audited / max(1, int(fitted.answers.read.sum())))
        return estimate_totals(
            wrong[:, None], risk[:, None], self._read, self._samples, codes, factor, self._clusters
        )

    @cached_property
    def caveat(self) -> str:
        """What a reader of the figures must know."""
        if not self.imported:
            return self._basis()
        said = [self._basis(), taken_on_trust(self.imported)]
        if self.has_intervals:
            said.append("The intervals leave out their errors.")
        if self.measures_accuracy:
            said.append(
                f"The accuracy covers only the {counted(len(self._read) - self.imported, 'other row')}."
            )
        return " ".join(said)

    def _basis(self) -> str:
        if self._read.all():
            done = "has a label" if self.imported else "has been read"
            return f"Every response {done}, so these are counts rather than estimates."
        if self._samples:
            beyond = int((~self._read & ~np.any([each.chances > 0 for each in self._samples], axis=0)).sum())
            return (
                f"Corrected for the model's errors by {self.audited:,} audit labels, with 95% intervals."
                + (" That is too few to rely on." if self.audited < _FEWEST_TO_TRUST else "")
                + ("" if self._clusters is None else " A conversation's rows count as one draw.")
                + (f" No audit could draw {counted(beyond, 'unread row')}, so audit again." if beyond else "")
            )
        unknown = int((self.row_labels.labels < 0).sum())
        missing = f" {unknown:,} responses are still {UNKNOWN}." if unknown else ""
        return (
            f"Uncorrected: these count predicted labels, and can be far off until an audit is done.{missing}"
        )
