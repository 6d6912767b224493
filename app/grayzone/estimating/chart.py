"""Charts of a figure with its intervals, as dots or as lines through time, laid out for the report."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby
from math import ceil, floor, log10
from typing import NamedTuple

from grayzone.estimating.units import Unit
from grayzone.stats.intervals import ROUNDING, Estimate
from grayzone.store.readings.times import read_period

FIGURE_COLOR = "#0072B2"
TOGETHER_COLOR = "#888888"
_LEFT, _RIGHT = 250, 530
_NAME_CHARACTERS, _NAME_LINES = 32, 3
_LINE_HEIGHT, _GAP = 15, 10
# A printer cannot break a picture, so a long chart comes in parts that fit a page.
_PART_HEIGHT = 520
_MOST_STEPS = 5
_TIME_LEFT, _TIME_RIGHT, _TIME_HEIGHT = 48, 776, 130
_ROOM_FOR_A_PERIOD = 105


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
        return self.is_measured and self.figure.has_width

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


@dataclass(frozen=True)
class LineChart(Chart):
    """Dots that are named by their periods. Each heading has a picture of its own, on the same axes."""

    @cached_property
    def spans(self) -> dict[str, tuple[float, float]]:
        """Each period's left and right edge, in order of time. A period without rows leaves a gap."""
        times = {
            name: own for name in sorted({dot.name for dot in self.dots}) if (own := read_period(name, ""))
        }
        first, last = min(times.values())[0], max(times.values())[1]

        def x(time: datetime) -> float:
            return round(_TIME_LEFT + (time - first) / (last - first) * (_TIME_RIGHT - _TIME_LEFT), 2)

        return {name: (x(start), x(end)) for name, (start, end) in times.items()}

    def middle(self, period: str) -> float:
        return round(sum(self.spans[period]) / 2, 2)

    def y(self, value: float) -> float:
        first, *_, last = self.ticks
        return round((last - value) / (last - first) * _TIME_HEIGHT, 1)

    @property
    def named(self) -> list[str]:
        """The periods whose names fit on the axis. The last is always one."""
        named: list[str] = []
        for period in reversed(self.spans):
            if not named or self.middle(named[-1]) - self.middle(period) >= _ROOM_FOR_A_PERIOD:
                named.append(period)
        return named

    @property
    def pictures(self) -> list[tuple[str, list[Dot], list[list[Dot]]]]:
        """Each heading with its dots, and the unbroken runs of measured ones that a line joins."""
        lines = [(heading, list(own)) for heading, own in groupby(self.dots, lambda dot: dot.heading)]
        return [
            (
                heading,
                own,
                [list(run) for measured, run in groupby(own, lambda dot: dot.is_measured) if measured],
            )
            for heading, own in lines
        ]

    @property
    def key(self) -> str:
        band = "The band shows 95% intervals." * any(dot.has_interval for dot in self.dots)
        gray = "A gray period is not audited, and its hollow dot is a guess." * (
            not all(dot.is_measured for dot in self.dots)
        )
        return " ".join(filter(None, [band, gray, self.note]))


def _wrapped(name: str) -> list[str]:
    """Break a name into lines. A very long one loses its middle, since names often differ at the end."""
    is_wide = any(unicodedata.east_asian_width(each) in "WF" for each in name)
    most = _NAME_CHARACTERS // (1 + is_wide)
    # Names of files and models have other marks in place of spaces.
    lines = re.findall(rf".{{1,{most}}}$|.{{1,{most - 1}}}[ _/-]|.{{{most}}}", " ".join(name.split())) or [""]
    return lines if len(lines) <= _NAME_LINES else [lines[0], f"{lines[1]}…", lines[-1]]
