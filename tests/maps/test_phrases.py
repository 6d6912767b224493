import pytest

from grayzone.maps.phrases import clip, join_tokens, phrase_table, tokens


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


def test_the_table_holds_shared_phrases_and_applies_to_new_texts():
    table = phrase_table([["a", "b", "a"], ["a", "b", "c"], ["d"]])
    assert table.phrases == ["a", "a b", "b"]
    assert table.presence.toarray().tolist() == [[1, 1, 1], [1, 1, 1], [0, 0, 0]]
    assert table.presence_in([["b", "a", "z"]]).toarray().tolist() == [[1, 0, 1]]


def test_empty_texts_still_get_a_column():
    assert phrase_table([[], []]).presence.shape == (2, 1)
