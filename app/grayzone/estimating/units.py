"""How figures, their differences and their margins are written."""

from math import ceil, floor
from typing import NamedTuple

from grayzone.stats.intervals import Estimate
from grayzone.store.kinds import MEAN, Pair, QuestionKind

_WIDEST_WITH_HUNDREDTHS = 20


class Unit(NamedTuple):
    """How a figure is written, and the `least` and `most` that its axis must take in."""

    factor: float = 1
    suffix: str = ""
    decimals: int = 2
    is_signed: bool = False
    least: float | None = None
    most: float | None = None

    @property
    def span(self) -> float:
        """How far two figures can be apart."""
        return 1 if self.least is None or self.most is None else self.most - self.least

    @property
    def points(self) -> str:
        """What follows a difference or a margin. A mean's has no such word."""
        return " points" * (self.factor != 1)

    @property
    def coarse(self) -> "Unit":
        return self._replace(decimals=self.decimals - 1)

    @property
    def of_differences(self) -> "Unit":
        return self._replace(suffix="", is_signed=True, least=0, most=0)

    def number(self, value: float) -> str:
        return self._written(value, f".{self.decimals}f")

    def tick(self, value: float) -> str:
        return self._written(value, "g")

    def words(self, figure: Estimate) -> str:
        """Return a figure with its interval, unless it is a count."""
        ends = f" ({self.number(figure.low)} to {self.number(figure.high)})"
        return self.number(figure.estimate) + ends * figure.has_width

    def guess(self, value: float) -> str:
        """Return a figure that is not measured. Its last decimal would make it look as if it were."""
        return f"about {self.coarse.number(value)}, a guess"

    def margin(self, margin: float, *, bare: bool = False) -> str:
        """Return a margin, rounded up so that one which is not yet at its goal does not look so."""
        ticks = 10**self.decimals
        return f"±{ceil(round(margin * self.factor * ticks, 6)) / ticks:g}{'' if bare else self.points}"

    def _written(self, value: float, spec: str) -> str:
        size = f"{abs(round(value * self.factor, 9)):{spec}}"
        sign = "" if not float(size) else "−" if value < 0 else "+" * self.is_signed
        return f"{sign}{size}{self.suffix}"


PERCENT = Unit(100, "%", 1, least=0)
POINTS = PERCENT.of_differences


def win_rate_cell(figure: Estimate, is_measured: bool) -> str:
    """Return a win rate for a cell with no room for its interval. A vague one would mislead there."""
    is_vague = figure.high - figure.low > 0.5 and figure.low <= 0.5 <= figure.high
    return f"{100 * figure.estimate:.0f}" if is_measured and not is_vague else "?"


def unit_of(kind: QuestionKind) -> Unit:
    """Return the unit of a kind's own figure."""
    if kind.figure == MEAN and (values := kind.values) is not None:
        low, high = floor(values.min()), ceil(values.max())
        return Unit(decimals=2 if high - low <= _WIDEST_WITH_HUNDREDTHS else 1, least=low, most=high)
    return PERCENT._replace(most=1) if isinstance(kind, Pair) else PERCENT
