"""What the chart shows: figures in some unit, on one scale."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

from grayzone.arrays import Ints
from grayzone.stats.intervals import Estimate
from grayzone.strings import counted

_MOST_STEPS = 5


@dataclass(frozen=True)
class Unit:
    """A kind of figure: the least and most that it can be, and its formats with and without fine digits."""

    title: str
    least: float
    most: float
    fine: str
    coarse: str


RATE = Unit("Rate (95% interval)", 0, 1, ".1%", ".0%")


@dataclass(frozen=True, eq=False)
class Dot:
    """One figure, with the rows behind it. `figure` is None where it is held back."""

    name: str
    rows: Ints
    color: str
    figure: Estimate | None
    is_measured: bool
    ranks: tuple[int, int] | None = None
    remark: str = ""

    def words(self, unit: Unit, *, brief: bool = False) -> str:
        if self.figure is None:
            return "hidden" if self.is_measured else "not measured"
        if not self.is_measured:
            # A decimal would make a guess look like a measurement.
            return f"about {self.figure.estimate:{unit.coarse}}, a guess"
        is_count = self.figure.high - self.figure.low < 1e-9
        return format(self.figure.estimate if is_count else self.figure, unit.coarse if brief else unit.fine)

    @property
    def rank_words(self) -> str:
        return " to ".join(map(str, dict.fromkeys(self.ranks or ())))

    def description(self, unit: Unit) -> str:
        rank = f", rank {self.rank_words}" if self.ranks else ""
        size = counted(len(self.rows), "response")
        return f"{self.name}: {self.words(unit)}{rank}. {size}. {self.remark}".strip()


@dataclass(frozen=True)
class Scale:
    """An axis from a unit's least value to a round one."""

    unit: Unit
    step: float
    steps: int

    @classmethod
    def around(cls, dots: Iterable[Dot], unit: Unit) -> "Scale":
        """Return the shortest axis that holds the dots, so that small figures can be told apart."""
        ends = [
            each.figure.high if each.is_measured else each.figure.estimate for each in dots if each.figure
        ]
        span = max(max(ends, default=unit.most) - unit.least, (unit.most - unit.least) / 20)
        power = 10.0 ** floor(log10(span / _MOST_STEPS))
        step = next(power * each for each in (1, 2, 5, 10) if span / (power * each) < _MOST_STEPS + 1e-9)
        return cls(unit, step, ceil(span / step - 1e-9))

    @property
    def ticks(self) -> list[tuple[float, str]]:
        values = [self.unit.least + at * self.step for at in range(self.steps + 1)]
        return [(value, format(value, self.unit.coarse)) for value in values]

    def share(self, value: float) -> float:
        """Return how far along the axis a value lies, from 0 to 1."""
        return (value - self.unit.least) / (self.step * self.steps)


def telling_parts(names: Sequence[str], longest: int) -> list[str]:
    """Return the names without the first words that all share, if any is longer than `longest`."""
    if len(names) < 2 or max(map(len, names)) <= longest:
        return list(names)
    starts = (names[0][: gap.end()] for gap in re.finditer("[ _/-]", names[0]))
    shared = max(
        (len(start) for start in starts if all(name[:-1].startswith(start) for name in names)), default=0
    )
    return [f"…{name[shared:]}" if shared else name for name in names]
