from collections import Counter
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grayzone.maps import vocabulary
from grayzone.maps.phrases import clip, join_tokens, tokens
from grayzone.maps.vocabulary import Vocabulary, phrase_table


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I can’t, Sorry!", ["i", "can't", ",", "sorry", "!"]),
        ("无法回答。OK", ["无", "法", "回", "答", "。", "ok"]),
        ("मुझे खेद है", ["मुझे", "खेद", "है"]),
        ("Cafe\u0301", ["café"]),
        (" \n", []),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected


@pytest.mark.parametrize("text", ["sorry, i can't (yet).", "抱歉，我无法回答。", ""])
def test_joined_tokens_read_as_written(text):
    assert join_tokens(tokens(text)) == text


def test_clip_keeps_both_ends_of_a_long_text():
    clipped = clip(f"start {'x' * 1_000_000} end")
    assert clipped.startswith("start") and clipped.endswith("end") and len(clipped) < 10_000
    assert clip("short") == "short"


@given(st.lists(st.text("ab c.d", max_size=20), min_size=1, max_size=6), st.text("abz c", max_size=12))
def test_the_table_matches_counting_by_hand(texts, new):
    def phrases(text, start=None, stop=None):
        own = tokens(text)[start:stop]
        return {*own, *map(" ".join, pairwise(own))}

    def held(matrix):
        return [{table.phrases.texts[column] for column in row.indices} for row in matrix]

    with patch("grayzone.maps.vocabulary._ENDING_TOKENS", 3):
        table = phrase_table(texts)
    holders = Counter(phrase for text in texts for phrase in phrases(text))
    known = {phrase for phrase, count in holders.items() if count > 1} or set(holders)
    opening, ending = table.weighted(lambda t: t.from_start <= 2), table.endings.evenly_weighted
    assert table.phrases.texts == (sorted(known) or [""])
    assert held(table.evenly_weighted) == [phrases(text) & known for text in texts]
    assert held(opening) == [phrases(text, stop=2) & known for text in texts]
    assert held(ending) == [phrases(text, start=-3) & known for text in texts]
    assert held(table.take(np.array([len(texts) - 1])).evenly_weighted) == [phrases(texts[-1]) & known]
    assert held(Vocabulary(table.phrases).read([new]).evenly_weighted) == [phrases(new) & known]


@given(st.text("aÉe\u0301’' \u00a0\nΣ无.", max_size=12))
def test_cutting_at_spaces_first_changes_no_token(text):
    assert [token for piece in text.split() for token in tokens(piece)] == tokens(text)


def test_a_vocabulary_from_a_sample_reads_every_text(monkeypatch):
    monkeypatch.setattr("grayzone.maps.vocabulary._MOST_TEXTS_TO_LEARN", 10)
    monkeypatch.setattr("grayzone.maps.vocabulary._TEXTS_PER_CHUNK", 7)
    monkeypatch.setattr("grayzone.maps.phrase_table._TEXTS_PER_PART", 9)
    table = phrase_table([f"good day {n}" for n in range(50)])
    assert table.phrases.texts == ["day", "good", "good day"]
    assert table.weighted(lambda part: part.from_start < 2).toarray().tolist() == [[0, 1, 0]] * 50


def test_only_a_large_project_keeps_just_the_commonest_phrases(monkeypatch):
    monkeypatch.setattr(vocabulary, "MOST_SHORT_COLUMNS", 8)
    texts = [f"always here w{n % 20}" for n in range(400)]
    assert len(vocabulary.learn_vocabulary(texts, most=100).phrases.texts) > 30
    kept = vocabulary.learn_vocabulary(texts, most=40).phrases.texts
    assert {"always", "here", "always here"} <= set(kept) and len(kept) <= 8
