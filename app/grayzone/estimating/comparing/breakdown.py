"""The difference between two sides within each value of another column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from grayzone.arrays import Ints
from grayzone.errors import GrayzoneError
from grayzone.estimating.comparing.changes import Change, changes_between, compared_labels, compared_measures
from grayzone.estimating.comparing.choices import MOST_SPELLINGS
from grayzone.estimating.estimates import Estimator
from grayzone.estimating.groups import Groups, are_instants
from grayzone.estimating.units import PERCENT, unit_of
from grayzone.stats.intervals import Estimate
from grayzone.store.columns import read_column
from grayzone.strings import NO_VALUE, counted
from grayzone.subsets.subset import Subset

MOST_PARTS = 40
_NEARLY_ALL = 0.98
_FEWEST_ROWS_A_PART = 8
# An interval that is wider than this share of the figure's range, and includes 0, tells a reader nothing.
_WIDEST_INTERVAL = 0.5
# A value that only one side has is listed first once it is this much of that side.
_NOTABLE_SHARE = 0.05


@dataclass(frozen=True)
class SliceFigure:
    """What is said of one class within one value. `change` is None where only one side has the value.

    `is_thin` says that too few rows were read to measure it, so that it counts the predictions.
    """

    words: str
    change: Change | None
    is_thin: bool


@dataclass(frozen=True, eq=False)
class Slice:
    """The rows with one value of the other column. `sizes` are the two sides', and `shares` of each side."""

    value: str
    rows: Ints
    sizes: tuple[int, int]
    shares: tuple[float, float]
    figures: list[SliceFigure]

    @property
    def is_one_sided(self) -> bool:
        return not all(self.sizes)

    @property
    def sizes_in_words(self) -> str:
        return " and ".join(
            f"{size:,} ({_percent(share)})" if size and self.is_one_sided else f"{size:,}"
            for size, share in zip(self.sizes, self.shares, strict=True)
        )


@dataclass(frozen=True, eq=False)
class Breakdown:
    """The difference between two sides within each value of another column.

    `unmatched` is the share of each side whose value the other lacks. `left_out` values were too small to
    be listed.
    """

    column: str
    names: tuple[str, str]
    subset: Subset
    parts: list[Slice]
    unmatched: tuple[float, float]
    left_out: int

    def ranked(self, kind: int) -> list[Slice]:
        """Return the parts in the order of what they tell about the class with that index."""

        def place(part: Slice) -> tuple[int, float]:
            figure, share = part.figures[kind], max(part.shares)
            if figure.change is None:
                return (0 if share >= _NOTABLE_SHARE else 3), -share
            return 1 + figure.is_thin, -abs(figure.change.difference.estimate)

        return sorted(self.parts, key=place)

    def thin_parts(self, kind: int) -> list[Slice]:
        return [part for part in self.parts if part.figures[kind].is_thin]

    def thin_rows(self, kind: int) -> Subset:
        """Return the rows of the values in which too few were read to measure a class."""
        return _subset_of(self.subset, [part.rows for part in self.thin_parts(kind)])

    @property
    def mismatch(self) -> str:
        """A sentence on the values that only one side has, or nothing."""
        noun = self.subset.noun
        said = [
            f"{_percent(share)} of {name}’s {noun}s have a value of {self.column} that {other} lacks"
            for share, name, other in zip(self.unmatched, self.names, self.names[::-1], strict=True)
            if share
        ]
        return f"{', and '.join(said)}. That alone can move the overall rates." if said else ""

    def __str__(self) -> str:
        said = [self.mismatch]
        changes = [each.change for part in self.parts for each in part.figures if each.change]
        if len(self.parts) > 1 and any(change.has_interval for change in changes):
            said.append(
                "Many comparisons yield chance findings: where nothing differs, up to one interval in twenty "
                "still leaves out 0. Take these as leads."
            )
        elif any(change.is_clear for change in changes):
            said.append(
                f"These are counts. Where {self.subset.noun}s are few, other prompts may well give others."
            )
        if self.left_out:
            said.append(f"Left out: {counted(self.left_out, 'value')} beyond the {MOST_PARTS} most common.")
        return " ".join(filter(None, said))


def break_down(
    estimator: Estimator,
    sides: Groups,
    names: tuple[str, str],
    column: str,
    together: Sequence[str],
) -> Breakdown:
    """Compare the sides within each value of a column.

    `estimator` is for the rows of `sides`.
    """
    groups = estimator.groups(column)
    sizes = _sizes(groups, sides)
    shares = sizes / sizes.sum(axis=0)
    # Where the cause is another, no audit would measure the figures.
    can_audit = not (estimator.subset.uses_labels or estimator.basis.outdated_answers)
    parts = []
    for code in np.argsort(-shares.sum(axis=1), kind="stable")[:MOST_PARTS].tolist():
        own = groups.codes == code
        rows = sides.rows[own]
        within = estimator.within(_subset_of(estimator.subset, [rows]).mask)
        can_read = can_audit and not estimator.row_labels.answers.read[rows].all()
        if sizes[code].all():
            both = Groups(rows, sides.codes[own], sides.values)
            figures = _differences(within, both, together, can_read)
        else:
            figures = _lone_rates(within, names[sizes[code].argmax()], together, can_read)
        value = groups.values[code][0] or NO_VALUE
        parts.append(Slice(value, rows, tuple(sizes[code].tolist()), tuple(shares[code].tolist()), figures))
    unmatched = tuple(shares[~sizes.all(axis=1)].sum(axis=0).tolist())
    return Breakdown(column, names, estimator.subset, parts, unmatched, len(sizes) - len(parts))


def usual_breakdown(estimator: Estimator, sides: Groups) -> str | None:
    """Return the first column that sorts the prompts into a few kinds, and does not describe the replies.

    Without one, it is `model` where both sides have the same LLMs, as two weeks do.
    """
    responses, otherwise = estimator.responses, None
    _, firsts, keys = np.unique(responses.first_requests[sides.rows], return_index=True, return_inverse=True)
    # A column describes the prompts if later replies to a prompt have the value of the first.
    repeats = np.flatnonzero(firsts[keys] != np.arange(len(keys)))
    for column in responses.other_columns:
        read = read_column(responses, column)
        if len(np.unique(read.text_of_row[sides.rows])) > MOST_SPELLINGS or are_instants(read, sides.rows):
            continue
        groups = estimator.groups(column)
        shared = np.count_nonzero(_sizes(groups, sides).all(axis=1))
        is_few = shared > 0 and 1 < len(groups.values) <= min(MOST_PARTS, len(keys) // _FEWEST_ROWS_A_PART)
        same = np.count_nonzero(groups.codes[repeats] == groups.codes[firsts[keys[repeats]]])
        if is_few and same >= _NEARLY_ALL * len(repeats):
            return column
        if is_few and column == "model":
            otherwise = column
    return otherwise


def check_breakdown(column: str, compared: str) -> str:
    if column == compared:
        raise GrayzoneError(f"The two sides differ in {compared}, so look across another column.")
    return column


def _differences(
    within: Estimator,
    sides: Groups,
    together: Sequence[str],
    can_read: bool,
) -> list[SliceFigure]:
    changes, figures = changes_between(within, sides, together), []
    for change, (row_labels, own) in zip(changes, compared_labels(within, together), strict=True):
        span = change.unit.span
        is_wide = change.difference.high - change.difference.low > _WIDEST_INTERVAL * span
        if can_read and ((is_wide and not change.is_clear) or not change.corrected):
            # So few answers would throw an estimate far off, and the predictions are the better lead.
            worth = np.append(own, 0 if change.is_rate else own.mean())[row_labels.labels[sides.rows]]
            first, second = np.bincount(sides.codes, worth) / sides.sizes
            guess = replace(change, difference=Estimate(second - first, -span, span), corrected=False)
            said = f"too few read ({change.signed(second - first)} predicted)"
            figures.append(SliceFigure(said, guess, is_thin=True))
        else:
            figures.append(SliceFigure(change.words(), change, is_thin=False))
    return figures


def _lone_rates(within: Estimator, side: str, together: Sequence[str], can_read: bool) -> list[SliceFigure]:
    """Return each figure in a value that only one side has, and so has no difference."""
    answers, figures = within.row_labels.answers, []
    for measures in compared_measures(answers, together):
        means = within.means(within.groups(None), measures)
        name, unit = (answers.kind.figure, unit_of(answers.kind)) if measures.is_worth else ("rate", PERCENT)
        lines = np.vstack([means.values, means.ends[:, 0], means.each_corrected]).T.tolist()
        for value, low, high, corrected in lines:
            is_thin = can_read and (high - low > _WIDEST_INTERVAL * unit.span or not corrected)
            if not corrected:
                said = f"{name} {unit.coarse.number(value)} predicted"
            else:
                said = (
                    "too few read" if is_thin else f"{name} {unit.coarse.words(Estimate(value, low, high))}"
                )
            figures.append(SliceFigure(f"only {side}: {said}", None, is_thin))
    return figures


def _subset_of(whole: Subset, parts: list[Ints]) -> Subset:
    mask = np.zeros_like(whole.mask)
    for rows in parts:
        mask[rows] = True
    return replace(whole, mask=mask, query="")


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"


def _sizes(groups: Groups, sides: Groups) -> Ints:
    """Count each group's rows on either side, as (n_groups, 2). Both must divide the same rows."""
    return np.bincount(2 * groups.codes + sides.codes, minlength=2 * len(groups.values)).reshape(-1, 2)
