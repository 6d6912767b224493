import pytest

from grayzone import GrayzoneError
from grayzone.sources.read import read_table


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_usual_encodings_give_the_same_text(read, encoding):
    table = read("response\nI can’t — café\n".encode(encoding), "IN.CSV")
    assert (table.columns, table.rows) == (["response"], [["I can’t — café"]])
    assert bool(table.remarks) == (encoding == "windows-1252")


@pytest.mark.parametrize(
    ("text", "name"), [("", "a.csv"), ("response\n", "a.csv"), ("[]", "a.json"), ("\n", "a.jsonl")]
)
def test_a_file_with_no_rows_says_so(read, text, name):
    with pytest.raises(GrayzoneError, match=f"{name} has no rows"):
        read(text, name)


def test_an_unknown_format_lists_the_known_ones(read):
    with pytest.raises(GrayzoneError, match=r"\.csv, .*\.jsonl"):
        read("PK", "in.docx")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(GrayzoneError, match=r"Cannot read .*gone\.csv"):
        read_table(tmp_path / "gone.csv")


def test_a_code_fence_inside_a_response_is_kept(read):
    assert read('response\n"```py\nx = 1\n```"\n').rows == [["```py\nx = 1\n```"]]
