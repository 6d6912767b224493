"""Graders and a reference in the model, on a question that the text does not answer."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from grayzone.labeling.model.comparison import alternatives, compare
from grayzone.labeling.model.logistic import Prior, fit_logistic
from grayzone.labeling.model.prediction import fit
from grayzone.labeling.model.signals import Signal
from grayzone.labeling.queue import suggest
from grayzone.store.opinions import Opinion

NAMES = ["right", "wrong", "partly"]
ROWS = np.arange(400)
HIDDEN = np.random.default_rng(1).integers(2, size=400)
NOISY = HIDDEN ^ (np.random.default_rng(2).random(400) < 0.1)


def verdicts(codes, words=NAMES):
    return Opinion.of_verdicts("g", "g", np.array([*words, ""])[codes].tolist())


def scores(values):
    return Opinion.of_scores("g", "g", np.asarray(values, dtype=float))


@pytest.fixture
def predict(corpus):
    views = list(corpus.evidence.views.values())

    def predict(labels, *opinions):
        signals = [Signal.of_grader(opinion, views) for opinion in opinions]
        return fit(corpus.evidence.with_signals(signals), labels, NAMES)

    return predict


@pytest.mark.parametrize("given", [0, 1])
def test_until_two_classes_have_labels_the_verdicts_are_the_prediction(predict, first, given):
    said = np.where(ROWS % 9 == 0, 2, NOISY)
    prediction = predict(first(given, HIDDEN), verdicts(said, ["Right.", "WRONG", "partly"]), scores(ROWS))
    assert (prediction.best == said).all()
    assert prediction.weighed_phrases(0) == []
    assert len(prediction.opinions()) == 3


def test_without_labels_the_text_carries_verdicts_to_other_rows(corpus, predict, first):
    prediction = predict(first(0, HIDDEN), verdicts(first(60, corpus.manner)))
    assert (prediction.best == corpus.manner).mean() > 0.95
    lone = predict(first(0, HIDDEN), verdicts(first(60, 0 * ROWS)))
    assert (lone.best == first(60, 0 * ROWS)).all()


@pytest.mark.parametrize("given", [3, 10, 100])
def test_a_few_labels_do_not_undo_a_good_grader(predict, first, given):
    labels = first(given, HIDDEN)
    labels[:2] = 0, 1
    assert (predict(labels, verdicts(NOISY)).best == HIDDEN).mean() > 0.85


def test_a_class_without_labels_is_still_predicted_by_name(predict, first):
    truth = np.where(ROWS >= 350, 2, HIDDEN)
    assert (predict(first(20, truth), verdicts(truth)).best[350:] == 2).mean() > 0.9


@pytest.mark.parametrize(
    "opinion",
    [
        verdicts(NOISY, ["thumbs up", "thumbs down"]),
        verdicts(1 - NOISY),
        scores(5 - 3 * NOISY + ROWS % 2),
        scores(np.where(ROWS == 399, np.inf, np.exp(20 * NOISY + ROWS % 3))),
    ],
)
def test_labels_teach_what_other_words_and_numbers_mean(predict, first, opinion):
    assert (predict(first(80, HIDDEN), opinion).best == HIDDEN).mean() > 0.85


@pytest.mark.parametrize("opinion", [verdicts(NOISY), scores(NOISY), verdicts(0 * ROWS), scores(0 * ROWS)])
def test_a_useless_grader_does_no_harm(corpus, predict, first, opinion):
    truth = corpus.topic % 3
    alone, aided = (predict(first(100, truth), *some).best == truth for some in ([], [opinion]))
    assert aided.mean() >= alone.mean() - 0.01


@pytest.mark.parametrize("graded", [ROWS < 10, ROWS < 60, ROWS % 3 == 0, ROWS < 0])
def test_ungraded_rows_do_as_well_as_with_no_grader(corpus, predict, first, graded):
    truth = corpus.topic % 3
    opinion = verdicts(np.where(graded, truth, -1))
    alone, aided = (predict(first(60, truth), *some).best == truth for some in ([], [opinion]))
    assert aided[~graded].mean() >= alone[~graded].mean() - 0.02


def test_many_graders_with_gaps_add_up(predict, first):
    random = np.random.default_rng(3)
    noisy = HIDDEN + random.normal(0, 0.6, (5, 400))
    opinions = map(scores, np.where(random.random((5, 400)) < 0.15, np.nan, noisy))
    # Any one of them is right on 80% of the rows that it has.
    assert (predict(first(100, HIDDEN), *opinions).best == HIDDEN).mean() > 0.87


def test_a_rows_own_label_does_not_sway_its_held_out_prediction(corpus, predict, first):
    said = np.where(ROWS == 7, 2, NOISY)
    opinion, labels = verdicts(said, ["a", "b", "said of one row only"]), first(40, HIDDEN)
    one, other = (predict(np.where(ROWS == 7, label, labels), opinion) for label in (0, 1))
    assert abs(one.probabilities[7, 0] - other.probabilities[7, 0]) > 0.3
    np.testing.assert_allclose(one.held_out[7], other.held_out[7], atol=0.1)


def test_the_comparison_counts_shared_words_pairs_and_triples():
    shares = compare(["Río Grande river", "cat", "cat"], ["Nile | the rio grande", "", '["Cat!", null]'])
    np.testing.assert_allclose(shares[0], [2 / 3, 2 / 3, 1 / 2, 1 / 2, 11 / 15, 11 / 14], rtol=1e-6)
    assert np.isnan(shares[1]).all()
    assert (shares[2] == 1).all()
    assert alternatives("[citation needed] | 7") == ["[citation needed]", "7"]


def test_the_regression_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    features, classes = random.normal(size=(80, 2)), random.integers(3, size=80)
    terms = np.einsum("nf,kc->nkcf", features, np.eye(3)).reshape(80, 3, 6)
    weights = fit_logistic(terms, np.eye(3)[classes], Prior(np.zeros(6), np.ones(6))).weights
    expected = LogisticRegression(fit_intercept=False).fit(features, classes).predict_proba(features)
    np.testing.assert_allclose(softmax(terms @ weights, axis=1), expected, atol=0.01)


def queued(corpus, truth, count, *opinions):
    """Return the labels and the prediction after `count` rows from the queue."""
    views = list(corpus.evidence.views.values())
    evidence = corpus.evidence.with_signals([Signal.of_grader(opinion, views) for opinion in opinions])
    labels = np.full(len(truth), -1)
    for _ in range(count // 5):
        rows = suggest(evidence, fit(evidence, labels, NAMES), labels, 5)
        labels[rows] = truth[rows]
    return labels, fit(evidence, labels, NAMES)


def test_shuffled_graders_cost_little_and_seldom_sway_the_queue(corpus):
    truth = corpus.topic % 3
    labels, alone = queued(corpus, truth, 25)
    shuffles = (np.random.default_rng(seed).permutation(truth) for seed in range(8))
    runs = [queued(corpus, truth, 25, verdicts(each)) for each in shuffles]
    assert sum((own == labels).all() for own, _ in runs) >= 6
    assert np.mean([aided.best == truth for _, aided in runs]) >= (alone.best == truth).mean() - 0.03


def test_a_grader_that_the_labels_bear_out_steers_the_queue(predict, first):
    prediction = predict(first(60, HIDDEN), verdicts(NOISY))
    assert (prediction.for_queue(ROWS) == prediction.probabilities).all()


@pytest.mark.parametrize("seed", range(5))
def test_five_lopsided_labels_on_rows_without_a_verdict_do_not_undo_a_grader(predict, seed):
    random, labels = np.random.default_rng(seed), np.full(400, -1)
    rows = [*random.choice(ROWS[HIDDEN == 0], 4, replace=False), random.choice(ROWS[HIDDEN == 1])]
    labels[rows] = HIDDEN[rows]
    assert (predict(labels, verdicts(np.where(labels < 0, NOISY, -1))).best == HIDDEN).mean() > 0.87


def test_the_marginal_likelihood_agrees_with_integration():
    random = np.random.default_rng(0)
    feature = random.normal(size=60)
    classes = (feature + random.normal(size=60) > 0).astype(int)
    terms = np.column_stack([0 * feature, feature])[:, :, None]
    found = fit_logistic(terms, np.eye(2)[classes], Prior(np.zeros(1), np.ones(1))).log_marginal
    weights = np.linspace(-6, 6, 2001)
    likelihoods = expit(np.outer(weights, feature * (2 * classes - 1))).prod(axis=1)
    assert found == pytest.approx(
        np.log(np.average(likelihoods, weights=np.exp(-(weights**2) / 2))), abs=0.05
    )
