"""What the chart shows: figures in some unit, on one axis."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

from grayzone.arrays import Ints
from grayzone.estimating.units import Unit
from grayzone.stats.intervals import Estimate
from grayzone.strings import counted

_MOST_STEPS = 5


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
    noun: str = "response"
    are_examples: bool = False
    """Whether the rows have a tag, and are in the order in which they are best read."""

    def words(self, unit: Unit, *, brief: bool = False) -> str:
        if self.figure is None:
            return "hidden" if self.is_measured else "not measured"
        if not self.is_measured:
            return unit.guess(self.figure.estimate)
        return (unit.coarse if brief else unit).words(self.figure)

    @property
    def rank_words(self) -> str:
        return " to ".join(map(str, dict.fromkeys(self.ranks or ())))

    def description(self, unit: Unit) -> str:
        rank = f", rank {self.rank_words}" if self.ranks else ""
        size = counted(len(self.rows), self.noun)
        return f"{self.name}: {self.words(unit)}{rank}. {size}. {self.remark}".strip()


@dataclass(frozen=True)
class Axis:
    """A chart's axis, with round steps."""

    unit: Unit
    step: float
    span: float
    start: float

    @classmethod
    def around(cls, dots: Iterable[Dot], unit: Unit) -> "Axis":
        """Return the shortest axis that holds the dots, so that small figures can be told apart."""
        ends = _ends(dots)
        least = unit.least or 0
        span = max(
            max(ends, default=least + unit.span) - least, unit.span / 20 if unit.most is None else unit.span
        )
        step = _round_step(span)
        return cls(unit, step, span if unit.most is not None else step * ceil(span / step - 1e-9), least)

    @classmethod
    def close_to(cls, dots: Iterable[Dot], unit: Unit) -> "Axis":
        """Return an axis that starts just under the dots, since a line is read by its rise and fall."""
        if not (ends := _ends(dots)):
            return cls.around([], unit)
        least, low, high = unit.least or 0, min(ends), max(ends)
        step = _round_step(max(high - low, unit.span / 10))
        last = max(ceil((high - least) / step - 1e-9), 2)
        first = min(floor((low - least) / step + 1e-9), last - 2)
        return cls(unit, step, min(last * step, unit.span) - first * step, least + first * step)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        values = [self.start + at * self.step for at in range(floor(self.span / self.step + 1e-9) + 1)]
        return [(value, self.unit.tick(value)) for value in values]

    def share(self, value: float) -> float:
        """Return how far along the axis a value lies, from 0 to 1."""
        return (value - self.start) / self.span


def _ends(dots: Iterable[Dot]) -> list[float]:
    figures = ((dot.figure, dot.is_measured) for dot in dots if dot.figure)
    return [end for x, is_measured in figures for end in ((x.low, x.high) if is_measured else (x.estimate,))]


def _round_step(span: float) -> float:
    power = 10.0 ** floor(log10(span / _MOST_STEPS))
    return next(power * each for each in (1, 2, 5, 10) if span / (power * each) < _MOST_STEPS + 1e-9)


def telling_parts(names: Sequence[str], longest: int) -> list[str]:
    """Return the names without the first words that all share, if any is longer than `longest`."""
    if len(names) < 2 or max(map(len, names)) <= longest:
        return list(names)
    starts = (names[0][: gap.end()] for gap in re.finditer("[ _/-]", names[0]))
    shared = max(
        (len(start) for start in starts if all(name[:-1].startswith(start) for name in names)), default=0
    )
    return [f"…{name[shared:]}" if shared else name for name in names]
