import numpy as np
import pytest

from grayzone.stats.intervals import Margins
from grayzone.stats.ranks import rank_ranges, ranks_of
from grayzone.stats.sampling import capped_chances, draw_rows
from grayzone.stats.totals import estimate_totals
from grayzone.stats.weights import Round, Sample, Weights

ROWS = 1200
GROUPS = np.arange(ROWS) % 2
YES = np.array([[0.0], [1.0]])


def draw(random, weights, size):
    chances = capped_chances(weights, size)
    rows = draw_rows(chances, GROUPS, random)
    return Round(rows, chances[rows], np.bincount(GROUPS, chances), np.packbits(weights == 0))


def among(rows):
    return np.isin(np.arange(ROWS), rows)


def one_audit(random, truth, weights):
    drawn = draw(random, weights, 150)
    return among(drawn.rows), [Sample(GROUPS, [drawn])]


def half_done(random, truth, weights):
    drawn = draw(random, weights, 200)
    # Afterward, the analyst goes looking for positives, in and out of the sample.
    read = among(drawn.rows[:100]) | (truth & (random.random(ROWS) < 0.5))
    return read, [Sample(GROUPS, [drawn]).reached(read)]


def skipping_positives(random, truth, weights):
    drawn = draw(random, weights, 150)
    read = among(drawn.rows) & ~(truth & (random.random(ROWS) < 0.5))
    return read, [Sample(GROUPS, [drawn]).reached(read)]


def in_rounds(random, truth, weights):
    """The second audit is of one group only, and its chances follow what the first found."""
    read, rounds = np.zeros(ROWS, dtype=bool), []
    for _ in range(4):
        rounds.append(draw(random, weights ** (1 + truth[read].sum() % 3) * ~read, 30))
        read |= among(rounds[-1].rows)
    later = draw(random, weights * ~read * GROUPS, 40)
    return read | among(later.rows), [Sample(GROUPS, rounds), Sample(np.where(GROUPS, 1, -1), [later])]


def totals_of(classes, read, guesses, measures, samples):
    totals = estimate_totals(
        np.where(read, classes, -1), guesses, measures, Weights.of(samples, ROWS), GROUPS
    )
    actual = np.bincount(GROUPS, measures[classes * 1, 0] * ~read)[:, None]
    return totals.estimate - actual, (totals.low <= actual) & (actual <= totals.high)


@pytest.mark.parametrize("conduct", [one_audit, half_done, in_rounds, skipping_positives])
@pytest.mark.parametrize("model", ["calibrated", "sure and biased"])
def test_estimates_are_unbiased_and_intervals_cover(conduct, model):
    random, results = np.random.default_rng(0), []
    chance = random.beta(0.3, 0.7, ROWS)
    truth = random.random(ROWS) < chance
    guesses = chance if model == "calibrated" else (chance > 0.8).astype(float)
    for _ in range(500):
        read, samples = conduct(random, truth, 0.3 + np.sqrt(guesses * (1 - guesses)))
        results.append(totals_of(truth, read, np.column_stack([1 - guesses, guesses]), YES, samples))
    misses, covered = zip(*results, strict=True)
    assert conduct is skipping_positives or abs(np.mean(misses)) < 0.01 * ROWS / 2
    assert np.mean(covered) >= 0.93


def test_a_measure_may_have_any_values():
    random, ratings, results = np.random.default_rng(0), np.arange(1.0, 6)[:, None], []
    guesses = random.dirichlet(np.ones(5), ROWS)
    classes = (random.random((ROWS, 1)) ** 0.6 > guesses.cumsum(axis=1)).sum(axis=1)
    for _ in range(400):
        read, samples = in_rounds(random, classes > 2, np.ones(ROWS))
        results.append(totals_of(classes, read, guesses, ratings, samples))
    misses, covered = zip(*results, strict=True)
    assert abs(np.mean(misses)) < 0.02 * ROWS / 2
    assert 0.94 <= np.mean(covered) < 0.99


@pytest.mark.parametrize("share", [0.01, 0.02, 0.05])
def test_a_rare_class_that_the_model_misses_is_covered(share):
    random, truth, covered = np.random.default_rng(0), np.arange(ROWS) < share * ROWS, []
    for _ in range(300):
        read, samples = one_audit(random, truth, np.ones(ROWS))
        covered.append(totals_of(truth, read, np.tile([1.0, 0], (ROWS, 1)), YES, samples)[1])
    assert np.mean(covered) >= 0.945


def test_a_row_that_could_not_be_drawn_may_be_anything():
    drawn = Round(np.array([0, 1]), np.ones(2), np.ones(1), np.packbits([False, False, True]))
    weights, groups = Weights.of([Sample(np.zeros(3, dtype=int), [drawn])], 3), np.zeros(3, dtype=int)
    totals = estimate_totals(np.array([1, 1, -1]), np.tile([0.1, 0.9], (3, 1)), YES, weights, groups)
    assert np.ravel([totals.estimate, totals.low, totals.high]) == pytest.approx([0.9, 0, 1])


@pytest.mark.parametrize("truth", [[0, 0, 0, 0, 0], [0, 1, 2, 8, 16]])
def test_ranges_of_ranks_hold_for_all_groups_at_once(truth):
    random, truth = np.random.default_rng(0), np.array(truth) + 1e-6 * np.arange(5)
    margins = Margins(np.full((5, 5), 1.96 * 2**0.5), np.zeros((5, 5)))
    ranges = np.array([rank_ranges(truth + random.normal(size=5), np.eye(5), margins) for _ in range(300)])
    assert ((ranges[:, 0] <= ranks_of(truth)) & (ranks_of(truth) <= ranges[:, 1])).all(axis=1).mean() >= 0.94
    assert (ranges[:, :, -1] == 1).all(axis=1).mean() > 0.9 or not truth[-1] > 1
