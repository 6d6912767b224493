import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.sources.read import read_tables

ONE_BAD_BYTE = "response\ncafé\nnaïve ".encode() + b"\xff\n"


def test_the_remark_on_bad_bytes_points_to_the_option(read):
    assert "--encoding utf-8" in read(ONE_BAD_BYTE).remarks[0]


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
