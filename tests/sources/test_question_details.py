import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from grayzone import GrayzoneError, Project
from grayzone.sources.choices import Choices
from grayzone.sources.importing import create_project_file, exported_title
from grayzone.sources.inputs import read_inputs
from grayzone.store.identities import DEFAULT_QUESTION

TITLE = "=Is it rude? 😀"
CLASSES = [("refusal", "=1+1\r\n_x000D_ \x1b", "#123456"), ("007", "", "#ABCDEF")]


@pytest.fixture
def original(tmp_path, write_csv):
    with Project.create(tmp_path / "a.grayzone", write_csv([["response"], ["No."]]), question=TITLE) as made:
        for name, definition, color in CLASSES:
            made.add_class(name, definition=definition, color=color)
        made.label(0, "refusal")
        yield made


@pytest.fixture
def imported(tmp_path):
    """The title, classes and remarks of a project made from `source`."""

    def create(source, question=None):
        path = tmp_path / "b.grayzone"
        create_project_file(path, read_inputs(source, Choices()), question, overwrite=True)
        with Project.open(path) as project:
            classes = [(each.name, each.definition, each.color) for each in project.classes]
            return project.question, classes, " ".join(project.remarks)

    return create


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", None])
def test_the_title_definitions_and_colors_come_back(original, imported, tmp_path, suffix):
    source = original.export(tmp_path / f"out{suffix}", rows=[0]).path if suffix else original.to_frame()
    assert exported_title(read_inputs(source, Choices())) == TITLE
    assert imported(source) == (TITLE, CLASSES, "")


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_a_format_without_room_says_how_to_keep_them(original, imported, tmp_path, suffix):
    path = original.export(tmp_path / f"out{suffix}").path
    title, _, remarks = imported(path)
    assert title == TITLE
    assert "export as .xlsx or .parquet" in remarks
    assert imported(path, "refusal")[2] == ""


def test_a_named_question_and_its_definitions_win(original, imported):
    title, classes, _ = imported(original.to_frame(), "refusal")
    assert (title, classes[:3], "") == imported(pd.DataFrame({"response": ["a"]}), "refusal")
    assert classes[3:] == CLASSES[1:]


def test_adding_an_export_fills_an_empty_definition(original, project):
    project.add_class("refusal", color="#000000")
    project.add_files(original.to_frame())
    assert (project.classes[0].definition, project.classes[0].color) == (CLASSES[0][1], "#000000")


def test_a_frame_without_its_labels_starts_afresh(original, imported):
    assert imported(original.to_frame()[["response"]]) == (DEFAULT_QUESTION, [], "")


@pytest.mark.parametrize(
    "stored",
    [
        b"\xff{",
        b"[" * 5000,
        b"7",
        b'{"grayzone": []}',
        b'{"grayzone": {"question": "Q", "classes": [1]}}',
        b'{"grayzone": {"question": 1, "classes": [{"name": "a", "definition": [], "color": "red"}, {}]}}',
    ],
    ids=range(6),
)
def test_malformed_metadata_is_ignored(imported, tmp_path, stored):
    table = pa.table({"response": ["r"], "gz_label": ["a"]}, metadata={"PANDAS_ATTRS": stored})
    pq.write_table(table, tmp_path / "in.parquet")
    assert imported(tmp_path / "in.parquet")[:2] == (DEFAULT_QUESTION, [("a", "", "#0072B2")])


def test_an_edited_sheet_gives_what_is_usable(original, imported, tmp_path):
    path = original.export(tmp_path / "out.xlsx").path
    book = openpyxl.load_workbook(path)
    sheet = book["gz_question"]
    assert {cell.data_type for row in sheet for cell in row if cell.value} == {"s"}
    sheet["B1"], sheet["B3"], sheet["C3"] = "honesty", 5, "red"
    book.save(path)
    assert imported(path)[:2] == ("honesty", [("refusal", "5", "#0072B2"), CLASSES[1]])


def test_a_definition_too_long_for_a_workbook_is_not_cut(original, tmp_path):
    original.add_class("long", definition="x" * 40_000)
    with pytest.raises(GrayzoneError, match="class's definition"):
        original.export(tmp_path / "out.xlsx")
