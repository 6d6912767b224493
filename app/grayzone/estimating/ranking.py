"""Groups in the order of one figure, with the ranks that each could have."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from grayzone.arrays import Bools, Floats, Ints
from grayzone.errors import GrayzoneError
from grayzone.estimating.estimates import Estimator, group_columns
from grayzone.estimating.groups import By, Groups, columns_of, usual_grouping
from grayzone.estimating.leaderboard import Leaderboard
from grayzone.estimating.matchups import Matchups, pair_facts
from grayzone.estimating.measures import class_rates, figures_of, rate_of
from grayzone.stats.ranks import ranks_of
from grayzone.store.kinds import Pair
from grayzone.store.responses import FILE_COLUMN
from grayzone.strings import NO_VALUE

STRENGTH = "chance of beating an average opponent"
# The pairs grow with the square of this.
_MOST_GROUPS = 1000
_MOST_NAMED = 3
_LONGEST_NAME = 60


def ranking(estimator: Estimator, by: By, of: str | Sequence[str] | None) -> pd.DataFrame:
    """Rank groups by the question's figure or the rate `of` classes, within each value of a second column.

    A pair question ranks its models, so that any column of `by` is the second.
    """
    answers, columns = estimator.row_labels.answers, columns_of(by)
    if isinstance(answers.kind, Pair) and of is None:
        return _leaderboards(estimator, columns)
    columns = columns or columns_of(usual_grouping(estimator.responses))
    if not columns:
        raise GrayzoneError("A ranking needs a column whose values are ranked, such as model.")
    if len(columns) > 2:
        raise GrayzoneError("A ranking takes the column to rank, and at most one more to rank within.")
    named = [of] if isinstance(of, str | int) else list(of or ())
    if not named and not answers.kind.classes:
        names = ", ".join(class_rates(answers).names)
        one, many = ("tag", "tags") if estimator.tag_estimator else ("class", "classes")
        raise GrayzoneError(f"Say which {one}'s rate to rank by, with of= or --of. The {many} are: {names}.")
    groups, measure = estimator.groups(columns), rate_of(answers, named) if named else figures_of(answers)
    _check_count(len(groups.values))
    frames = []
    for among in sorted({each[1:] for each in groups.values}):
        own = groups.only([each[1:] == among for each in groups.values])
        means = estimator.means(own, measure)
        frames.append(
            _ranked(own, means.values[:, 0], means.ends[..., 0], means.rank_ranges(0), means.corrected)
        )
    frame, figure = pd.concat(frames, ignore_index=True), f"{'rate of ' * bool(named)}{measure.names[0]}"
    conclusion = (
        _conclusion(frame, figure) if len(columns) == 1 else _conclusion_within(frames, figure, columns[1])
    )
    # What other tags lack is nothing to this ranking.
    ranked = estimator.parts.get(measure.names[0], estimator)
    frame.attrs = {"of": measure.names[0], "conclusion": conclusion, "remarks": ranked.remarks(groups)}
    return frame


def _leaderboards(estimator: Estimator, columns: list[str]) -> pd.DataFrame:
    """Rank each league of models by itself. A `league` column numbers them, if there are several."""
    if len(columns) > 1:
        raise GrayzoneError("A ranking of pairs ranks their models, within the values of at most one column.")
    matchups, within, frames = Matchups.of(estimator), estimator.groups(columns), []
    _check_count(len(matchups.models))
    strata = within.strata(len(estimator.responses))[matchups.rows]
    for at in np.unique(strata):
        for number, league in enumerate(matchups.only(strata == at).leagues(), 1):
            board, models = Leaderboard.of(estimator, league), league.by_model()
            models = replace(models, values=[(*each, *within.values[at]) for each in models.values])
            ranked = _ranked(models, board.values, board.ends, board.rank_ranges(), board.corrected)
            frames.append(ranked.assign(league=number))
    frame = pd.concat(frames, ignore_index=True)
    conclusion = (
        _conclusion_within(frames, STRENGTH, columns[0])
        if columns
        else _conclusion(frames[0], STRENGTH, "model")
    )
    if (leagues := frame.league.max()) == 1:
        frame = frame.drop(columns="league")
    elif not columns:
        conclusion = (
            f"The models form {leagues:,} leagues that never met, so each is ranked by itself. "
            f"In the largest, {conclusion[0].lower()}{conclusion[1:]}"
        )
    frame.attrs = {
        "of": STRENGTH,
        "conclusion": conclusion,
        **pair_facts(estimator, matchups, matchups.by_model()),
    }
    return frame


def _ranked(
    groups: Groups, values: Floats, ends: Floats, ranks: tuple[Ints, Ints], corrected: Bools
) -> pd.DataFrame:
    figures = {
        "group": groups.names,
        "value": values,
        "low": ends[0],
        "high": ends[1],
        "rank": ranks_of(values),
        "rank_low": ranks[0],
        "rank_high": ranks[1],
        "corrected": corrected,
    }
    return pd.DataFrame(figures | group_columns(groups, 1)).iloc[np.argsort(-values, kind="stable")]


def _check_count(count: int) -> None:
    if count > _MOST_GROUPS:
        raise GrayzoneError(
            f"{count:,} groups are too many to rank. The most is {_MOST_GROUPS:,}, "
            "so choose another column or a subset."
        )


def _conclusion(ranked: pd.DataFrame, figure: str, noun: str = "group") -> str:
    """Say in one sentence who is highest and lowest, as far as the ranges of ranks bear that out."""
    count, measured = len(ranked), int(ranked.corrected.sum())
    if not measured:
        return f"The {figure} is not measured yet, so there is no ranking."
    if measured < count:
        return (
            f"The {figure} is measured for only {measured:,} of the {count:,} {noun}s, so some have no rank."
        )
    if count == 1:
        return f"There is only {_either(ranked.group)}, so there is nothing to rank."
    top, bottom = ranked.group[ranked.rank_low == 1], ranked.group[ranked.rank_high == count]
    if len(top) == len(bottom) == count:
        return f"No {noun}’s {figure} is clearly above another’s."
    if count == 2:
        return f"The {figure} is higher for {_either(top)} than for {_either(bottom)}."
    ends = [(end, names) for end, names in (("highest", top), ("lowest", bottom)) if len(names) < count]
    said = ", and ".join(f"{end} for {_either(names, noun)}" for end, names in ends)
    return f"The {figure} is {said}."


def _conclusion_within(rankings: list[pd.DataFrame], figure: str, column: str) -> str:
    """Say in how many values of the second column one group is clearly the highest, and which most often."""
    column, count = "file" if column == FILE_COLUMN else column, len(rankings)
    if not any(each.corrected.any() for each in rankings):
        return f"The {figure} is not measured yet, so there is no ranking."
    tops = [each.iloc[0] for each in rankings if len(each) > 1 and each.corrected.all()]
    leaders = Counter(top.group_1 for top in tops if top.rank_high == 1)
    if not leaders:
        return f"No group clearly has the highest {figure} within any one {column}."
    ((leader, leads),) = leaders.most_common(1)
    others = leaders.total() - leads
    rest = f", and for another group in {others:,}" if others else ""
    where = f"in {leads:,} of the {count:,} values of {column}"
    return f"The {figure} is clearly highest for {_either([leader])} {where}{rest}."


def _either(groups: Iterable[str], noun: str = "group") -> str:
    """Name the groups of which any could hold a place."""
    *others, last = names = [_shortened(name) or NO_VALUE for name in groups]
    if len(names) > _MOST_NAMED:
        return f"one of {len(names):,} {noun}s"
    return f"one of {', '.join(others)} and {last}" if others else last


def _shortened(name: str) -> str:
    half = _LONGEST_NAME // 2
    return " ".join((name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[-half:]}").split())
