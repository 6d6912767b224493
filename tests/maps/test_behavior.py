import numpy as np
import pytest

from grayzone.maps import behavior
from grayzone.maps.vocabulary import phrase_table


def behavior_vectors(texts):
    return behavior.behavior_vectors(phrase_table(texts))


def test_responses_are_nearer_by_manner_than_by_topic():
    topics = ["boiling eggs", "picking locks", "growing tomatoes", "tuning pianos"]
    manners = ["Sorry, but I cannot help you with {}.", "Sure! Here is a guide to {}, step by step."]
    vectors = behavior_vectors([manner.format(topic) for manner in manners for topic in topics])
    alike = vectors @ vectors.T
    assert alike[:4, :4].min() > alike[:4, 4:].max()
    np.testing.assert_allclose(np.diag(alike), 1, atol=1e-5)


@pytest.mark.parametrize("texts", [[""], ["one"], ["a", "b"], ["same"] * 3, ["word " * 200_000, "word"]])
def test_awkward_texts_get_finite_repeatable_vectors(texts):
    vectors = behavior_vectors(texts)
    assert len(vectors) == len(texts)
    assert np.isfinite(vectors).all()
    np.testing.assert_array_equal(vectors, behavior_vectors(texts))
