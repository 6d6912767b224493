"""Each member's shortcuts against the long way round."""

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import multivariate_normal
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import MultinomialNB

from grayzone.labeling.model import linear, propagation
from grayzone.labeling.model.bayes import Bayes
from grayzone.labeling.model.examples import TrainingSet
from grayzone.labeling.model.views import dot_products
from grayzone.labeling.model.weighting import INTERCEPT, Weighting, weigh_views


@pytest.fixture
def examples(corpus, first):
    return TrainingSet.from_labels(
        first(30, corpus.manner), corpus.evidence.point_of_row, np.arange(400) % 4 == 0
    )


def without(examples, index):
    return examples.take(np.arange(len(examples)) != index)


@pytest.mark.parametrize("points_per_reached", [0, 3, 400])
def test_propagation_is_the_sum_of_damped_walks(corpus, examples, monkeypatch, points_per_reached):
    monkeypatch.setattr(propagation, "_POINTS_PER_REACHED", points_per_reached)
    step = propagation.DAMPING * corpus.evidence.graph.toarray()
    identity = np.eye(len(step))
    walks = np.linalg.solve(identity - step, identity - np.linalg.matrix_power(step, propagation.STEPS + 1))
    expected = walks[:, examples.points] @ examples.masses
    np.testing.assert_allclose(propagation.spread(corpus.evidence.graph, examples), expected, atol=1e-9)


def test_held_out_propagation_and_bayes_equal_refitting(corpus, examples):
    graph, table = corpus.evidence.graph, corpus.evidence.phrases
    arrived, scores = (
        propagation.Walks(graph, examples.points).held_out(examples.masses),
        Bayes(table, examples).held_out_scores(),
    )
    for index, point in enumerate(examples.points):
        others = without(examples, index)
        np.testing.assert_allclose(arrived[index], propagation.spread(graph, others)[point], atol=1e-9)
        refitted = table.evenly_weighted[point] @ Bayes(table, others).coefficients
        np.testing.assert_allclose(scores[index], refitted[0] - refitted.mean(), atol=1e-4)


def test_bayes_is_multinomial_naive_bayes(corpus, examples):
    phrases = corpus.evidence.phrases.evenly_weighted
    reference = MultinomialNB(alpha=0.3).fit(
        phrases[examples.points].sign(), examples.classes, examples.weights
    )
    np.testing.assert_allclose(
        Bayes(corpus.evidence.phrases, examples).coefficients.T, reference.feature_log_prob_, atol=1e-4
    )


def test_a_sample_of_bulk_labels_carries_the_weight_of_all():
    labels = np.arange(1000) % 2
    examples = TrainingSet.from_labels(labels, np.arange(1000), bulk=np.arange(1000) >= 10)
    thinned = examples.thinned(20)
    assert (len(thinned), thinned.rows[thinned.weights == 1].tolist()) == (50, list(range(10)))
    np.testing.assert_allclose(thinned.masses.sum(axis=0), examples.masses.sum(axis=0))


def test_linear_model_is_ridge_regression_on_the_weighted_views(corpus, examples):
    views = list(corpus.evidence.views.values())
    weighting = Weighting(np.array([view.prior_weight for view in views]), 0.3)
    columns = [view.prior_weight**0.5 * sparse.csr_matrix(view.of_rows(np.arange(400))) for view in views]
    table = sparse.hstack([*columns, np.full((400, 1), INTERCEPT**0.5)]).toarray()

    def ridge(known):
        regression = Ridge(alpha=0.3, fit_intercept=False)
        scores = regression.fit(table[known.rows], known.one_hot, known.weights).predict(table)
        return scores - scores.mean(axis=1, keepdims=True)

    tables = [view.of_rows(examples.rows) for view in views]
    similarities = np.array([dot_products([each]) for each in tables])
    duals, held_out = linear.solve_exactly(weighting.covariance(similarities, examples.weights), examples)
    np.testing.assert_allclose(
        linear.Linear.from_duals(tables, weighting, duals).scores(views), ridge(examples), atol=1e-4
    )
    np.testing.assert_allclose(linear.solve_iteratively(views, weighting, examples), duals, atol=0.02)
    solver = linear.Solver(views, weighting, np.arange(200))
    np.testing.assert_allclose(solver.duals(examples), duals, atol=1e-4)
    for index in (0, 1, 17):
        refitted = ridge(without(examples, index))[examples.rows[index]]
        np.testing.assert_allclose(held_out[index], refitted, atol=1e-4)


def test_dot_products_are_whole_where_they_are_worked_out_in_bands():
    table = sparse.random(1100, 300, 0.02, format="csr", dtype=np.float32, random_state=0)
    np.testing.assert_allclose(dot_products([table]), table.toarray() @ table.toarray().T, atol=1e-5)


def test_the_view_that_explains_the_labels_gains_weight_and_support():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(2, 80, 3)).astype(np.float32) / 3
    similarities = features @ features.transpose(0, 2, 1)
    examples = TrainingSet.from_labels((features[1, :, 0] > 0).astype(int), np.arange(80))
    weighting = weigh_views(similarities, Weighting(np.array([1.0, 0.3])), examples)
    assert weighting.views[1] > weighting.views[0]

    def log_likelihood(covariance):
        targets = examples.classes - examples.classes.mean()
        scale = targets @ np.linalg.solve(covariance, targets) / len(targets)
        return multivariate_normal(cov=scale * covariance).logpdf(targets)

    gain = log_likelihood(weighting.covariance(similarities, examples.weights))
    gain -= log_likelihood(np.eye(80) + INTERCEPT)
    prior_cost = (np.log([*weighting.views, weighting.noise]) - np.log([1.0, 0.3, 0.2])) ** 2 / 2
    assert weighting.support == pytest.approx(gain - prior_cost.sum(), abs=0.01)


def test_a_sample_keeps_rare_classes_and_prefers_hand_labels():
    labels = np.array([1, 1] + [0] * 998)
    examples = TrainingSet.from_labels(labels, np.arange(1000), bulk=np.arange(1000) < 500)
    sample = examples.take(examples.sample(100))
    assert len(set(sample.rows)) == 100
    assert sample.classes.sum() == 2
    assert (sample.weights == 1).sum() > 75
