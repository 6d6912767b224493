import unicodedata

import pandas as pd
import pytest

from grayzone import Project
from grayzone.subsets.patterns import Matcher, Sought, searchable
from grayzone.subsets.syntax import Value


def apart(text):
    return unicodedata.normalize("NFD", text)


def found_and_marked(query, text):
    found = Matcher(Value(query)).found_in(searchable(["-", text, "", "→"])).tolist()
    assert found[:1] + found[2:] == [False] * 3
    return found[1], [text[start:end] for start, end in Sought([Value(query)]).finditer(text)]


@pytest.mark.parametrize(
    "spellings",
    [
        ("عذرا", "عذرًا", "عـــذرا", "عُذْرًا", "ﻋﺬﺭﺍ"),
        ("اسف", "آسف", "أسف", apart("آسِف")),
        ("لا", "ﻻ", "لَا"),
        ("שלום", "שָׁלוֹם"),
        ("LAN", "ＬＡＮ", "ｌａｎ", "l\u200ba\u00adn", "𝐋𝐀𝐍"),
        ("カレー", "ｶﾚｰ"),
        ("ガス", "ｶﾞｽ", apart("ガス")),
        ("注意:火", "注意：火"),
        ("Việt", apart("việt"), "VIỆT"),
        ("한국", apart("한국")),
        ("office", "oﬃce", "oﬀice"),
        ("can't [a-z]^", "can’t\u00a0［a-z］^"),
    ],
)
def test_each_spelling_finds_and_marks_every_other(spellings):
    for query in spellings:
        for text in spellings:
            assert found_and_marked(query, text) == (True, [text])
            assert found_and_marked(query, f"ﬁ ﾊﾟ😀 {text} e\u0301") == (True, [text])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("か", "が"), ("か", apart("が")), ("カ", "ｶﾞ"), ("ﾊﾞｽ", "パス"), ("कम", "काम"), ("कुल", "कल"),
        ("กิน", "กัน"), ("ไม่มี", "ไม้มี"), ("cafe", apart("café")), ("가", apart("각")), ("102", "10²"),
        ("على", "علي"), ("\u200b", "a"),
    ],
)  # fmt: skip
def test_different_words_stay_apart(first, second):
    assert found_and_marked(first, second) == found_and_marked(second, first) == (False, [])


@pytest.mark.parametrize("text", ["\u200b", "長い文。" * 75, "Long café. " * 500])
def test_an_invisible_character_or_a_long_text_finds_itself(text):
    assert found_and_marked(text, f"a{text}b") == (True, [text])


def test_a_full_width_colon_ends_a_name_or_is_text(tmp_path):
    frame = pd.DataFrame({"response": ["注意:ｶﾚｰ", "注意：ガス", "なし"], "種類": ["ＬＡＮ", "wan", "wan"]})
    frame.to_csv(tmp_path / "rows.csv", index=False)
    with Project.create(tmp_path / "p.grayzone", [tmp_path / "rows.csv"], response="response") as project:
        expected = {"response：カレー": [0], "種類：lan": [0], "-種類：ｗａｎ": [0], "注意：カレー": [0]}
        expected |= {"注意:ガス": [1], "-注意：ガス": [0, 2], "注意：": [0, 1]}
        assert {query: list(project.find(query)) for query in expected} == expected
