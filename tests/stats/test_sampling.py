import numpy as np
import pytest

from grayzone.stats.sampling import capped_chances, draw_rows
from grayzone.stats.weights import Round, Sample


def test_rows_are_drawn_as_often_as_their_chances_say():
    chances, random = capped_chances(np.array([0, 1, 1, 2, 3, 5, 40.0]), 3), np.random.default_rng(0)
    samples = [draw_rows(chances, np.arange(7) % 2, random) for _ in range(4000)]
    assert chances == pytest.approx([0, 1 / 6, 1 / 6, 2 / 6, 3 / 6, 5 / 6, 1])
    assert all(len(set(rows)) == 3 for rows in samples)
    assert np.bincount(np.concatenate(samples)) / 4000 == pytest.approx(chances, abs=0.03)
    assert np.bincount([rows[0] for rows in samples]) / 4000 == pytest.approx(chances / 3, abs=0.03)


@pytest.mark.parametrize(
    ("answered", "reached"),
    [(range(20), 20), ([*range(20), 25, 31, 32], 20), ([0, *range(2, 30)], 30), ([], 0)],
    ids=["a start", "strays beyond it", "one skipped", "none"],
)
def test_only_the_start_that_was_worked_through_counts(answered, reached):
    rounds = [
        Round(np.arange(at, at + 20), np.full(20, 0.2), np.ones(1), np.zeros(13, np.uint8)) for at in (0, 20)
    ]
    part = Sample(np.zeros(100, dtype=int), rounds).reached(np.isin(np.arange(100), list(answered)))
    assert len(part.rows) == reached
    assert sum(each.chances[0] for each in part.rounds) == pytest.approx(reached / 100)
