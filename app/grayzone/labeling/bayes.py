"""Naive Bayes on the phrases that each response holds."""

from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.naive_bayes import MultinomialNB

from grayzone.arrays import Floats
from grayzone.labeling.examples import Examples

_SMOOTHING = 0.3


class Bayes:
    """Scores are log likelihoods, damped for length because a text's phrases are far from independent."""

    def __init__(self, presence: sparse.csr_matrix, examples: Examples) -> None:
        self._presence, self._examples = presence, examples
        self._model = MultinomialNB(alpha=_SMOOTHING, fit_prior=False).partial_fit(
            presence[examples.points], examples.classes, np.arange(len(examples.class_ids)), examples.weights
        )

    @cached_property
    def phrase_weights(self) -> Floats:
        """(n_classes, n_phrases): how strongly each phrase speaks for each class; zero for an unseen one."""
        logs = self._model.feature_log_prob_
        return np.asarray((logs - logs.mean(axis=0)) * self._model.feature_count_.any(axis=0))

    def scores(self) -> Floats:
        """(n_points, n_classes)."""
        return bayes_scores(self._presence, self.coefficients)

    @property
    def coefficients(self) -> Floats:
        """(n_phrases, n_classes)."""
        logs = self._model.feature_log_prob_
        return np.ascontiguousarray((logs - logs.mean(axis=0)).T, dtype=np.float32)

    def held_out_scores(self) -> Floats:
        """(n_examples, n_classes), each with that example's own counts taken away."""
        classes, weights = self._examples.classes, self._examples.weights
        held, counts = self._presence[self._examples.points], self._model.feature_count_
        lengths = np.diff(held.indptr)
        owner = np.repeat(np.arange(len(classes)), lengths)
        remaining = counts[classes[owner], held.indices] - weights[owner] + _SMOOTHING
        totals = (counts + _SMOOTHING).sum(axis=1)[classes] - weights * lengths
        own = np.bincount(owner, np.log(remaining), len(classes)) - lengths * np.log(totals)
        likelihoods = held @ self._model.feature_log_prob_.T
        likelihoods[np.arange(len(classes)), classes] = own
        return _damped(likelihoods, held)


def bayes_scores(presence: sparse.csr_matrix, coefficients: Floats) -> Floats:
    return _damped(presence @ coefficients, presence)


def _damped(likelihoods: Floats, presence: sparse.csr_matrix) -> Floats:
    lengths = np.maximum(np.diff(presence.indptr), 1)[:, None]
    return np.asarray((likelihoods - likelihoods.mean(axis=1, keepdims=True)) / np.sqrt(lengths))
