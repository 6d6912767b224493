import pytest

from grayzone import GrayzoneError

A, B = '{"id": 1, "response": "Yes"}', '{"id": 2, "response": "No"}'


@pytest.mark.parametrize("name", ["in.json", "in.jsonl"])
@pytest.mark.parametrize(
    "text",
    [
        f"[{A}, {B}]",
        f"{A}\r\n\r\n{B}\r\n",
        f'{{"version": 2, "data": [{A}, {B}]}}',
        f"```json\n[{A}, {B}]\n```",
        '{"id": [1, 2], "response": ["Yes", "No"]}',
        '{"id": {"0": 1, "1": 2}, "response": {"0": "Yes", "1": "No"}}',
    ],
)
def test_one_table_in_the_usual_shapes(read, text, name):
    table = read(text, name)
    assert (table.columns, table.rows) == (["id", "response"], [["1", "Yes"], ["2", "No"]])


def test_values_keep_their_spelling(read):
    text = '{"response": null, "n": 1.10, "big": 12345678901234567890, "ok": true, "l": [1e3, {"a": "é"}]}'
    assert read(text, "in.json").rows == [["", "1.10", "12345678901234567890", "true", '[1e3, {"a": "é"}]']]


def test_nested_missing_and_repeated_fields_all_get_columns(read):
    table = read('{"out": {"text": "Hi"}}\n{"a": "1", "a": "2"}', "in.jsonl")
    assert (table.columns, table.rows) == (["out.text", "a", "a (2)"], [["Hi", "", ""], ["", "1", "2"]])


@pytest.mark.parametrize(
    "text",
    [
        '{"response": "Hi", "tools": [{"n": 1}, {"n": 2}]}',
        '{"prompt": {"text": "Hi", "n": 1}, "response": {"text": "Hello", "n": 2}}',
    ],
)
def test_a_lone_record_stays_one_row(read, text):
    assert len(read(text, "in.json").rows) == 1


def test_half_an_emoji_is_kept_as_spelled(read):
    assert read(r'{"response": "Hi \ud83d"}', "in.json").rows == [[r"Hi \ud83d"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f'{A}\n{{"id": 2, "resp', "line 2"),
        (f"[{A}, 3]", "Record 2 .* not an object"),
        ("[" * 100_000, "nested too deeply"),
        ('{"id": [1], "response": ["Yes", "No"]}', "'id' has 1, 'response' has 2"),
    ],
    ids=["cut off", "no object", "deep", "uneven columns"],
)
def test_broken_json_is_refused_with_the_place(read, text, cause):
    with pytest.raises(GrayzoneError, match=cause):
        read(text, "in.jsonl")
