import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grayzone import GrayzoneError
from grayzone.sources.exports.formula_guard import guard
from grayzone.sources.exports.labeled_table import LabeledTable
from grayzone.sources.exports.writing import write_table
from grayzone.sources.question_details import QuestionDetails
from grayzone.sources.read import read_table

CELLS = st.text("'\"=+-@,;|`\t\r\n 1a.é\0\u2028", max_size=6)


def table_of(responses, **more):
    added = {"response": responses, **more}
    answers = SimpleNamespace(imported=np.zeros(len(responses)), agreed=np.zeros(len(responses)))
    return LabeledTable(lambda _: {}, added, QuestionDetails("", ()), np.arange(len(responses)), (answers,))


@given(st.lists(CELLS, min_size=1, max_size=5), st.booleans())
def test_any_cell_comes_back_from_an_export(cells, exact):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "out.csv")
        write_table(table_of(cells, gz_row=range(len(cells))), path, exact=exact)
        assert [row[0] for row in read_table(path).rows] == cells


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "- A list item", "@name", "\tx", " =1", "'=1"])
def test_a_cell_that_could_run_gets_an_apostrophe(cell):
    assert guard(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["", "-1.5", "+3", "-1e-05", "a=b", "'tis"])
def test_numbers_and_prose_are_left_alone(cell):
    assert guard(cell) == cell


def test_an_export_reports_and_marks_what_it_guarded(tmp_path):
    table, path = table_of(["=1+1", "Hi"]), tmp_path / "out.csv"
    assert "apostrophe before 1 cell" in str(write_table(table, path, exact=False))
    assert path.read_text().splitlines() == ["response,gz_guarded", "'=1+1,1", "Hi,0"]
    assert write_table(table, path, exact=True).guarded == 0
    assert path.read_text().splitlines() == ["response", "=1+1", "Hi"]


def test_a_name_that_promises_another_format_is_refused(tmp_path):
    with pytest.raises(GrayzoneError, match=r"end in \.csv"):
        write_table(table_of(["Hi"]), tmp_path / "out.ods", exact=False)


@pytest.mark.parametrize("rows", [[], [1, 2, 7, 30, 31, 58, 59]])
def test_an_export_in_several_parts_is_the_frame(project, answer, tmp_path, monkeypatch, rows):
    answer(project, range(5))
    whole = project.to_frame()
    monkeypatch.setattr("grayzone.sources.exports.labeled_table._ROWS_PER_PART", 3)
    pd.testing.assert_frame_equal(project.to_frame(), whole)
    project.export(tmp_path / "out.parquet", rows=rows)
    written = pd.read_parquet(tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(written, whole.loc[rows].reset_index(drop=True))
    assert written.attrs == whole.attrs
