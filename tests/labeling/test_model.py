import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from grayzone.labeling import queue
from grayzone.labeling.model import ensemble, view_features
from grayzone.labeling.model.evidence import build_evidence, read_prompts
from grayzone.labeling.model.prediction import fit
from grayzone.labeling.second_look import most_doubted_first
from grayzone.maps import parallel


@pytest.mark.parametrize("task", ["manner", "topic", "asker"])
def test_learns_whichever_aspect_the_labels_follow(corpus, first, task):
    truth = getattr(corpus, task)
    prediction = fit(corpus.evidence, first(100, truth), 4)
    assert (prediction.best == truth)[100:].mean() > 0.95


def test_a_fit_takes_one_thread_and_gives_the_callers_back(corpus, first, monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    seen, blend = [], ensemble.fit_blend
    monkeypatch.setattr(ensemble, "fit_blend", lambda *given: seen.append(threads()) or blend(*given))
    with threadpool_limits(2):
        before = threads()
        fit(corpus.evidence, first(20, corpus.manner), 3)
        assert threads() == before
    assert seen == [{1}]


def test_learns_from_embeddings(corpus, first):
    truth = np.random.default_rng(1).integers(2, size=400)
    behavior = corpus.evidence.behavior
    evidence = build_evidence(corpus.evidence.phrases, np.arange(400), read_prompts([""] * 400), behavior)
    evidence = evidence.with_topic(np.eye(2)[truth])
    assert (fit(evidence, first(60, truth), 2).best == truth).mean() > 0.95


def test_learns_a_script_without_spaces(evidence_of, first):
    rng, truth = np.random.default_rng(0), np.arange(60) % 2
    endings = ["".join(rng.choice(list("山川草木花鳥風月雨雪"), 10)) for _ in truth]
    texts = [("好的方法如下", "抱歉我无法回答")[kind] + end for kind, end in zip(truth, endings, strict=True)]
    assert (fit(evidence_of(texts), first(6, truth), 2).best == truth).all()


def test_random_labels_fall_back_to_the_majority(corpus, first):
    truth = (np.random.default_rng(0).random(400) < 0.3).astype(int)
    prediction = fit(corpus.evidence, first(200, truth), 2)
    assert (prediction.best[200:] == 0).mean() > 0.95
    assert prediction.probabilities[200:, 0].mean() == pytest.approx(0.7, abs=0.08)


def test_confidence_matches_accuracy_under_label_noise(corpus, first):
    rng = np.random.default_rng(0)
    truth = np.where(rng.random(400) < 0.3, rng.integers(3, size=400), corpus.manner)
    prediction = fit(corpus.evidence, first(200, truth), 3)
    assert prediction.probabilities[200:].max(axis=1).mean() == pytest.approx(0.8, abs=0.08)


def test_nothing_is_known_without_labels(corpus):
    for class_count in (0, 3):
        prediction = fit(corpus.evidence, np.full(400, -1), class_count)
        assert (prediction.best == -1).all()
        assert not prediction.probabilities.any()
        assert not prediction.held_out.any()
        assert prediction.weighed_phrases(0) == []


def test_one_class_alone_predicts_nothing(evidence_of):
    evidence = evidence_of(["yes of course", "yes of course indeed", "nein danke", "nein danke sehr"])
    assert fit(evidence, np.array([1, -1, -1, -1]), 2).best.tolist() == [-1, -1, -1, -1]


def test_a_class_without_labels_has_no_probability(corpus, first):
    prediction = fit(corpus.evidence, first(40, corpus.manner + 1), 5)
    assert set(prediction.opinions()) == {"Propagation", "Naive Bayes", "Linear model"}
    for probabilities in (prediction.probabilities, prediction.held_out, *prediction.opinions().values()):
        assert not probabilities[:, [0, 4]].any()
        assert (probabilities.argmax(axis=1) == corpus.manner + 1).mean() > 0.9


def test_every_member_moves_the_blend(corpus, first):
    trained = fit(corpus.evidence, first(20, corpus.manner), 3).ensemble
    for member in ("arrived", "bayes", "linear"):
        silenced = trained.scores._replace(**{member: np.zeros((400, 3))})
        change = trained.blend.probabilities(silenced) - trained.blend.probabilities(trained.scores)
        assert np.abs(change).max() > 1e-3


def test_a_hand_label_outweighs_bulk_labels_on_its_twins(evidence_of):
    evidence = evidence_of(["the same words"] * 5 + ["something else"])
    labels = np.array([0, 0, 0, 1, -1, -1])
    assert fit(evidence, labels, 2).best[4] == 0
    assert fit(evidence, labels, 2, bulk=labels == 0).best[4] == 1


def test_held_out_is_close_to_fitting_without_the_label(corpus, first):
    labels = first(80, corpus.manner)
    labels[0] = (labels[0] + 1) % 3
    held_out = fit(corpus.evidence, labels, 3).held_out
    for row in range(4):
        refitted = fit(corpus.evidence, np.where(np.arange(400) == row, -1, labels), 3)
        np.testing.assert_allclose(held_out[row], refitted.probabilities[row], atol=0.06)


def test_many_labels_are_all_learned_from_without_the_cubic_step(corpus, first, monkeypatch):
    monkeypatch.setattr(ensemble, "_MOST_TO_SOLVE_EXACTLY", 40)
    labels = first(300, corpus.topic)
    labels[7] = (labels[7] + 1) % 4
    prediction = fit(corpus.evidence, labels, 4)
    assert (prediction.best == corpus.topic)[300:].mean() > 0.95
    assert most_doubted_first(prediction.held_out, labels, np.flatnonzero(labels >= 0))[0] == 7


def test_weighed_phrases_come_from_the_row_and_speak_for_its_class(corpus, first):
    prediction = fit(corpus.evidence, first(100, corpus.manner + 1), 4)
    phrase, label_class, weight = prediction.weighed_phrases(201)[0]
    assert phrase in corpus.responses[201].lower()
    assert label_class == corpus.manner[201] + 1
    assert weight > 0


def test_the_same_input_gives_the_same_prediction(corpus, evidence_of, first):
    one, two = (fit(evidence_of(corpus.responses), first(30, corpus.manner), 3) for _ in range(2))
    np.testing.assert_array_equal(one.probabilities, two.probabilities)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "texts",
    [["one"], [""], ["a", "b"], ["", " ", "!"], ["same"] * 5, ["word " * 200_000, "x" * 1_000_000, "b"]],
    ids=["one", "empty", "two", "blank", "identical", "huge"],
)
@pytest.mark.parametrize("given", range(4))
@pytest.mark.parametrize("with_prompts", [False, True])
def test_awkward_projects(evidence_of, first, texts, given, with_prompts):
    evidence = evidence_of(texts, ["", "?", "?", "why", ""][: len(texts)] if with_prompts else None)
    labels = first(given, np.arange(len(texts)))
    prediction = fit(evidence, labels, 3)
    for probabilities in (prediction.probabilities, prediction.held_out, *prediction.opinions().values()):
        assert probabilities.shape == (len(texts), 3)
        assert set(probabilities.sum(axis=1).round(5)) <= {0, 1}
    assert ((prediction.uncertainty >= 0) & (prediction.uncertainty <= 1 + 1e-9)).all()
    assert sorted(queue.suggest(evidence, prediction, labels, 10)) == np.flatnonzero(labels < 0).tolist()
    assert (
        sorted(most_doubted_first(prediction.held_out, labels, np.flatnonzero(labels >= 0)))
        == np.flatnonzero(labels >= 0).tolist()
    )
    for row in range(len(texts)):
        prediction.weighed_phrases(row)


def test_a_large_table_gives_the_same_without_its_matrices(corpus, first, evidence_of, monkeypatch):
    """Five classes take two passes. Some texts are twins or empty, and prompts recur."""
    responses = [*corpus.responses, "", *corpus.responses[:20]]
    prompts = [f"prompt {row % 300}" for row in range(len(responses))]
    labels = first(40, np.arange(len(responses)) % 5)
    labels[:30] = corpus.manner[:30]
    small = fit(evidence_of(responses, prompts), labels, 5)
    monkeypatch.setattr(view_features, "FEWEST_TO_COMPILE", 0)
    monkeypatch.setattr(parallel, "_ROWS_PER_PART", 100)
    large = fit(evidence_of(responses, prompts), labels, 5)
    assert "matrix" not in vars(large.evidence.views["manner"].features)
    for one, other in zip(small.ensemble.scores[:3], large.ensemble.scores[:3], strict=True):
        np.testing.assert_allclose(one, other, atol=1e-4)
    np.testing.assert_allclose(large.probabilities, small.probabilities, atol=1e-4)


def test_siblings_are_the_other_responses_to_the_prompt(corpus):
    behavior, points = corpus.evidence.behavior, np.array([0, 1, 1, 2, 3])
    siblings = view_features.Siblings(behavior, points, np.array([0, 0, 0, 1, 2]), np.arange(5) < 3)
    usual = behavior[points].mean(axis=0)
    expected = [behavior[1] - usual, *[behavior[:2].mean(axis=0) - usual] * 2, 0 * usual, 0 * usual]
    np.testing.assert_allclose(siblings[np.arange(5)], expected, atol=1e-6)
    vectors = behavior[:2]
    product = siblings.product(vectors, vectors @ behavior[:4].T)
    np.testing.assert_allclose(product, vectors @ np.transpose(expected), atol=1e-6)
