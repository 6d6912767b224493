import numpy as np
import pytest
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
def test_wilsons_ends_solve_the_score_equation(successes, trials):
    share, pull = successes / trials, 1.959964**2 / trials
    ends = sorted(np.roots([1 + pull, -2 * share - pull, share**2]))
    found = wilson(successes, trials)
    assert [found.estimate, found.low, found.high] == pytest.approx([share, *ends], abs=1e-6)
