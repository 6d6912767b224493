"""Groups in the order of one figure, with the ranks that each could have."""

from collections.abc import Sequence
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
from grayzone.estimating.ranking_words import STRENGTH, conclusion, conclusion_within, figure_ranked
from grayzone.estimating.units import PERCENT
from grayzone.stats.ranks import ranks_of
from grayzone.store.kinds import Pair

# The pairs grow with the square of this.
_MOST_GROUPS = 1000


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
    frame, (figure, unit) = (
        pd.concat(frames, ignore_index=True),
        figure_ranked(measure.names[0], answers.kind),
    )
    said = conclusion_within(frame, figure, columns[1]) if columns[1:] else conclusion(frame, figure, unit)
    # What other tags lack is nothing to this ranking.
    ranked = estimator.parts.get(measure.names[0], estimator)
    frame.attrs = {"of": measure.names[0], "conclusion": said, "remarks": ranked.remarks(groups)}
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
    said = (
        conclusion_within(frame, STRENGTH, columns[0])
        if columns
        else conclusion(frames[0], STRENGTH, PERCENT, "model")
    )
    if (leagues := frame.league.max()) == 1:
        frame = frame.drop(columns="league")
    elif not columns:
        said = (
            f"The models form {leagues:,} leagues that never met, so each is ranked by itself. "
            f"In the largest, {said[0].lower()}{said[1:]}"
        )
    frame.attrs = {
        "of": STRENGTH,
        "conclusion": said,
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
