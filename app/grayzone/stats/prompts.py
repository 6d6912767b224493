"""How far means could differ on other prompts, where the rows of one prompt are one draw.

With every row read, these are the clustered and paired standard errors of Miller, arXiv 2411.00640.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grayzone.arrays import Floats, Ints
from grayzone.stats.intervals import Z
from grayzone.stats.totals import cells_of, sum_by_group

# No prompt that differs in n still leaves room for about three in n, which two squares give.
_LEAST_SQUARES = 2


@dataclass(frozen=True, eq=False)
class PromptSampling:
    """The prompts as a sample. All values are scaled to lie between 0 and 1.

    `expected` (n_rows, n_measures) is a read row's value, and else its guess. `means` and `squares`
    (n_groups, n_measures) are the audit's estimates of the value and its square, which set a row's variance.
    `undrawn` is the share of each group's population that is not in the sample, by default all of it.
    """

    expected: Floats
    means: Floats
    squares: Floats
    groups: Ints
    prompts: Ints
    undrawn: Floats | float = 1.0

    def margins(self) -> Floats:
        """Return Wilson's margins, down and up, for the draws that the rows are worth."""
        means, most = self.means, self.means * (1 - self.means)
        # Values between the ends vary less than 0 and 1 would, and so are worth more draws.
        gain = (most + 1 / self._sizes) / (self.row_variance + 1 / self._sizes)
        draws = (gain * self._sizes / self._design_effect).clip(1)
        center = (draws * means + Z**2 / 2) / (draws + Z**2)
        reach = Z * np.sqrt(draws * most + Z**2 / 4) / (draws + Z**2)
        return np.multiply([means - center + reach, center + reach - means], self._shrinkage).clip(0)

    def covariance(self, measure: int) -> Floats:
        """Return the means' covariance between groups. Prompts that two groups have pair them."""
        from scipy.sparse import csr_matrix

        keys = np.unique(self.prompts, return_inverse=True)[1]
        shares = csr_matrix((self._deviations[:, measure] / self._sizes[self.groups, 0], (keys, self.groups)))
        # Guesses vary less than labels do, so with rows unread this credits pairing too little.
        covariance: Floats = (shares.T @ shares).toarray()
        np.fill_diagonal(covariance, (self.row_variance * self._design_effect / self._sizes)[:, measure])
        return covariance * self._shrinkage * self._shrinkage.T

    def difference_margins(self, measure: int) -> Floats:
        """Return the margin of each group's mean minus each other's: (n_groups, n_groups)."""
        covariance, cells = self.covariance(measure), cells_of(self.prompts, self.groups)
        own, counts = np.diag(covariance), np.bincount(self.groups, 1 / np.bincount(cells)[cells]).round()
        variance, draws = (own[:, None] + own - 2 * covariance).clip(0), np.minimum.outer(counts, counts)
        least = _LEAST_SQUARES / draws**2 * np.maximum(self._shrinkage, self._shrinkage.T)
        return np.asarray(Z * np.sqrt(np.hypot(variance * draws / (draws - 1).clip(1), least)))

    @property
    def _shrinkage(self) -> Floats:
        return np.sqrt(self.undrawn).reshape(-1, 1)

    @property
    def row_variance(self) -> Floats:
        return np.asarray((self.squares - self.means**2).clip(0))

    @cached_property
    def _sizes(self) -> Ints:
        return np.bincount(self.groups)[:, None]

    @cached_property
    def _deviations(self) -> Floats:
        return np.asarray(
            self.expected - (sum_by_group(self.expected, self.groups) / self._sizes)[self.groups]
        )

    @cached_property
    def _design_effect(self) -> Floats:
        """The variance as a multiple of independent rows'. Where nothing varies, the most it could be."""
        cells, deviations = cells_of(self.prompts, self.groups), self._deviations
        together = sum_by_group(deviations * sum_by_group(deviations, cells)[cells], self.groups)
        apart = sum_by_group(deviations**2, self.groups)
        most = np.bincount(self.groups, np.bincount(cells)[cells])[:, None] / self._sizes
        return np.where(apart > 1e-9, together / apart.clip(1e-9), most).clip(1)


def difference_margin(holds: Floats, shares: Floats, groups: Ints, prompts: Ints) -> Floats:
    """Return the margin of group 1's share minus group 0's, for each column of 0 and 1 in `holds`."""
    sampling = PromptSampling(holds, shares, shares, groups, prompts)
    return np.array([sampling.difference_margins(at)[1, 0] for at in range(holds.shape[1])])
