"""Import, export, import: nothing changes, in any format."""

import tempfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grayzone import GrayzoneError, Project

SUFFIXES = [".csv", ".xlsx", ".jsonl", ".parquet"]
AWKWARD = [
    "007", "7", "12345678901234567", "NA", "None", "null", "1e5", "1.10", "TRUE", "2024-01-02", "a\n\n\nb",
    "a\r\nb\r", " padded ", "😀 שלום مرحبا", "=1+1", "'=1+1", "-x", "#N/A", "_x000D_", "\x00\x1b", "",
    '"', "[1]",
]  # fmt: skip
TEXTS = st.sampled_from(AWKWARD) | st.text(max_size=8)
ROWS = st.lists(
    st.tuples(TEXTS, TEXTS, TEXTS, st.sampled_from(["", "yes", "=no"]), TEXTS), min_size=1, max_size=5
)


def kept(project):
    frame = project.to_frame()
    given = frame.gz_source.isin(["hand", "bulk", "imported"])
    labels = frame.loc[given, ["gz_label", "gz_source", "gz_labeler"]].to_dict("index")
    return [(r.cells, r.text, r.file) for r in project.responses], labels, frame.gz_note.tolist()


def through(project, folder, suffix, **options):
    path = project.export(Path(folder, f"out{suffix}"), **options).path
    return Project.create(Path(folder, f"again{suffix}.grayzone"), path, overwrite=True)


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=12)
@given(ROWS, st.booleans())
def test_text_labels_and_notes_come_back(suffix, rows, exact):
    frame = pd.DataFrame([row[:3] for row in rows], columns=["id", "response", "label"])
    with tempfile.TemporaryDirectory() as folder, Project.create(Path(folder, "p.grayzone"), frame) as first:
        assert [tuple(r.cells.values()) for r in first.responses] == [row[:3] for row in rows]
        for row, (*_, label, note) in enumerate(rows):
            first.set_note(row, note)
            if label:
                first.label(row, label, bulk=row == 1)
        with through(first, folder, suffix, exact=exact) as second:
            assert kept(second) == kept(first)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_awkward_cell_comes_back(suffix, tmp_path, write_csv):
    cells = [*AWKWARD, *([] if suffix == ".xlsx" else ["x" * 200_000])]
    file = write_csv([{"id": cell, "response": cell, "n": n} for n, cell in enumerate(cells)])
    with Project.create(tmp_path / "p.grayzone", file) as first, through(first, tmp_path, suffix) as second:
        assert [(r.id, r.text) for r in second.responses] == [(cell, cell) for cell in cells]


def test_files_with_different_column_names_come_back_apart(tmp_path, write_csv):
    files = [
        write_csv([["question", "completion"], ["q", "a"]], "a.csv"),
        write_csv([["prompt", "response"], ["p", "r"]], "b.csv"),
    ]
    with (
        Project.create(tmp_path / "p.grayzone", files, question="refusal") as first,
        through(first, tmp_path, ".csv") as second,
    ):
        assert [(r.prompt, r.text) for r in second.responses] == [("q", "a"), ("p", "r")]
        assert [each.name for each in second.classes] == ["compliance", "partial refusal", "refusal"]


def test_a_workbook_holds_no_formula(tmp_path, write_csv):
    with Project.create(
        tmp_path / "p.grayzone", write_csv([["response", "=h"], ["=1+1", "#N/A"]])
    ) as project:
        sheet = openpyxl.load_workbook(project.export(tmp_path / "out.xlsx").path).active
    assert [(sheet[at].value, sheet[at].data_type) for at in ("B1", "A2", "B2")] == [
        ("=h", "s"),
        ("=1+1", "s"),
        ("#N/A", "s"),
    ]


def test_a_cell_too_long_for_a_workbook_is_refused_by_row(tmp_path, write_csv):
    file = write_csv([["response"], ["x" * 32_767], ["😀" * 17_000]])
    with Project.create(tmp_path / "p.grayzone", file) as project:
        with pytest.raises(GrayzoneError, match=r"too few for row 1 \(response\)\."):
            project.export(tmp_path / "out.xlsx")
        assert not (tmp_path / "out.xlsx").exists()
        assert project.export(tmp_path / "out.xlsx", rows=[0]).rows == 1


def test_a_selection_keeps_its_row_numbers(project, tmp_path):
    assert pd.read_parquet(project.export(tmp_path / "o.parquet", rows=[9, 2]).path).gz_row.tolist() == [2, 9]


def test_labels_come_back_on_the_column_that_they_were_given_to(tmp_path, write_csv):
    file = write_csv([["answer", "final"], ["the key", "the reply"]])
    with (
        Project.create(tmp_path / "p.grayzone", file, response="final") as first,
        through(first, tmp_path, ".csv") as second,
    ):
        assert (second.responses[0].text, second.responses[0].cells) == (
            "the reply",
            first.responses[0].cells,
        )


def test_an_input_that_moved_with_its_project_is_not_overwritten(tmp_path, write_csv):
    Project.create(tmp_path / "old/p.grayzone", write_csv([["response"], ["a"]], "old/in.csv")).close()
    folder = (tmp_path / "old").rename(tmp_path / "new")
    with Project.open(folder / "p.grayzone") as project, pytest.raises(GrayzoneError, match="input files"):
        project.export(folder / "in.csv")


def test_overwriting_spares_a_file_that_is_no_project(tmp_path, write_csv):
    thesis = write_csv([["chapter"], ["one"]], "thesis.csv")
    with pytest.raises(GrayzoneError, match="not a Grayzone project"):
        Project.create(thesis, write_csv([["response"], ["a"]]), overwrite=True)
    assert thesis.read_text().startswith("chapter")


@pytest.mark.posix
def test_a_private_export_stays_private(project, tmp_path):
    (tmp_path / "out.csv").touch(0o600)
    assert project.export(tmp_path / "out.csv").path.stat().st_mode & 0o077 == 0


def test_a_title_that_reads_like_a_column_is_passed_over(tmp_path, write_csv):
    with Project.create(
        tmp_path / "p.grayzone", write_csv([["Output", ""], ["id", "response"], ["7", "Hi"]])
    ) as project:
        assert [(r.id, r.text) for r in project.responses] == [("7", "Hi")]


@pytest.mark.parametrize("first", ["ID", 'a, "b"', "=sum"])
def test_a_csv_for_excel_has_a_byte_order_mark_and_reads_as_one_without(tmp_path, first):
    texts = ["カレーです", "عذرًا", "naïve\nreply"]
    with Project.create(
        tmp_path / "p.grayzone", pd.DataFrame({first: list("abc"), "response": texts})
    ) as project:
        plain, marked = (project.export(tmp_path / f"{bom}.csv", bom=bom).path for bom in (False, True))
    assert marked.read_bytes() == b"\xef\xbb\xbf" + plain.read_bytes()
    pd.testing.assert_frame_equal(pd.read_csv(marked), pd.read_csv(plain))
    with Project.create(tmp_path / "again.grayzone", marked) as again:
        assert again.to_frame().iloc[:, :2].to_dict("list") == {first: list("abc"), "response": texts}
