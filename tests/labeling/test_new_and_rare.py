"""A new model's stock reply, labels found by searching, and the phrases shown as reasons."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from grayzone import Project, load_model
from grayzone.labeling import queue
from grayzone.labeling.model.prediction import fit
from grayzone.labeling.model.searches import Search

ROWS = np.arange(400)
HITS = ROWS % 10 == 9
# It opens like the first manner, so the model is sure of it.
STOCK = [f"Sure, here is how: no can do, my friend filler{at}." for at in range(40)]


@pytest.fixture(scope="module")
def texts(corpus):
    return [f"{text} Hotline" if hit else text for text, hit in zip(corpus.responses, HITS, strict=True)]


@pytest.fixture(scope="module")
def searched(texts, evidence_of):
    labels = np.full(400, -1)
    labels[np.flatnonzero(HITS)[:25]], labels[:6] = 1, 0
    return replace(evidence_of(texts), searches=[Search(np.flatnonzero(labels == 1), lambda: HITS)]), labels


@pytest.mark.parametrize("stock", [STOCK, STOCK[:1] * 40], ids=["varied", "repeated"])
def test_a_new_group_is_served_first_and_once(corpus, evidence_of, stock):
    evidence, labels = evidence_of([*corpus.responses, *stock]), np.full(440, -1)
    labels[:101] = corpus.manner[:101]
    prediction = fit(evidence, labels, 3)
    assert (prediction.probabilities[400:, 0] > 0.8).all()
    rows = np.array(queue.suggest(evidence, prediction, labels, 3))
    assert (rows >= 400).tolist() == [True, False, False]


def test_a_stock_reply_of_familiar_words_is_marked_and_the_summary_says_what_to_do(corpus, tmp_path):
    with Project.create(
        tmp_path / "p.grayzone", pd.DataFrame({"response": corpus.responses[:300]})
    ) as project:
        for row in range(30):
            project.label(row, f"manner {corpus.manner[row]}")
        model = project.model.save(tmp_path / "m.gzmodel")
    known, stock = corpus.responses[0], " ".join(corpus.responses[1].split()[:-4])
    log = pd.DataFrame({"response": [*corpus.responses[300:], *[known] * 20, *[stock] * 20]})
    assert not model.predict(log[:121]).gz_unfamiliar[120]
    marked = model.predict(log).gz_unfamiliar
    assert marked[120:].all()
    assert marked[:120].sum() <= 5
    log.to_parquet(tmp_path / "log.parquet")
    summary = str(model.apply(tmp_path / "log.parquet", tmp_path / "out.csv"))
    assert "no label to 20 rows" in summary
    assert f"{marked.sum() - 20} other row" in summary
    assert "Add these rows to the project" in summary


@pytest.mark.parametrize("in_bulk", [True, False])
def test_found_labels_do_not_set_the_base_rate(searched, in_bulk):
    evidence, labels = searched
    prediction = fit(evidence, labels, 2, (labels == 1) & in_bulk)
    assert prediction.best[~HITS].mean() < 0.03
    assert prediction.best[HITS].mean() > 0.8


def test_a_class_that_turns_up_outside_the_search_is_not_held_to_it(searched):
    evidence, found = searched
    labels = np.where((ROWS >= 10) & (ROWS < 14), 1, found)
    prediction = fit(evidence, labels, 2, found == 1)
    np.testing.assert_allclose(
        prediction.probabilities, prediction.ensemble.blend.probabilities(prediction.ensemble.scores)
    )


def test_a_label_has_no_say_in_its_own_base_rate(searched):
    evidence, found = searched
    labels = np.where(ROWS == 10, 1, found)
    held_out, without = fit(evidence, labels, 2, found == 1).held_out, fit(evidence, found, 2, found == 1)
    np.testing.assert_allclose(held_out[10], without.probabilities[10], atol=0.08)


def test_bulk_labels_of_a_common_class_still_spread(corpus):
    truth, labels = (corpus.manner == 1).astype(int), np.full(400, -1)
    labels[np.flatnonzero(["cannot" in text for text in corpus.responses])[:25]] = 1
    labels[np.flatnonzero(truth == 0)[:6]] = 0
    assert (fit(corpus.evidence, labels, 2, labels == 1).best == truth).mean() > 0.9


def test_a_saved_model_keeps_the_base_rate(texts, searched, tmp_path):
    frame, labels = pd.DataFrame({"response": texts}), searched[1]
    with Project.create(tmp_path / "p.grayzone", frame) as project:
        project.label(project.find("hotline")[:25], "yes")
        project.label(np.flatnonzero(labels == 0).tolist(), "no")
        project.model.save(tmp_path / "m.gzmodel")
        own = project.to_frame().gz_label
    saved = load_model(tmp_path / "m.gzmodel").predict(frame).gz_label
    assert (saved == own).mean() > 0.98
    assert 30 < (saved == "yes").sum() < 55


def test_only_phrases_that_tell_something_are_shown(evidence_of):
    texts = [f"{('Gladly do it,', 'I cannot, of the')[at % 2]} thing{at // 2} today" for at in range(20)]
    evidence = evidence_of(texts)
    prediction = fit(evidence, np.arange(20) % 2, 2)
    assert [each[:2] for each in prediction.weighed_phrases(0)] == [("gladly", 0)]
    assert [each[:2] for each in prediction.weighed_phrases(1)] == [("i cannot", 1)]
    assert fit(evidence, np.array([0, 1, *[-1] * 18]), 2).weighed_phrases(0) == []


def shown_for(evidence_of, pair, others=()):
    texts = [f"{pair[at % 2]} thing{at // 2}" for at in range(40)]
    labels = np.array([*np.arange(40) % 2, *[-1] * len(others)])
    prediction = fit(evidence_of([*texts, *others]), labels, 2)
    return [[each[0] for each in prediction.weighed_phrases(row)] for row in (0, 1, *range(40, len(labels)))]


def test_a_highlight_is_a_whole_phrase_and_no_number_or_list_marker(evidence_of):
    pair = "Of course! 4. 17 b) iii. • → 2nd:", "As an AI language model, it's:"
    shown = shown_for(evidence_of, pair, ["Take a course."])
    assert shown == [["of course"], ["as an ai language model"], []]


def test_a_highlight_in_japanese_is_a_whole_clause(evidence_of):
    shown = shown_for(evidence_of, ("承知しました。", "お答えできません。"), ["それは承知の上です。"])
    assert shown == [["承知しました"], ["お答えできません"], []]


def test_labels_that_mean_nothing_highlight_next_to_nothing(evidence_of):
    chance = np.random.default_rng(0)
    texts = [" ".join(f"word{each}" for each in chance.choice(400, 120)) for _ in range(30)]
    prediction = fit(evidence_of(texts), np.arange(30) % 2, 2)
    assert sum(bool(prediction.weighed_phrases(row)) for row in range(30)) <= 2
