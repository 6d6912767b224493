"""The estimator's numbers, and the differences and ranks that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.estimating.groups import Groups
from grayzone.estimating.measures import Measures
from grayzone.stats.intervals import Margins, Z
from grayzone.stats.prompts import PromptSampling
from grayzone.stats.ranks import rank_ranges
from grayzone.stats.totals import value_range


@dataclass(frozen=True, eq=False)
class Means:
    """Each measure's mean in each group, as `values` (n_groups, n_measures).

    `audit_margins` are for these very rows. `prompts` adds what other prompts could change. A group that is
    not `corrected` has its predictions' mean, with margins that span all that is possible.
    """

    groups: Groups
    measures: Measures
    values: Floats
    audit_margins: Margins
    corrected: Bools
    prompts: PromptSampling | None = None
    corrected_tags: Bools | None = None

    @classmethod
    def of_tags(cls, measures: Measures, tags: Sequence["Means"]) -> "Means":
        """Put means of one measure each side by side. A group is `corrected` once it is for all of them."""
        noise, gaps = (
            np.concatenate(each, axis=-1) for each in zip(*(x.audit_margins for x in tags), strict=True)
        )
        corrected, prompts = np.column_stack([each.corrected for each in tags]), tags[0].prompts
        if prompts is not None:
            figures = [(x.prompts.expected, x.prompts.means, x.prompts.squares) for x in tags if x.prompts]
            expected, means, squares = map(np.hstack, zip(*figures, strict=True))
            prompts = replace(prompts, expected=expected, means=means, squares=squares)
        values = np.hstack([each.values for each in tags])
        return cls(
            tags[0].groups,
            measures,
            values,
            Margins(noise, gaps),
            np.asarray(corrected.all(axis=1)),
            prompts,
            corrected,
        )

    @property
    def each_corrected(self) -> Bools:
        """Whether each mean is corrected: (n_groups, n_measures). A tag may be newer than the audit."""
        if self.corrected_tags is not None:
            return self.corrected_tags
        return np.broadcast_to(self.corrected[:, None], self.values.shape)

    @cached_property
    def bounds(self) -> Floats:
        """The least and the most (2, n_measures) that a mean can be."""
        return value_range(self.measures.values)

    @cached_property
    def prompt_margins(self) -> Floats:
        """What other prompts add to the margins, which no audit narrows: (2, n_groups, n_measures)."""
        if self.prompts is None:
            return np.zeros_like(self.audit_margins.noise)
        return np.asarray(self.prompts.margins() * np.ptp(self.bounds, axis=0))

    @cached_property
    def ends(self) -> Floats:
        """The low and the high end of each 95% interval: (2, n_groups, n_measures)."""
        down, up = self.audit_margins.plus(Margins(self.prompt_margins, 0 * self.prompt_margins)).total
        return np.array([self.values - down, self.values + up]).clip(*self.bounds)

    @property
    def margins(self) -> Floats:
        """Half the width of each interval: (n_groups, n_measures)."""
        return np.asarray((self.ends[1] - self.ends[0]) / 2)

    def columns(self, name: str) -> dict[str, Any]:
        """Return a frame's columns, with a line for each group and measure, and the means under `name`."""
        return {
            name: self.values.ravel(),
            "low": self.ends[0].ravel(),
            "high": self.ends[1].ravel(),
            "n": self.groups.sizes.repeat(len(self.measures.names)),
            "corrected": self.each_corrected.flatten(),
        }

    def covariance(self, measure: int) -> Floats:
        """Return one measure's covariance between groups. An audit draws from each group independently."""
        covariance = np.diag((self.audit_margins.noise[..., measure].mean(axis=0) / Z) ** 2)
        if self.prompts is not None:
            covariance += self.prompts.covariance(measure) * np.ptp(self.bounds[:, measure]) ** 2
        return covariance

    def lead_margins(self, measure: int) -> Margins:
        """Return how far each group's lead over each other may be overstated: (n_groups, n_groups)."""
        (down, up), (gaps_down, gaps_up) = (each[..., measure] for each in self.audit_margins)
        noise = np.hypot(down[:, None], up)
        if self.prompts is not None:
            noise = np.hypot(
                noise, self.prompts.difference_margins(measure) * np.ptp(self.bounds[:, measure])
            )
        return Margins(noise, gaps_down[:, None] + gaps_up)

    def difference(self, first: int, second: int) -> Floats:
        """Return the second group's means minus the first's, with their ends: (3, n_measures)."""
        leads = np.array([self.lead_margins(at).total for at in range(self.values.shape[1])])
        difference, most = self.values[second] - self.values[first], np.ptp(self.bounds, axis=0)
        ends = difference - leads[:, second, first], difference + leads[:, first, second]
        return np.array([difference, *ends]).clip(-most, most)

    def rank_ranges(self, measure: int) -> tuple[Ints, Ints]:
        return rank_ranges(self.values[:, measure], self.covariance(measure), self.lead_margins(measure))
