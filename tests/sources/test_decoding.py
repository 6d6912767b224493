import gzip

import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.sources.read import read_tables

ONE_BAD_BYTE = "response\ncafé\nnaïve ".encode() + b"\xff\n"


TEXTS = ["café", "can’t", "对不起", "Привет", "नमस्ते", "ก็ได้", "😀", "Zażółć gęślą", "Teşekkür", "مرحبا"]
SHAPES = {
    "a.csv": "id,response\n1,{0}\n2@,{0}\n",
    "a.json": '[\n{{"response": "{0}"}},\n{{"id": "@", "response": "{0}"}}]',
    "a.jsonl.gz": '\n{{"response": "{0}"}}\n{{"id": "@", "response": "{0}"}}',
}


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("bad", [b"\xff", b"\xe9", b"\x81", b"\xe2\x80"])
def test_a_bad_byte_is_refused_by_its_line_and_the_advice_reads_the_rest(tmp_path, name, bad):
    for text in TEXTS:
        content = SHAPES[name].format(text).encode().replace(b"@", bad)
        (path := tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        with pytest.raises(GrayzoneError, match=r"Line 3 of .*--encoding utf-8 reads the rest"):
            read_tables([path])
        (table,) = read_tables([path], encoding="utf-8")
        assert [row[table.columns.index("response")] for row in table.rows] == [text, text]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_cut_within_a_character_is_refused(read, encoding):
    with pytest.raises(GrayzoneError, match=r"Line 3 of .* cut off"):
        read("response\nDésolé\n对不起".encode(encoding)[:-1])


@pytest.mark.parametrize(
    "text", ["„Spaß“", "CAFÉ’S café", "«\xa0café\xa0»", "NÃO SÃO", "5°±2° ½ €", "voilà…"]
)
def test_windows_1252_is_read_even_where_some_bytes_could_be_utf_8(read, text):
    assert read(f"response\n{text}\n".encode("windows-1252")).rows == [[text]]


def test_a_named_encoding_replaces_only_the_bad_byte(tmp_path):
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for path in paths:
        path.write_bytes(ONE_BAD_BYTE)
    target = str(tmp_path / "p.grayzone")
    main(["import", str(paths[0]), "-o", target, "--encoding", "utf-8"])
    main(["add", target, str(paths[1]), "--encoding", "UTF8"])
    with Project.open(target) as project:
        assert [each.text for each in project.responses] == ["café", "naïve \ufffd"] * 2
        assert "1 unreadable character, the first on line 3" in project.remarks[0]


@pytest.mark.parametrize(
    ("written", "named"), [("utf-8-sig", "utf-8"), ("utf-16-le", "utf-16-le"), ("cp932", "shift_jis")]
)
def test_a_file_in_the_named_encoding_needs_no_remark(tmp_path, written, named):
    (tmp_path / "a.csv").write_bytes("response\n表です\n".encode(written))
    (table,) = read_tables([tmp_path / "a.csv"], encoding=named)
    assert (table.columns, table.rows, table.remarks) == (["response"], [["表です"]], [])


@pytest.mark.parametrize("name", ["utf-9", "base64", "idna"])
def test_a_name_that_is_no_text_encoding_is_refused(tmp_path, name):
    (tmp_path / "a.csv").write_bytes(ONE_BAD_BYTE)
    with pytest.raises(GrayzoneError, match=f"'{name}' is not a text encoding"):
        read_tables([tmp_path / "a.csv"], encoding=name)
