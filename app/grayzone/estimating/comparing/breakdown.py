"""Where two sides differ: within each value of another column, and on the map."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from grayzone.arrays import Ints
from grayzone.errors import GrayzoneError
from grayzone.estimating.comparing.changes import Change, changes_between
from grayzone.estimating.comparing.choices import MOST_SPELLINGS
from grayzone.estimating.estimates import Estimator
from grayzone.estimating.groups import Groups
from grayzone.maps.maps import Map
from grayzone.stats.prompts import difference_margin
from grayzone.stats.totals import sum_by_group
from grayzone.store.columns import read_column
from grayzone.store.responses import Responses
from grayzone.strings import counted

MOST_PARTS = 40
_NEARLY_ALL = 0.98
_FEWEST_ROWS_A_PART = 8


@dataclass(frozen=True)
class Slice:
    """The rows with one value of the other column. `sizes` are the two sides'."""

    value: str
    sizes: tuple[int, int]
    changes: list[Change]


@dataclass(frozen=True)
class Breakdown:
    """The difference between two sides within each value of another column.

    `one_sided` values occur on one side only, and `left_out` ones were too small to be listed.
    """

    column: str
    parts: list[Slice]
    one_sided: int
    left_out: int
    is_audited: bool

    def ranked(self, kind: int) -> list[Slice]:
        """The largest difference first, in the class with that index."""
        return sorted(self.parts, key=lambda part: -abs(part.changes[kind].difference.estimate))

    def __str__(self) -> str:
        said = []
        changes = [change for part in self.parts for change in part.changes]
        if len(self.parts) > 1 and any(change.has_interval for change in changes):
            said.append(
                "Many comparisons yield chance findings: where nothing differs, up to one interval in twenty "
                "still leaves out 0. Take these as leads."
            )
        elif any(change.is_clear for change in changes):
            said.append("These are counts. Where responses are few, other prompts may well give others.")
        if self.is_audited:
            said.append("Each value has only its share of the audit. To narrow one, audit it as a subset.")
        if self.one_sided:
            said.append(f"Left out: {counted(self.one_sided, 'value')} that only one side has.")
        if self.left_out:
            said.append(
                f"Only the {MOST_PARTS} most common values are listed, and {self.left_out:,} are not."
            )
        return " ".join(said)


@dataclass(frozen=True, eq=False)
class Lean:
    """A region of the behavior map that one side fills more. `shares` are of each side's own rows."""

    number: int
    name: str
    shares: tuple[float, float]
    rows: Ints

    @property
    def fuller(self) -> int:
        return int(self.shares[1] > self.shares[0])

    def title(self, *, with_text: bool = True) -> str:
        return (with_text and self.name) or f"Region {self.number}"


def break_down(estimator: Estimator, sides: Groups, column: str, together: Sequence[str]) -> Breakdown:
    """Compare the sides within each value of a column. `estimator` is for the rows of `sides`."""
    groups = estimator.groups(column)
    sizes = _sizes(groups, sides)
    shared = np.flatnonzero(sizes.all(axis=1))
    parts = []
    for code in shared[np.argsort(-sizes[shared].sum(axis=1), kind="stable")[:MOST_PARTS]].tolist():
        own, mask = groups.codes == code, np.zeros_like(estimator.subset.mask)
        mask[sides.rows[own]] = True
        within = Groups(sides.rows[own], sides.codes[own], sides.values)
        changes = changes_between(estimator.within(mask), within, together)
        parts.append(Slice(groups.values[code][0] or "(empty)", tuple(sizes[code].tolist()), changes))
    return Breakdown(
        column, parts, len(sizes) - len(shared), len(shared) - len(parts), estimator.basis.is_audited
    )


def usual_breakdown(estimator: Estimator, sides: Groups) -> str | None:
    """The first column that sorts the prompts into a few kinds. One that describes the replies would not."""
    responses = estimator.responses
    _, firsts, keys = np.unique(responses.first_requests[sides.rows], return_index=True, return_inverse=True)
    # A column describes the prompts if later replies to a prompt have the value of the first.
    repeats = np.flatnonzero(firsts[keys] != np.arange(len(keys)))
    for column in responses.other_columns:
        if len(np.unique(read_column(responses, column).text_of_row[sides.rows])) > MOST_SPELLINGS:
            continue
        groups = estimator.groups(column)
        shared = np.count_nonzero(_sizes(groups, sides).all(axis=1))
        is_few = shared > 1 and len(groups.values) <= min(MOST_PARTS, len(keys) // _FEWEST_ROWS_A_PART)
        same = np.count_nonzero(groups.codes[repeats] == groups.codes[firsts[keys[repeats]]])
        if is_few and same >= _NEARLY_ALL * len(repeats):
            return column
    return None


def check_breakdown(column: str, compared: str) -> str:
    if column == compared:
        raise GrayzoneError(f"The two sides differ in {compared}, so look across another column.")
    return column


def leaning_regions(shown: Map, responses: Responses, sides: Groups) -> list[Lean]:
    """The regions whose shares differ by more than other prompts would explain, the largest gap first."""
    region_of_row = shown.region_of_point[responses.point_of_row[sides.rows]]
    if region_of_row.max() < 0:
        return []
    inside = (region_of_row[:, None] == np.arange(region_of_row.max() + 1)).astype(float)
    shares = sum_by_group(inside, sides.codes) / sides.sizes[:, None]
    gaps = np.abs(shares[1] - shares[0])
    margins = difference_margin(inside, shares, sides.codes, responses.first_requests[sides.rows])
    return [
        Lean(at + 1, shown.regions[at].name, tuple(shares[:, at].tolist()), sides.rows[region_of_row == at])
        for at in np.argsort(-gaps, kind="stable").tolist()
        if gaps[at] > margins[at]
    ]


def _sizes(groups: Groups, sides: Groups) -> Ints:
    """Count each group's rows on either side, as (n_groups, 2). Both must divide the same rows."""
    return np.bincount(2 * groups.codes + sides.codes, minlength=2 * len(groups.values)).reshape(-1, 2)
