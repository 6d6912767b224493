import numpy as np
import pytest

from grayzone.stats.sampling import Sample, draw_sample
from grayzone.stats.totals import estimate_totals
from grayzone.stats.weights import Weights

ROWS = 1200
GROUPS = np.arange(ROWS) % 2


def one_audit(random, truth, weights):
    sample = draw_sample(weights, GROUPS, 150, random)
    return np.isin(np.arange(ROWS), sample.rows), [sample]


def half_done(random, truth, weights):
    sample = draw_sample(weights, GROUPS, 200, random)
    # Afterward, the analyst goes looking for positives, in and out of the sample.
    read = np.isin(np.arange(ROWS), sample.rows[:100]) | (truth & (random.random(ROWS) < 0.5))
    return read, [sample.reached(read)]


def skipping_positives(random, truth, weights):
    sample = draw_sample(weights, GROUPS, 150, random)
    read = np.isin(np.arange(ROWS), sample.rows) & ~(truth & (random.random(ROWS) < 0.5))
    return read, [sample.reached(read)]


def two_audits(random, truth, weights):
    read, samples = one_audit(random, truth, weights)
    later, more = one_audit(random, truth, weights * ~read)
    return read | later, samples + more


@pytest.mark.parametrize("conduct", [one_audit, half_done, two_audits, skipping_positives])
@pytest.mark.parametrize("model", ["calibrated", "sure and biased"])
def test_estimates_are_unbiased_and_intervals_cover(conduct, model):
    random = np.random.default_rng(0)
    chance = random.beta(0.3, 0.7, ROWS)
    truth = random.random(ROWS) < chance
    guesses = chance if model == "calibrated" else (chance > 0.8).astype(float)
    misses, covered = [], []
    for _ in range(1000):
        read, samples = conduct(random, truth, 0.3 + np.sqrt(guesses * (1 - guesses)))
        totals = estimate_totals(truth[:, None], guesses[:, None], read, Weights.of(samples, ROWS), GROUPS)
        actual = np.bincount(GROUPS, truth & ~read)[:, None]
        misses.append(totals.estimate - actual)
        covered.append((totals.low <= actual) & (actual <= totals.high))
    assert conduct is skipping_positives or abs(np.mean(misses)) < 0.01 * ROWS / 2
    assert np.mean(covered) >= 0.93


@pytest.mark.parametrize("share", [0.01, 0.02, 0.05])
def test_a_rare_class_that_the_model_misses_is_covered(share):
    random, covered = np.random.default_rng(0), []
    truth = np.arange(ROWS) < share * ROWS
    for _ in range(300):
        read, samples = one_audit(random, truth, np.ones(ROWS))
        totals = estimate_totals(truth[:, None], np.zeros((ROWS, 1)), read, Weights.of(samples, ROWS), GROUPS)
        actual = np.bincount(GROUPS, truth & ~read)[:, None]
        covered.append((totals.low <= actual) & (actual <= totals.high))
    assert np.mean(covered) >= 0.9


def test_a_row_that_could_not_be_drawn_may_be_anything():
    sample = Sample(np.array([0, 1]), np.array([1.0, 1.0, 0.0]))
    read, values, guesses = np.array([True, True, False]), np.ones((3, 1)), np.full((3, 1), 0.9)
    totals = estimate_totals(values, guesses, read, Weights.of([sample], 3), np.zeros(3, dtype=int))
    assert np.ravel([totals.estimate, totals.low, totals.high]) == pytest.approx([0.9, 0, 1])
