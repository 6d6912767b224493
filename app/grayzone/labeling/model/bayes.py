"""Naive Bayes on the phrases that each response holds."""

from functools import cached_property

import numpy as np

from grayzone.arrays import Floats
from grayzone.labeling.model.examples import TrainingSet
from grayzone.maps.phrase_table import PhraseTable

_SMOOTHING = 0.3


class Bayes:
    """The Naive Bayes member.

    Scores are log likelihoods, damped for length because a text's phrases are far from independent.
    """

    def __init__(self, phrases: PhraseTable, examples: TrainingSet) -> None:
        self._examples = examples
        self._held = phrases.take(examples.points).evenly_weighted.sign()
        self._counts = np.ascontiguousarray((self._held.T @ examples.masses.astype(np.float32)).T)
        smoothed = self._counts + np.float32(_SMOOTHING)
        self._totals = smoothed.sum(axis=1, dtype=np.float64)
        # (n_phrases, n_classes): the log probability of each phrase in each class.
        self.coefficients: Floats = np.log(smoothed / self._totals[:, None].astype(np.float32)).T

    @cached_property
    def phrase_weights(self) -> Floats:
        """Return how strongly each phrase speaks for each class, as (n_classes, n_phrases); 0 if unseen."""
        logs = self.coefficients.T
        return np.asarray((logs - logs.mean(axis=0)) * self._counts.any(axis=0))

    @cached_property
    def holders(self) -> tuple[Floats, Floats]:
        """Return how many of each class's distinct texts hold each phrase, (n_classes, n_phrases), and how
        many it has.
        """
        examples = self._examples
        distinct = np.unique(examples.points * len(examples.class_ids) + examples.classes, return_index=True)[
            1
        ]
        one_hot = examples.one_hot[distinct].astype(np.float32)
        return np.asarray(self._held[distinct].T @ one_hot).T, one_hot.sum(axis=0)

    def held_out_scores(self) -> Floats:
        """Return (n_examples, n_classes) scores, each with that example's own counts taken away."""
        classes, weights = self._examples.classes, self._examples.weights
        held, counts = self._held, self._counts
        lengths = np.diff(held.indptr)
        owner = np.repeat(np.arange(len(classes)), lengths)
        remaining = counts[classes[owner], held.indices] - weights[owner] + _SMOOTHING
        totals = self._totals[classes] - weights * lengths
        own = np.bincount(owner, np.log(remaining), len(classes)) - lengths * np.log(totals)
        likelihoods = held @ self.coefficients.astype(np.float64)
        likelihoods[np.arange(len(classes)), classes] = own
        centered = likelihoods - likelihoods.mean(axis=1, keepdims=True)
        return np.asarray(centered / np.sqrt(np.maximum(lengths, 1))[:, None])
