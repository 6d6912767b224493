import numpy as np
import pytest

from grayzone.stats.sampling import Sample, draw_sample


def test_rows_are_drawn_as_often_as_their_chances_say():
    weights, random = np.array([0, 1, 1, 2, 3, 5, 40.0]), np.random.default_rng(0)
    samples = [draw_sample(weights, np.arange(7) % 2, 3, random) for _ in range(4000)]
    assert samples[0].chances == pytest.approx([0, 1 / 6, 1 / 6, 2 / 6, 3 / 6, 5 / 6, 1])
    assert all(len(set(sample.rows)) == 3 for sample in samples)
    drawn = np.bincount(np.concatenate([sample.rows for sample in samples]))
    assert drawn / 4000 == pytest.approx(samples[0].chances, abs=0.03)
    first = np.bincount([sample.rows[0] for sample in samples])
    assert first / 4000 == pytest.approx(samples[0].chances / 3, abs=0.03)


def test_asking_for_more_than_there_is_takes_all():
    sample = draw_sample(np.array([1.0, 0, 9]), np.zeros(3, dtype=int), 10, np.random.default_rng(0))
    assert sorted(sample.rows) == [0, 2]
    assert sample.chances.tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("answered", "reached"),
    [(range(20), 20), ([*range(20), 25, 31, 32], 20), ([0, *range(2, 30)], 30), ([], 0)],
    ids=["a start", "strays beyond it", "one skipped", "none"],
)
def test_only_the_start_that_was_worked_through_counts(answered, reached):
    part = Sample(np.arange(40), np.full(100, 0.4)).reached(np.isin(np.arange(100), list(answered)))
    assert len(part.rows) == reached
    assert part.chances[0] == pytest.approx(reached / 100)
