"""A ranking's conclusion in one sentence, for the command, the window, the report and a notebook alike."""

from collections import Counter
from typing import Any

import pandas as pd

from grayzone.estimating.units import PERCENT, Unit, unit_of
from grayzone.stats.intervals import ROUNDING, Estimate
from grayzone.store.kinds import MEAN, QuestionKind
from grayzone.store.responses import FILE_COLUMN
from grayzone.strings import NO_VALUE

STRENGTH = "chance of beating an average opponent"
_MOST_NAMED = 3
_LONGEST_NAME = 60
_UNMEASURED = "The {} is not measured yet, so there is no ranking."

_Line = dict[Any, Any]


def figure_ranked(of: str, kind: QuestionKind) -> tuple[str, Unit]:
    """Return the words and the unit for a ranking's `attrs["of"]`: the kind's own figure, or else a rate."""
    if kind.values is None or of not in (kind.figure, STRENGTH):
        return f"rate of “{of}”", PERCENT
    return "mean rating" if of == MEAN else of, unit_of(kind)


def conclusion(ranked: pd.DataFrame, figure: str, unit: Unit, noun: str = "group") -> str:
    """Name a highest and a lowest group, as far as the ranges of ranks bear that out.

    `ranked` is in order, the highest first.
    """
    count, measured = len(ranked), ranked[ranked.corrected].to_dict("records")

    def named(line: _Line) -> str:
        return f"{unit.words(_figure(line))} for {_name(line['group'])}"

    def end(contenders: list[_Line]) -> str:
        first, *others = contenders
        rivals = " and ".join(_name(line["group"]) for line in others)
        rivals = f"{len(others):,} others" if len(others) >= _MOST_NAMED else rivals
        tie = "tied with" if _are_counts(contenders) else "too close to tell from"
        return f"{_name(first['group'])} at {unit.words(_figure(first))}" + f", {tie} {rivals}" * bool(others)

    if not measured:
        return _UNMEASURED.format(figure)
    highest, lowest = measured[0], measured[-1]
    if len(measured) == 1:
        rest = f"and is not measured in any other {noun}" if count > 1 else f"the only {noun}"
        return f"The {figure} is {named(highest)}, {rest}."
    span = f"runs from {named(lowest)} to {named(highest)}"
    if len(measured) < count:
        return f"In the {len(measured):,} of {count:,} {noun}s that were measured, the {figure} {span}."
    if highest["value"] - lowest["value"] < ROUNDING and _are_counts(measured):
        return f"The {figure} is {unit.words(_figure(highest))} in all {count:,} {noun}s."
    top = [line for line in measured if line["rank_low"] == 1]
    bottom = [line for line in measured[::-1] if line["rank_high"] == count]
    if len(top) == count:
        return f"No {noun} is shown to be above another in the {figure}, which {span}."
    return f"The {figure} is highest for {end(top)}; it is lowest for {end(bottom)}."


def conclusion_within(ranked: pd.DataFrame, figure: str, column: str) -> str:
    """Say in how many values of the second column one group is clearly the highest, and which most often."""
    rankings = [own for _, own in ranked.groupby("group_2")]
    column, count = "file" if column == FILE_COLUMN else column, len(rankings)
    if not any(each.corrected.any() for each in rankings):
        return _UNMEASURED.format(figure)
    # Leagues that never met each have a first place, and none of those is above the others.
    sound = (x for x in rankings if len(x) > 1 and x.corrected.all() and (x["rank"] == 1).sum() == 1)
    tops = [each.iloc[0] for each in sound]
    leaders = Counter(top.group_1 for top in tops if top.rank_high == 1)
    if not leaders:
        return f"No group clearly has the highest {figure} within any one {column}."
    ((leader, leads),) = leaders.most_common(1)
    others = leaders.total() - leads
    rest = f", and for another group in {others:,}" if others else ""
    where = (
        f"in {leads:,} of the {count:,} values of {column}" if count > 1 else f"in the only {column} ranked"
    )
    return f"The {figure} is clearly highest for {_name(leader)} {where}{rest}."


def _figure(line: _Line) -> Estimate:
    return Estimate(line["value"], line["low"], line["high"])


def _are_counts(lines: list[_Line]) -> bool:
    return not any(_figure(line).has_width for line in lines)


def _name(group: str) -> str:
    half = _LONGEST_NAME // 2
    shortened = group if len(group) <= _LONGEST_NAME else f"{group[:half]}…{group[-half:]}"
    return " ".join(shortened.split()) or NO_VALUE
