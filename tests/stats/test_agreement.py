import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score

from grayzone.stats.agreement import cohens_kappa, confusion_counts
from grayzone.stats.intervals import wilson


def test_kappa_matches_scikit_learn():
    random = np.random.default_rng(0)
    first = random.integers(3, size=200)
    second = np.where(random.random(200) < 0.7, first, random.integers(3, size=200))
    kappa = cohens_kappa(confusion_counts(first, second, 4))
    assert kappa.estimate == pytest.approx(cohen_kappa_score(first, second))
    assert kappa.estimate - 0.12 < kappa.low < kappa.estimate < kappa.high < kappa.estimate + 0.12


def test_perfect_agreement_on_few_rows_is_not_certain():
    kappa = cohens_kappa(np.diag([4, 4]))
    assert kappa.estimate == 1
    assert kappa.low < 0.9


@pytest.mark.parametrize("confusion", [[[0, 0], [0, 0]], [[7, 0], [0, 0]]])
def test_kappa_can_be_undefined(confusion):
    assert cohens_kappa(np.array(confusion)) is None


@pytest.mark.parametrize(("successes", "trials"), [(0, 10), (3, 7), (50, 50)])
def test_wilson_matches_scipy(successes, trials):
    ours = wilson(successes, trials)
    theirs = binomtest(successes, trials).proportion_ci(method="wilson")
    assert (ours.low, ours.high) == pytest.approx(theirs, abs=1e-6)
