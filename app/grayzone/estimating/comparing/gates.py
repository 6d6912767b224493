"""Bounds on a difference, by which a CI job passes or fails."""

from dataclasses import dataclass

from grayzone.errors import GrayzoneError
from grayzone.estimating.comparing.changes import Change
from grayzone.stats.intervals import ROUNDING


@dataclass(frozen=True)
class Gate:
    """A bound on a difference, which fails when the whole interval lies above it, or else below."""

    change: Change
    bound: float
    above: bool

    def __post_init__(self) -> None:
        unit = self.change.unit
        if not -unit.span <= self.bound <= unit.span:
            allowed = (
                "a fraction from -1 to 1, such as 0.02 for two points"
                if unit.points
                else f"in steps of the scale, from -{unit.span:g} to {unit.span:g}"
            )
            raise GrayzoneError(f"A bound is {allowed}, but got {self.bound:g}.")

    @property
    def failed(self) -> bool:
        return min(self._excess) > ROUNDING

    @property
    def is_open(self) -> bool:
        """Whether the interval has room on both sides of the bound."""
        return not self.failed and max(self._excess) > ROUNDING

    @property
    def is_undecided(self) -> bool:
        """Whether the bound is open for want of an audit, without which nearly anything would pass."""
        return self.is_open and not self.change.corrected

    def __str__(self) -> str:
        figure = f"“{self.change.label}” differs by {self.change.words(with_unit=True)}"
        beyond = f"{'above' if self.above else 'below'} {self.change.signed(self.bound)}"
        if self.failed:
            return f"Failed: {figure}, wholly {beyond}."
        if self.is_undecided:
            return f"Undecided: {figure}, and could be {beyond}."
        if self.is_open:
            return f"Passed: {figure}, though a difference {beyond} is not ruled out."
        return f"Passed: {figure}, which is not {beyond}."

    @property
    def _excess(self) -> list[float]:
        ends = self.change.difference.low, self.change.difference.high
        return [end - self.bound if self.above else self.bound - end for end in ends]
