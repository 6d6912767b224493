"""The member that goes by a row's most telling passage, however much else the row holds."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import rel_entr

from grayzone.arrays import Floats, Ints
from grayzone.labeling.model.examples import TrainingSet
from grayzone.labeling.model.logistic import Prior, fit_logistic
from grayzone.maps.passages import STRANDS, Passages

_SHARPNESS_BY_ROUND = (1, 2, 4, 64)
_LEAST_SHARE = 0.02
_FOLDS = 5
_SLOPE_SPREAD, _BIAS_SPREAD = 2.0, 3.0


class Telling(NamedTuple):
    """The fitted member of passages.

    A passage scores the sum of its phrases' weights, and a row the best of its passages.
    """

    weights: Floats
    """(n_classes, 1 + n_strands, n_phrases): of a phrase anywhere, and besides in each strand. Mostly 0."""
    usual: Floats
    """(n_classes,): the log score for a class that rows of the other classes reach."""
    slopes: Floats
    biases: Floats

    def scores(self, passages: Passages) -> Floats:
        """Return (n_rows, n_classes) log likelihoods."""
        best = np.zeros((passages.strands[STRANDS[0]].shape[0], len(self.weights)))
        for index, weights in enumerate(self.weights):
            for at, strand in enumerate(STRANDS, 1):
                if (own := passages.strands[strand]).nnz:
                    by_passage = passages.held @ (weights[0] + weights[at])
                    best[:, index] = np.maximum(best[:, index], _maxima(by_passage[own.indices], own.indptr))
        return self.calibrated(best)

    def calibrated(self, best: Floats) -> Floats:
        return np.asarray(self.slopes * (np.log1p(best) - self.usual) + self.biases)

    def best_passage(self, passages: Passages, row: int, index: int) -> Ints:
        """Return the phrases that speak for a class in the row's best passage for it, heaviest first."""
        held, _ = _by_strand(passages, np.array([row]))
        if not held.nnz:
            return np.zeros(0, dtype=np.int64)
        weights = self.weights[index].ravel()
        columns = held[int((held @ weights).argmax())].indices
        totals = np.bincount(columns % self.weights.shape[2], weights[columns])
        return np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]


class Lessons:
    """The passages of the labeled rows, made ready once for fits to any part of their labels."""

    def __init__(self, passages: Passages, examples: TrainingSet) -> None:
        self._masses, self._phrase_count = examples.masses, passages.held.shape[1]
        held, self._starts = _by_strand(passages, examples.rows)
        self._owners = np.repeat(np.arange(len(examples)), np.diff(self._starts))
        places = np.arange(len(self._owners))
        owned = sparse.csr_matrix(
            (np.ones(len(places), np.float32), places, self._starts), shape=(len(examples), len(places))
        )
        in_rows = (owned @ held).sign()
        self._columns = np.flatnonzero(in_rows.getnnz(axis=0) > 1)
        self._held = held[:, self._columns]
        # A long passage holds more phrases that lean to a class by chance.
        self._damping = np.diff(self._held.indptr).clip(1) ** -0.5
        self._by_column = self._held.tocsc()
        self._holders = in_rows[:, self._columns].T.tocsr()

    def fit(self) -> Telling:
        return self._fit(self._masses)[0]

    def held_out_scores(self) -> Floats:
        """Return (n_examples, n_classes) held-out scores.

        The choice of phrases has no formula to undo it, so this goes by folds.
        """
        scores, folds = np.zeros_like(self._masses), np.arange(len(self._masses)) % _FOLDS
        for fold in np.unique(folds):
            telling, best = self._fit(self._masses * (folds != fold)[:, None])
            scores[folds == fold] = telling.calibrated(best[folds == fold])
        return scores

    def _fit(self, masses: Floats) -> tuple[Telling, Floats]:
        """Return the fit and each example's best scores, less what its own label added to the counts."""
        count, totals = masses.shape[1], masses.sum(axis=1)
        weights = np.zeros((count, (1 + len(STRANDS)) * self._phrase_count), dtype=np.float32)
        best = np.zeros_like(masses)
        for index, own in enumerate(masses.T):
            if own.any() and (totals - own).any():
                weights[index, self._columns], best[:, index] = self._weigh(own, totals - own)
        others = totals[:, None] - masses
        usual = (np.log1p(best) * others).sum(axis=0) / others.sum(axis=0).clip(1e-9)
        each_class = np.broadcast_to(np.eye(count), (len(masses), count, count))
        terms = np.concatenate([each_class * (np.log1p(best) - usual)[:, None], each_class], axis=2)
        prior = Prior(np.zeros(2 * count), np.repeat([_SLOPE_SPREAD, _BIAS_SPREAD], count))
        slopes, biases = np.split(fit_logistic(terms, masses, prior).weights, 2)
        # The blend has a term of its own for how common each class is.
        biases = biases - np.log(masses.sum(axis=0) + 1)
        return Telling(weights.reshape(count, -1, self._phrase_count), usual, slopes, biases), best

    def _weigh(self, own: Floats, others: Floats) -> tuple[Floats, Floats]:
        """Weigh the phrases for one class against the others, given the weight of each example's label on
        either side.

        At first a phrase counts for the class wherever the class's rows hold it. Round by round, a row's
        label goes more to its best passage alone, so what merely stood beside that loses its weight.
        """
        outside, sizes = self._holders @ others, (own.sum(), others.sum())

        def weigh(inside: Floats) -> tuple[Ints, Floats]:
            # One row's word is not enough, least of all about itself.
            live = np.flatnonzero(inside > 1)
            weights = _leaning(inside[live] - 1, outside[live], *sizes)
            return live[weights > 0], weights[weights > 0]

        inside = self._holders @ own
        for sharpness in _SHARPNESS_BY_ROUND:
            live, weights = weigh(inside)
            scores = self._by_column[:, live] @ weights * self._damping
            shares = (scores / _maxima(scores, self._starts).clip(1e-9)[self._owners]) ** sharpness
            tops = np.flatnonzero((shares > _LEAST_SHARE) & (own[self._owners] > 0))
            credit = sparse.csr_matrix((shares[tops], (self._owners[tops], tops)), (len(own), len(shares)))
            by_phrase = credit @ self._held
            by_phrase.data = by_phrase.data.clip(max=1)
            inside = by_phrase.T @ own
        live, for_own = weigh(inside)
        for_others = _leaning(inside[live] - 1, (outside[live] - 1).clip(0), *sizes)
        best = [_maxima(self._by_column[:, live] @ each, self._starts) for each in (for_others, for_own)]
        return np.bincount(live, for_own, len(inside)).astype(float), np.where(others > 0, *best)


def _leaning(inside: Floats, outside: Floats, own: float, others: float) -> Floats:
    """Return how far phrases favor a class: the log likelihood ratio of a G-test."""
    share = (inside + outside) / (own + others)
    ratio = sum(
        rel_entr(held, size * share) + rel_entr((size - held).clip(0), size * (1 - share).clip(1e-9))
        for held, size in ((inside, own), (outside, others))
    )
    return np.where(inside * others > outside * own, np.maximum(ratio, 0), 0)


def _by_strand(passages: Passages, rows: Ints) -> tuple[sparse.csr_matrix, Ints]:
    """Return the rows' passages, row after row, in the columns of `Telling.weights`; and where each row
    starts.
    """
    found = sparse.hstack([passages.strands[strand][rows] for strand in STRANDS], format="csr")
    strands, numbers = np.divmod(found.indices, passages.held.shape[0])
    held, width = passages.held[numbers], passages.held.shape[1]
    shifted = held.indices + np.repeat(strands * width, np.diff(held.indptr))
    placed = sparse.csr_matrix((held.data, shifted, held.indptr), shape=(len(numbers), len(STRANDS) * width))
    return sparse.hstack([held, placed], format="csr"), found.indptr


def _maxima(values: Floats, starts: Ints) -> Floats:
    """Return the maximum of each stretch of values that are not negative, or 0 for an empty one."""
    return np.asarray(np.maximum.reduceat(np.append(values, 0), starts[:-1]) * (np.diff(starts) > 0))
