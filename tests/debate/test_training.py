import numpy as np
import pytest

from grayzone.debate.pixels.bench import judge_alone, run_bench
from grayzone.debate.pixels.digits import offline_digits
from grayzone.debate.pixels.gradients import add_gradient
from grayzone.debate.pixels.judge import Judge
from grayzone.debate.pixels.training import train_seasoned, train_standard

IMAGES, LABELS = offline_digits()


def test_the_gradient_is_that_of_the_judges_own_loss():
    random = np.random.default_rng(0)
    knots, prior = random.normal(size=(6, 6, 3, 20)).astype("f4"), random.normal(size=20).astype("f4")
    judge, board = Judge(knots, prior, 4), np.flatnonzero(IMAGES[0])[[3, 50, 90]]
    table_gradient, prior_gradient = np.zeros_like(judge.table), np.zeros_like(prior)
    examples = IMAGES[:1].reshape(1, -1).copy(), LABELS[:1].copy(), np.array([0]), np.array([[*board, -1]])
    add_gradient(judge.table, prior, *examples, table_gradient, prior_gradient, np.empty_like(prior))
    nudges = (
        random.normal(scale=0.01, size=knots.shape).astype("f4"),
        random.normal(scale=0.01, size=20).astype("f4"),
    )
    up, down = (Judge(knots + sign * nudges[0], prior + sign * nudges[1], 4) for sign in (1, -1))
    change = down.logits(IMAGES[0], board[None])[0, 0] - up.logits(IMAGES[0], board[None])[0, 0]
    predicted = (table_gradient * (up.table - down.table)).sum() + prior_gradient @ (up.prior - down.prior)
    assert predicted == pytest.approx(change, rel=0.01)


def test_training_teaches_digits_and_seasoning_teaches_debates():
    taught, unseen = (IMAGES[::2].copy(), LABELS[::2].copy()), (IMAGES[1::20], LABELS[1::20])
    standard = train_standard(*taught, 4, steps=80, shape=(12, 2, 8))
    assert judge_alone(standard, *unseen).mean() > 0.4
    seasoned = train_seasoned(*taught, standard, steps=60)
    before, after = (run_bench("", each, *unseen).open_wins.mean() for each in (standard, seasoned))
    assert after > before + 0.05


def test_training_repeats_with_its_seed():
    taught = IMAGES[::50].copy(), LABELS[::50].copy()
    first, again, other = (
        train_standard(*taught, 4, steps=2, seed=seed, shape=(6, 2, 4)) for seed in (1, 1, 2)
    )
    assert (first.knots == again.knots).all() and (first.knots != other.knots).any()
