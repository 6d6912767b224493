"""A linear probe on a model's hidden states."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from grayzone.arrays import Floats, Ints
from grayzone.grading.probes.out_of_fold import folds, score_out_of_fold
from grayzone.progress import Progress

# Far more dimensions than examples call for a strong penalty.
_INVERSE_PENALTY = 0.01


def probe_scores(states: Floats, truth: Ints, groups: Ints, progress: Progress) -> tuple[Floats, list[float]]:
    """Return out-of-fold probabilities from (n_rows, n_layers, width) states, and each layer's AUROC.

    Each fold picks its layer from its training rows alone: picking the best of the sweep would flatter.
    """

    def train_and_score(layer: int, training: Ints, rows: Ints) -> Floats:
        if len(np.unique(truth[training])) < 2:
            return np.full(len(rows), float(truth[training].mean()))
        model = make_pipeline(StandardScaler(), LogisticRegression(C=_INVERSE_PENALTY, max_iter=300))
        model.fit(states[training, layer].astype(np.float32), truth[training])
        return np.asarray(model.predict_proba(states[rows, layer].astype(np.float32))[:, 1])

    def sweep(rows: Ints) -> list[float]:
        scores = np.zeros((states.shape[1], len(rows)))
        for training, held_out in folds(truth[rows], groups[rows]):
            for layer in range(len(scores) if len(held_out) else 0):
                progress("Training the probe", 0, 0)
                scores[layer, held_out] = train_and_score(layer, rows[training], rows[held_out])
        return [float(roc_auc_score(truth[rows], each)) for each in scores]

    def with_best_layer(training: Ints, rows: Ints) -> Floats:
        return train_and_score(int(np.argmax(sweep(training))), training, rows)

    return score_out_of_fold(truth, groups, with_best_layer), sweep(np.flatnonzero(truth >= 0))
