"""Models' Bradley–Terry strengths, corrected by the audits.

The strengths depend on the answers only through each model's wins, which are means like any other. Their
margins carry over by the delta method.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import expit

from grayzone.arrays import Bools, Floats, Ints
from grayzone.estimating.basis import PROMPTS
from grayzone.estimating.estimates import Estimator
from grayzone.estimating.matchups import Matchups
from grayzone.stats.bradley_terry import fit_strengths, laplacian
from grayzone.stats.intervals import Margins, Z
from grayzone.stats.ranks import rank_ranges
from grayzone.stats.totals import error_moments
from grayzone.store.kinds import Pair

# Log odds past which nothing is known.
_ANYTHING = 1e3
# The least variance that a game is taken to have, since a sample may hold no upset by luck.
_LEAST_VARIANCE = 0.02


class Leaderboard(NamedTuple):
    """The models of one league. `gaps` (n, n) is what unknown rows could add to each strength."""

    strengths: Floats
    covariance: Floats
    gaps: Floats
    corrected: Bools

    @classmethod
    def of(cls, estimator: Estimator, league: Matchups) -> "Leaderboard":
        groups = league.by_model()
        means, sizes = estimator.means(groups), groups.sizes
        strengths, slopes = fit_strengths(
            league.between(np.ones(len(league.rows))), means.values[:, 0] * sizes
        )
        noise, gaps = means.audit_margins.noise.mean(axis=0)[:, 0], means.audit_margins.gaps.max(axis=0)[:, 0]
        doubt = error_moments(estimator.guesses[league.rows], Pair().values[:, None], 2)[0][:, 0]
        # Each model's margin is the estimator's. Two models err together as far as they were drawn together.
        drawn = (estimator.weights.variance * estimator.known)[league.rows]
        shape = laplacian(league.between(drawn * (doubt + _LEAST_VARIANCE)))
        scales = noise * sizes / Z / np.sqrt(np.diag(shape)).clip(1e-12)
        covariance = shape * np.outer(scales, scales)
        if estimator.over == PROMPTS:
            prompts = estimator.responses.first_requests[league.rows]
            covariance += _from_other_prompts(estimator, league, strengths, doubt, prompts)
        elif means.prompts:
            undrawn = np.max(means.prompts.undrawn)
            covariance += undrawn * _from_other_prompts(estimator, league, strengths, doubt, league.rows)
        # The delta method is too hopeful where the wins could be far off, and one such model moves all.
        is_open = ~means.corrected | (gaps > 0.25)
        leeway = slopes * gaps * sizes + _ANYTHING * np.diag(is_open)
        return cls(strengths, slopes @ covariance @ slopes, leeway, means.corrected & means.corrected.all())

    @property
    def values(self) -> Floats:
        """Each model's chance of beating an opponent of average strength."""
        return np.asarray(expit(self.strengths))

    @property
    def ends(self) -> Floats:
        margins = Z * np.sqrt(np.diag(self.covariance).clip(0)) + np.abs(self.gaps).sum(axis=1)
        return np.asarray(expit([self.strengths - margins, self.strengths + margins]))

    def rank_ranges(self) -> tuple[Ints, Ints]:
        own = np.diag(self.covariance)
        noise = Z * np.sqrt((own[:, None] + own - 2 * self.covariance).clip(0))
        gaps = np.array([np.abs(each - self.gaps).sum(axis=1) for each in self.gaps])
        return rank_ranges(self.strengths, self.covariance, Margins(noise, gaps))


def _from_other_prompts(
    estimator: Estimator, league: Matchups, strengths: Floats, doubt: Floats, draws: Ints
) -> Floats:
    """Return the covariance of the models' wins if the prompts, or a sample's rows, were drawn anew."""
    rows, worth = league.rows, Pair().values
    known = estimator.known[rows]
    expected = np.where(known, worth[estimator.row_labels.labels[rows]], estimator.guesses[rows] @ worth)
    surprise = expected - expit(strengths[league.sides[0]] - strengths[league.sides[1]])
    prompts = np.unique(draws, return_inverse=True)[1]
    by_prompt = csr_matrix(
        (np.concatenate([surprise, -surprise]), (np.tile(prompts, 2), league.sides.ravel()))
    )
    # A model that won every game would otherwise seem certain to win the next.
    unseen = league.between(np.where(known, 0, doubt)) + (league.between(np.ones(len(rows))) > 0) / 4
    return np.asarray((by_prompt.T @ by_prompt).toarray() + laplacian(unseen))
