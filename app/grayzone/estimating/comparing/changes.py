"""Each figure's difference between two sides, and what may be concluded from it."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from grayzone.arrays import Floats
from grayzone.estimating.basis import PROMPTS
from grayzone.estimating.estimates import Estimator
from grayzone.estimating.groups import Groups
from grayzone.estimating.measures import Measures, class_rates, figures_of
from grayzone.estimating.units import PERCENT, Unit, unit_of
from grayzone.labeling.row_labels import RowLabels
from grayzone.stats.intervals import ROUNDING, Estimate
from grayzone.store.answers import Answers
from grayzone.store.kinds import Pair
from grayzone.store.tags import HAS

_MOST_CLASSES_NAMED = 3


@dataclass(frozen=True)
class Change:
    """The second side's figure minus the first's. Unless `corrected`, it spans all that could be.

    `unit` is that of the two figures. `is_rate` tells a class's rate from a mean or a win rate.
    """

    label: str
    difference: Estimate
    corrected: bool
    unit: Unit = PERCENT
    is_rate: bool = True

    @property
    def is_clear(self) -> bool:
        """Whether the figure holds, and its interval leaves out 0."""
        return self.corrected and (self.difference.low > ROUNDING or self.difference.high < -ROUNDING)

    @property
    def has_interval(self) -> bool:
        return self.corrected and self.difference.has_width

    @property
    def interval(self) -> str:
        return f"{self.signed(self.difference.low)} to {self.signed(self.difference.high)}"

    @property
    def reach(self) -> str:
        """The largest difference in either direction that the interval allows."""
        size = self.signed(max(-self.difference.low, self.difference.high))
        return size.removeprefix("+") + self.unit.points

    def signed(self, difference: float) -> str:
        return self.unit.of_differences.number(difference)

    def words(self, *, with_unit: bool = False) -> str:
        size = self.signed(self.difference.estimate) + self.unit.points * with_unit
        if self.has_interval:
            return f"{size} ({self.interval})"
        return size if self.corrected else f"{size} uncorrected"

    def to_json(self) -> dict[str, Any]:
        difference, low, high = astuple(self.difference)
        figures = {"difference": difference, "low": low, "high": high}
        return {"label": self.label, **figures, "corrected": self.corrected}


def compared_measures(answers: Answers, together: Sequence[str]) -> list[Measures]:
    """Return what the lines of a comparison are about. A mean or a win rate leads."""
    return [*([figures_of(answers)] if answers.kind.classes else []), class_rates(answers, together)]


def compared_labels(estimator: Estimator, together: Sequence[str]) -> list[tuple[RowLabels, Floats]]:
    """Return for each line of a comparison the labels that it is about, and their classes' values."""
    labels = estimator.row_labels
    values = np.hstack([each.values for each in compared_measures(labels.answers, together)]).T
    if not estimator.tag_estimator:
        return [(labels, own) for own in values]
    tags = (compress(labels.answers.names, own) for own in values)
    return [(estimator.of_tags(*own).row_labels, np.eye(2)[HAS]) for own in tags]


def changes_between(estimator: Estimator, sides: Groups, together: Sequence[str]) -> list[Change]:
    answers, changes = estimator.row_labels.answers, []
    for measures in compared_measures(answers, together):
        means = estimator.means(sides, measures)
        unit = unit_of(answers.kind) if measures.is_worth else PERCENT
        changes += [
            Change(label, Estimate(*figure), bool(corrected.all()), unit, not measures.is_worth)
            for label, figure, corrected in zip(
                measures.names, means.difference(0, 1).T.tolist(), means.each_corrected.T, strict=True
            )
        ]
    return changes


def difference_frame(estimator: Estimator, sides: Groups, together: Sequence[str]) -> pd.DataFrame:
    """Return each class's rate on the second side minus that on the first, and then any mean's."""
    compared = estimator.among(sides)
    changes = sorted(changes_between(compared, sides, together), key=lambda each: not each.is_rate)
    frame = pd.DataFrame(map(Change.to_json, changes))
    # Only tags can differ in whether they are corrected.
    frame = frame if estimator.tag_estimator else frame.drop(columns="corrected")
    remarks = list(filter(None, [str(estimator.subset), compared.caveat(sides)]))
    frame.attrs = {"corrected": all(each.corrected for each in changes), "remarks": remarks}
    return frame


def conclusion(changes: list[Change], first: str, second: str, estimator: Estimator) -> str:
    """Sum up the changes in one sentence, which claims no more than the intervals bear out."""
    is_whole = all(each.corrected for each in changes)
    if not (changes := [each for each in changes if each.corrected]):
        if estimator.subset.uses_labels:
            return (
                "Nothing can be concluded, since this question’s own labels or predictions chose these rows."
            )
        if estimator.basis.outdated_answers:
            return "Nothing can be concluded until the audit’s answers are read again or confirmed."
        return (
            f"Nothing can be concluded yet: the figures count predicted labels, and no audit has checked "
            f"enough of them for both {first} and {second}."
        )
    over_prompts, rows = estimator.over == PROMPTS, f"{estimator.basis.noun}s"
    scope = "On prompts like these" if over_prompts else f"In these very {rows}"
    if not over_prompts and estimator.basis.sample:
        scope = f"In these {rows}, with any sample standing for its log"
    limit = "" if over_prompts else "; other prompts may give another result"
    scope += "" if is_whole else " and among the tags that are measured"
    if not changes[0].is_rate:
        is_pair = isinstance(estimator.row_labels.answers.kind, Pair)
        figure = "side A’s win rate" if is_pair else "the mean rating"
        return f"{scope}, {_of_figure(changes[0], figure, first, second, limit)}."
    clear = sorted(
        (each for each in changes if each.is_clear), key=lambda each: -abs(each.difference.estimate)
    )
    if clear:
        named = [
            f"{'more' if each.difference.estimate > 0 else 'less'} “{each.label}” ({_size(each)})"
            for each in clear[:_MOST_CLASSES_NAMED]
        ]
        listed = " and ".join(filter(None, [", ".join(named[:-1]), named[-1]]))
        return f"{scope}, {second} has {listed} than {first}{limit}."
    if not any(each.has_interval for each in changes):
        noun = "tag" if estimator.tag_estimator else "class"
        return f"{scope}, {first} and {second} have the same rate of every {noun}{limit}."
    widest = max(changes, key=lambda each: max(-each.difference.low, each.difference.high))
    return (
        f"{scope}, no difference between {first} and {second} is shown: every interval includes 0, "
        f"though one of up to {widest.reach} is not ruled out."
    )


def _of_figure(change: Change, figure: str, first: str, second: str, limit: str) -> str:
    if change.is_clear:
        way = "higher" if change.difference.estimate > 0 else "lower"
        return f"{figure} is {way} for {second} than for {first} ({_size(change)}){limit}"
    if not change.has_interval:
        return f"{figure} is the same for {first} and {second}{limit}"
    return (
        f"no difference in {figure} between {first} and {second} is shown ({_size(change)}), "
        f"though one of up to {change.reach} is not ruled out"
    )


def _size(change: Change) -> str:
    size = change.signed(change.difference.estimate) + change.unit.points
    return f"{size}, {change.interval}" if change.has_interval else size
