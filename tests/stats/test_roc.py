from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grayzone.stats import roc

LEVELS = st.lists(st.sampled_from([-np.inf, 0, 0.25, 0.5, 1, np.inf]), min_size=1, max_size=12)


def shift_for(area):
    return 2**0.5 * NormalDist().inv_cdf(area)


@given(LEVELS, LEVELS)
def test_the_area_is_the_share_of_pairs_in_order(high, low):
    scores, positive = np.array(high + low), np.arange(len(high + low)) < len(high)
    counted = np.mean([(a > b) + (a == b) / 2 for a in high for b in low])
    found, curve = roc.auroc(scores, positive, np.arange(len(scores))), roc.curve(scores, positive)
    assert found.estimate == pytest.approx(counted)
    assert np.diff(curve.false_rate) @ (curve.true_rate[1:] + curve.true_rate[:-1]) / 2 == pytest.approx(
        counted
    )
    assert 0 <= found.low <= found.estimate <= found.high <= 1
    assert found.low < found.high


@pytest.mark.parametrize(
    ("pairs", "area", "shared", "most"),
    [(100, 0.7, 0, 0.98), (100, 0.7, 0.8, 0.98), (8, 0.8, 0, 1), (25, 0.98, 0, 1)],
)
def test_intervals_cover_the_true_area(pairs, area, shared, most):
    random, covered = np.random.default_rng(0), []
    positive, clusters = np.arange(2 * pairs) % 2 == 0, np.arange(2 * pairs) // 2
    for _ in range(500):
        noise = shared**0.5 * random.normal(size=pairs)[clusters]
        noise += (1 - shared) ** 0.5 * random.normal(size=2 * pairs)
        found = roc.auroc(noise + shift_for(area) * positive, positive, clusters)
        covered.append(found.low <= area <= found.high)
    assert 0.92 <= np.mean(covered) <= most


def test_differences_cover_the_true_gap_between_correlated_graders():
    random, covered = np.random.default_rng(1), []
    # Each row comes twice, which would make an interval that ignores clusters too narrow.
    positive, clusters = np.arange(120) % 2 == 0, np.repeat(np.arange(120), 2)
    for _ in range(500):
        common = 0.8 * random.normal(size=120)
        a, b = (common + 0.6 * random.normal(size=120) + shift_for(area) * positive for area in (0.8, 0.7))
        gap = roc.difference(a[clusters], b[clusters], positive[clusters], clusters)
        covered.append(gap.low <= 0.1 <= gap.high)
    assert 0.92 <= np.mean(covered) <= 0.98


def test_a_perfect_score_on_few_rows_is_not_certain():
    positive, rows = np.arange(6) < 3, np.arange(6)
    found = roc.auroc(positive * 1.0, positive, rows)
    assert (found.estimate, found.high) == (1, 1)
    assert found.low < 0.6
    gap = roc.difference(positive * 1.0, positive * 2.0, positive, rows)
    assert gap.low < -0.3 < 0.3 < gap.high


def test_recall_takes_no_credit_for_part_of_a_tie():
    scores = np.array([3, 2, 1, 1] + [2] + [1] * 4 + [0] * 95)
    assert roc.curve(scores, np.arange(104) < 4).recall_at(0.01) == 0.5


def test_calibration_bins():
    said, seen, counts = roc.calibration(np.array([0, 0.04, 0.9, 1]), np.array([False, True, True, True]))
    assert np.allclose([said, seen, counts], [[0.02, 0.95], [0.5, 1], [2, 2]])


def test_a_round_score_starts_its_own_bin():
    said, _, counts = roc.calibration(np.arange(11) / 10, np.arange(11) > 4)
    assert counts.tolist() == [1] * 9 + [2]
    assert said == pytest.approx([*np.arange(9) / 10, 0.95])


@pytest.mark.parametrize("area", [0, 1])
def test_the_interval_of_one_pair_is_wilsons_for_one_trial(area):
    found = roc.auroc(np.array([area, 0.5]), np.array([True, False]), np.arange(2))
    assert (found.low, found.high) == pytest.approx([(0, 0.793451), (0.206549, 1)][area], abs=1e-6)
