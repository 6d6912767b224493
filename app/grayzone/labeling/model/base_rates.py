"""Keeps labels that were found by searching from setting their class's base rate.

Many hits beside a few other labels say nothing of how common a class is where the search found nothing.
So the hits and the other rows each go by their own labels.
"""

from typing import NamedTuple, Self

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.labeling.model.blend import as_shares
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.examples import TrainingSet
from grayzone.labeling.model.searches import sought_hits, stand_ins
from grayzone.maps.phrase_table import PhraseTable

# A class with more than this share of the labels outside the search is evidently not confined to it.
_MOST_OUTSIDE = 0.2
# Keeps rounding from deciding the row at which a shift stops.
_MARGIN = 1e-3


class Shifts(NamedTuple):
    """What is added to each class's log odds, (n_classes,), in its search's hits and in the other rows."""

    phrases: Ints
    """(n_classes, a few): the columns of the phrases that mark the hits, padded with -1."""
    inside: Floats
    outside: Floats

    def applied(self, shares: Floats, table: PhraseTable) -> Floats:
        """Return the (n_texts, n_classes) shares, shifted."""
        return _shifted(shares, _hits(self.phrases, table), self.inside, self.outside)


class BaseRates:
    """The shifts that the labels call for. `hits` and `is_found` are as `sought_hits` gives them."""

    def __init__(
        self, hits: Bools, is_found: Bools, evidence: Evidence, examples: TrainingSet, shares: Floats
    ) -> None:
        self._was_sought, self._hits = hits.any(axis=0), hits
        phrases = None
        if evidence.is_portable:
            phrases = stand_ins(hits, evidence.phrases, evidence.point_of_row)
            self._hits = _hits(phrases, evidence.phrases)[evidence.point_of_row]
        # The share of hits that no phrase marks, and that so lie among the other rows.
        self._unmarked = (hits & ~self._hits).mean(axis=0)
        self._labeled_hits = self._hits[examples.rows]
        logs = np.log(shares.astype(np.float64) + 1e-300)
        self._leads = logs - logs[:, ~self._was_sought].max(axis=1, keepdims=True)
        # Labels given in one sweep count as the square root of their number.
        swept = np.bincount(examples.classes, examples.weights < 1)[examples.classes]
        counts = np.where(examples.weights < 1, swept.clip(1) ** -0.5, 1)
        says = np.array([self._labeled_hits * counts[:, None], ~self._labeled_hits & ~is_found[:, None]])
        # (4, n_examples, n_classes): each label's say inside and outside, then its vote for the class.
        self._tallies = np.concatenate([says, says * examples.one_hot])
        inside, outside = self._shifts(self._tallies.sum(axis=1, keepdims=True))
        self.shifts = None if phrases is None else Shifts(phrases, inside[0], outside[0])
        self.probabilities = _shifted(shares, self._hits, inside, outside)

    @classmethod
    def of(cls, evidence: Evidence, examples: TrainingSet, shares: Floats) -> Self | None:
        """Return None unless some classes were sought and some not. `shares` is the blend's, for all rows."""
        if not evidence.searches:
            return None
        hits, is_found = sought_hits(evidence.searches, examples, len(shares))
        is_needed = hits.any() and not hits.any(axis=0).all()
        return cls(hits, is_found, evidence, examples, shares) if is_needed else None

    def held_out(self, shares: Floats) -> Floats:
        """Shift the examples' (n_examples, n_classes) held-out shares to the other labels' rates."""
        others = self._tallies.sum(axis=1, keepdims=True) - self._tallies
        return _shifted(shares, self._labeled_hits, *self._shifts(others))

    def _shifts(self, tallies: Floats) -> tuple[Floats, Floats]:
        """Return the least shifts that give hits enough of a class and others few, for each line."""
        inside, outside = np.zeros_like(tallies[:2])
        for index in np.flatnonzero(self._was_sought):
            says_in, says_out, votes_in, votes_out = tallies[:, :, index]
            hits, leads = self._hits[:, index], self._leads[:, index]
            least = votes_in / (says_in + 1)
            # A standard deviation above the count, with the hits' share of all rows as one more label.
            most = (votes_out + np.sqrt(votes_out) + hits.mean()) / (says_out + 1) + self._unmarked[index]
            is_confined = (says_out > 0) & (votes_out <= _MOST_OUTSIDE * says_out)
            inside[:, index] = is_confined * (_MARGIN - _lead_at(leads[hits], least)).clip(0)
            outside[:, index] = is_confined * -(_MARGIN + _lead_at(leads[~hits], most)).clip(0)
        return inside, outside


def _lead_at(leads: Floats, shares: Floats) -> Floats:
    """Return the lead that each of these shares of the rows exceeds."""
    if not len(leads):
        return np.zeros_like(shares)
    places = (shares * len(leads)).astype(int).clip(0, len(leads) - 1)
    return np.asarray(np.sort(leads)[::-1][places])


def _hits(phrases: Ints, table: PhraseTable) -> Bools:
    """Return whether each text holds one of each class's phrases, as (n_texts, n_classes)."""
    hits = np.zeros((len(table), len(phrases)), dtype=bool)
    for index, at in np.argwhere(phrases >= 0):
        hits[:, index] |= table.holds(int(phrases[index, at]))
    return hits


def _shifted(shares: Floats, hits: Bools, inside: Floats, outside: Floats) -> Floats:
    return as_shares(shares * np.exp(np.where(hits, inside, outside)))
