"""Each class's difference between two sides, and what may be concluded from it."""

from collections.abc import Sequence
from dataclasses import dataclass

from grayzone.estimating.basis import PROMPTS
from grayzone.estimating.estimates import Estimator
from grayzone.estimating.groups import Groups
from grayzone.stats.intervals import Estimate

# Less than this is the rounding of sums, and no difference.
ROUNDING = 1e-9
_MOST_CLASSES_NAMED = 3


def points(fraction: float) -> str:
    """Return a difference in percentage points, with its sign."""
    return f"{round(100 * fraction, 1) or 0.0:+.1f}".replace("+0.0", "0.0").replace("-", "−")


@dataclass(frozen=True)
class Change:
    """The second side's rate of a class minus the first's. Unless `corrected`, it spans all that could be."""

    label: str
    difference: Estimate
    corrected: bool

    @property
    def is_clear(self) -> bool:
        """Whether the figure holds, and its interval leaves out 0."""
        return self.corrected and (self.difference.low > ROUNDING or self.difference.high < -ROUNDING)

    @property
    def has_interval(self) -> bool:
        return self.corrected and self.difference.high - self.difference.low > ROUNDING

    @property
    def interval(self) -> str:
        return f"{points(self.difference.low)} to {points(self.difference.high)}"

    def words(self, unit: str = "") -> str:
        size = points(self.difference.estimate) + unit
        if self.has_interval:
            return f"{size} ({self.interval})"
        return size if self.corrected else f"{size} uncorrected"


def changes_between(estimator: Estimator, sides: Groups, together: Sequence[str]) -> list[Change]:
    frame = estimator.difference(sides, together)
    figures = frame[["difference", "low", "high"]].to_numpy().tolist()
    return [
        Change(label, Estimate(*figure), frame.attrs["corrected"])
        for label, figure in zip(frame.label, figures, strict=True)
    ]


def conclusion(changes: list[Change], first: str, second: str, estimator: Estimator) -> str:
    """Sum up the changes in one sentence, which claims no more than the intervals bear out."""
    if not changes[0].corrected:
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
    over_prompts = estimator.over == PROMPTS
    scope = "On prompts like these" if over_prompts else "In these very responses"
    limit = "" if over_prompts else "; other prompts may give another result"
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
        return f"{scope}, {first} and {second} have the same rate of every class{limit}."
    reach = max(max(-each.difference.low, each.difference.high) for each in changes)
    return (
        f"{scope}, no difference between {first} and {second} is shown: every interval includes 0, "
        f"though one of up to {100 * reach:.1f} points is not ruled out."
    )


def _size(change: Change) -> str:
    size = f"{points(change.difference.estimate)} points"
    return f"{size}, {change.interval}" if change.has_interval else size
