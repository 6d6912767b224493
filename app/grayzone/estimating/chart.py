"""A chart of dots and intervals for any figure, laid out for the report's SVG."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor, log10
from typing import NamedTuple

from grayzone.estimating.units import ROUNDING, Unit
from grayzone.stats.intervals import Estimate

_LEFT, _RIGHT = 250, 530
_NAME_CHARACTERS, _NAME_LINES = 32, 3
_LINE_HEIGHT, _GAP = 15, 10
# A printer cannot break a picture, so a long chart comes in parts that fit a page.
_PART_HEIGHT = 520
_MOST_STEPS = 5


class Dot(NamedTuple):
    """One line of a chart. `ranks` are its best and its worst, among the dots under the same `heading`."""

    name: str
    figure: Estimate
    is_measured: bool
    color: str
    ranks: tuple[int, int] | None = None
    heading: str = ""

    @property
    def has_interval(self) -> bool:
        return self.is_measured and self.figure.high - self.figure.low > ROUNDING

    @property
    def rank(self) -> str:
        return " to ".join(map(str, dict.fromkeys(self.ranks))) if self.ranks and self.is_measured else ""

    def words(self, unit: Unit) -> str:
        return (
            unit.words(self.figure)
            if self.is_measured
            else f"{unit.number(self.figure.estimate)} uncorrected"
        )


class Part(NamedTuple):
    """One picture. Each of its `lines` has a dot, the lines of its name, and its distance from the top."""

    heading: str
    lines: list[tuple[Dot, list[str], float]]
    height: float


@dataclass(frozen=True)
class Chart:
    """Dots in the order given, on one axis. `title` names the figure, and `note` follows the key."""

    title: str
    unit: Unit
    dots: Sequence[Dot]
    note: str = ""

    @cached_property
    def ticks(self) -> list[float]:
        """Round values that take in every dot and interval."""
        values = [end for end in (self.unit.least, self.unit.most) if end is not None]
        for dot in self.dots:
            values += [dot.figure.low, dot.figure.high] if dot.has_interval else [dot.figure.estimate]
        low, high = min(values), max(values)
        rough = (high - low if high - low > ROUNDING else 1 / self.unit.factor) / _MOST_STEPS
        power = 10.0 ** floor(log10(rough))
        step = next(each * power for each in (1, 2, 5, 10) if each * power >= rough - ROUNDING)
        first = floor(low / step + ROUNDING)
        return [at * step for at in range(first, max(ceil(high / step - ROUNDING), first + 1) + 1)]

    def x(self, value: float) -> float:
        first, *_, last = self.ticks
        return round(_LEFT + (value - first) / (last - first) * (_RIGHT - _LEFT), 1)

    @property
    def parts(self) -> list[Part]:
        parts: list[Part] = []
        for dot in self.dots:
            if not parts or parts[-1].heading != dot.heading or parts[-1].height > _PART_HEIGHT:
                parts.append(Part(dot.heading, [], 0))
            name, (heading, lines, top) = _wrapped(dot.name), parts[-1]
            height = len(name) * _LINE_HEIGHT + _GAP
            parts[-1] = Part(heading, [*lines, (dot, name, top + height / 2)], top + height)
        return parts

    @property
    def key(self) -> str:
        said = ["Lines are 95% intervals."] if any(dot.has_interval for dot in self.dots) else []
        if any(dot.rank and dot.has_interval for dot in self.dots):
            said.append("Rank 1 is the highest. The ranges of ranks hold together, 95 times in 100.")
        if not all(dot.is_measured for dot in self.dots):
            said.append("A hollow dot is not measured.")
        return " ".join([*said, self.note]).strip()


def _wrapped(name: str) -> list[str]:
    """Break a name into lines. A very long one loses its middle, since names often differ at the end."""
    is_wide = any(unicodedata.east_asian_width(each) in "WF" for each in name)
    most = _NAME_CHARACTERS // (1 + is_wide)
    # Names of files and models have other marks in place of spaces.
    lines = re.findall(rf".{{1,{most}}}$|.{{1,{most - 1}}}[ _/-]|.{{{most}}}", " ".join(name.split())) or [""]
    return lines if len(lines) <= _NAME_LINES else [lines[0], f"{lines[1]}…", lines[-1]]
