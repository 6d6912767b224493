"""Groups in the order of one figure, with the ranks that each could have."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from grayzone.errors import GrayzoneError
from grayzone.estimating.estimates import Estimator, group_columns
from grayzone.estimating.groups import By, columns_of
from grayzone.estimating.measures import class_rates, rate_of
from grayzone.stats.ranks import ranks_of

# The pairs grow with the square of this.
_MOST_GROUPS = 1000


def ranking(estimator: Estimator, by: By, of: str | Sequence[str] | None) -> pd.DataFrame:
    """Rank groups by the rate of a class, or of several together, within each value of a second column."""
    answers, columns = estimator.row_labels.answers, columns_of(by)
    if not columns:
        raise GrayzoneError("A ranking needs a column whose values are ranked, such as model.")
    if not of:
        names = ", ".join(class_rates(answers).names)
        raise GrayzoneError(f"Say which class's rate to rank by, with of= or --of. The classes are: {names}.")
    groups, measure = estimator.groups(by), rate_of(answers, of)
    if len(groups.values) > _MOST_GROUPS:
        raise GrayzoneError(
            f"{len(groups.values):,} groups are too many to rank. The most is {_MOST_GROUPS:,}."
        )
    frames = []
    for among in dict.fromkeys(each[1:] for each in groups.values):
        own = groups.only([each[1:] == among for each in groups.values])
        means = estimator.means(own, measure)
        (best, worst), values = means.rank_ranges(0), means.values[:, 0]
        figures = {
            "group": own.names,
            "value": values,
            "low": means.ends[0, :, 0],
            "high": means.ends[1, :, 0],
            "rank": ranks_of(values),
            "rank_low": best,
            "rank_high": worst,
            "corrected": means.corrected,
        }
        frames.append(pd.DataFrame(figures | group_columns(own, 1)).iloc[np.argsort(-values, kind="stable")])
    frame = pd.concat(frames, ignore_index=True)
    frame.attrs = {"of": measure.names[0], "remarks": estimator.remarks(groups)}
    return frame
