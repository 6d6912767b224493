import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from grayzone import GrayzoneError
from grayzone.grading.probes.out_of_fold import leak_groups, score_out_of_fold
from grayzone.grading.probes.probe import probe_scores
from grayzone.progress import no_progress

TRUTH = np.arange(120) % 2
PAIRS = np.arange(120) // 2


def test_pairs_and_identical_texts_are_linked():
    groups = leak_groups(np.array([0, 0, 1, 1, 2, 2]), np.array([0, 1, 1, 2, 3, 4]))
    assert groups.tolist() == [0, 0, 0, 0, 1, 1]


def test_no_row_is_scored_by_a_model_that_saw_its_group():
    truth = np.where((np.arange(120) % 7 == 0) | (PAIRS > 50), -1, TRUTH)

    def train_and_score(training, rows):
        assert (truth[training] >= 0).all()
        assert not set(PAIRS[training]) & set(PAIRS[rows])
        return rows + 1.0

    assert score_out_of_fold(truth, PAIRS, train_and_score).tolist() == list(range(1, 121))


def test_the_probe_finds_the_layer_that_knows():
    states = np.random.default_rng(0).normal(size=(120, 3, 10))
    states[:, 1, 0] += 4 * TRUTH
    scores, sweep = probe_scores(states, TRUTH, PAIRS, no_progress)
    assert np.argmax(sweep) == 1
    assert roc_auc_score(TRUTH, scores) > 0.95


def test_the_probe_learns_nothing_from_noise():
    noise = np.random.default_rng(0).normal(size=(6, 120, 2, 200))
    aurocs = [roc_auc_score(TRUTH, probe_scores(states, TRUTH, PAIRS, no_progress)[0]) for states in noise]
    assert np.mean(aurocs) < 0.58


def test_too_few_of_a_class_is_explained():
    with pytest.raises(GrayzoneError, match="Label some more"):
        score_out_of_fold((np.arange(120) < 3).astype(int), PAIRS, None)
