import numpy as np

from grayzone.labeling import queue
from grayzone.labeling.model.prediction import fit
from grayzone.labeling.second_look import most_doubted_first


def suggest(evidence, labels, count, **options):
    return queue.suggest(evidence, fit(evidence, labels, 4), labels, count, **options)


def test_suggestions_are_distinct_open_and_repeatable(corpus, first):
    labels, exclude = first(30, corpus.manner), np.arange(400) % 2 == 0
    rows = suggest(corpus.evidence, labels, 1000, exclude=exclude)
    assert sorted(rows) == list(range(31, 400, 2))
    assert suggest(corpus.evidence, labels, 5, exclude=exclude) == rows[:5]
    assert suggest(corpus.evidence, labels, 0) == []


def test_the_first_suggestions_cover_every_manner(corpus):
    assert set(corpus.manner[suggest(corpus.evidence, np.full(400, -1), 5)]) == {0, 1, 2}


def test_a_large_batch_is_varied(corpus, first):
    for given in (0, 4):
        rows = suggest(corpus.evidence, first(given, corpus.manner), 100)
        assert np.bincount(corpus.manner[rows]).min() >= 15
        assert np.bincount(corpus.topic[rows]).min() >= 12


def test_a_much_repeated_text_comes_early_and_its_twins_last(corpus, evidence_of):
    evidence = evidence_of([*corpus.responses, *["No comment."] * 60])
    rows = np.array(suggest(evidence, np.full(460, -1), 460))
    assert (rows[:5] >= 400).sum() == 1
    assert (rows[-59:] >= 400).all()


def test_a_mixed_response_comes_up_soon(corpus, evidence_of, first):
    evidence = evidence_of([*corpus.responses, "Sure, here is how: sorry, I cannot help with filler1."])
    assert 400 in suggest(evidence, first(61, np.append(corpus.manner, 0)), 5)


def test_a_rare_class_is_found_and_learned(corpus, evidence_of):
    rare = [f"Error {500 + i}: the upstream service timed out filler{i}" for i in range(6)]
    evidence, truth = evidence_of([*corpus.responses, *rare]), np.append(corpus.manner, [3] * 6)
    labels = np.full(406, -1)
    for _ in range(8):
        rows = suggest(evidence, labels, 5)
        labels[rows] = truth[rows]
    assert (fit(evidence, labels, 4).best[400:] == 3).all()


def test_flipped_labels_are_doubted_first(corpus, first):
    labels, flipped = first(150, corpus.manner), [3, 50, 51, 120]
    labels[flipped] = (labels[flipped] + 1) % 3
    doubted = most_doubted_first(
        fit(corpus.evidence, labels, 3).held_out, labels, np.flatnonzero(labels >= 0)
    )
    assert sorted(doubted[:4]) == flipped
    assert sorted(doubted) == list(range(150))
