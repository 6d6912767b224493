"""Simulated weeks, audited and estimated by the product's own arithmetic."""

import numpy as np
import pytest

from grayzone.estimating.audit_plan import draw_weights
from grayzone.stats.intervals import Margins
from grayzone.stats.prompts import PromptSampling
from grayzone.stats.sampling import capped_chances, draw_rows
from grayzone.stats.shifts import chance_covariance, last_shift
from grayzone.stats.totals import estimate_totals, sum_by_group
from grayzone.stats.weights import Weights


def alarms(random, rates, clarity, rows=500, labels=60):
    """Return for each week but the first whether a change is reported.

    `rates` is (n_weeks, n_classes). The model knows only the first week's, and sees a row's class through
    noise, by `clarity` standard deviations.
    """
    weeks, count = rates.shape
    week, each = np.arange(weeks).repeat(rows), np.eye(count)
    truth = (random.random((len(week), 1)) > rates.cumsum(axis=1)[week, :-1]).sum(axis=1)
    guesses = rates[0] * np.exp(clarity * (clarity * each[truth] + random.normal(size=(len(week), count))))
    guesses /= guesses.sum(axis=1, keepdims=True)
    chances = np.array([capped_chances(x, labels) for x in draw_weights(guesses, None).reshape(weeks, rows)])
    drawn = np.zeros((weeks, rows), dtype=bool)
    for at, predicted in enumerate(guesses.argmax(axis=1).reshape(weeks, rows)):
        drawn[at, draw_rows(chances[at], predicted, random)] = True
    drawn, stands_for = drawn.ravel(), (drawn / chances).ravel()
    whole = np.ones(len(week))
    weights = Weights(drawn, stands_for - 1, stands_for * (stands_for - 1), whole, labels * whole)
    totals = estimate_totals(np.where(drawn, truth, -1), guesses, each, weights, week)
    means = (sum_by_group(each[truth] * drawn[:, None], week) + totals.estimate) / rows
    expected = np.where(drawn[:, None], each[truth], guesses)
    sampling = PromptSampling(expected, means, means, week, np.arange(len(week)))
    figures, found = 1 if count == 2 else count, np.zeros(weeks - 1, dtype=bool)
    for at in range(figures):
        chance = chance_covariance(sampling, at)
        for end in range(2, weeks + 1):
            margins = Margins(*(x[:, :end, at] / rows for x in totals.margins))
            shift = last_shift(means[:end, at], margins, np.ones(end), chance[:, :end, :end], 52 * figures)
            found[end - 2] |= shift.is_clear
    return found


@pytest.mark.parametrize(
    ("rates", "clarity", "rows"), [((0.25, 0.75), 2, 200), ((0.02, 0.18, 0.8), 1, 200), ((0.1, 0.9), 1, 60)]
)
def test_a_steady_year_rarely_has_an_alarm(rates, clarity, rows):
    random = np.random.default_rng(0)
    assert sum(alarms(random, np.tile(rates, (52, 1)), clarity, rows).any() for _ in range(20)) <= 2


def test_a_second_week_finds_what_the_first_missed():
    random, rates = np.random.default_rng(0), np.array([(0.25, 0.75)] * 8 + [(0.45, 0.55)] * 2)
    first, second = np.mean([alarms(random, rates, 1.5)[-2:] for _ in range(40)], axis=0)
    assert second > max(first, 0.7)


if __name__ == "__main__":
    random = np.random.default_rng(1)
    for rate, clarity, rows in [(0.25, 2, 500), (0.25, 0, 500), (0.02, 2, 500), (0.02, 0, 500), (0.5, 1, 60)]:
        year = np.tile((rate, 1 - rate), (52, 1))
        print(rate, clarity, rows, np.mean([alarms(random, year, clarity, rows).any() for _ in range(200)]))
        for rise in np.arange(2, 40, 2) / 100:
            rates = np.vstack([year[:12], year[:2] + np.array([rise, -rise])])
            found = np.mean([alarms(random, rates, clarity, rows)[-2:].any() for _ in range(100)])
            if found >= 0.8:
                print(f"  a rise of {rise:.0%} is found within two weeks in {found:.0%}")
                break
