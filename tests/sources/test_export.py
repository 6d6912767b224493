import tempfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grayzone import GrayzoneError
from grayzone.sources.exports.formula_guard import guard
from grayzone.sources.exports.writing import write_table
from grayzone.sources.read import read_table

CELLS = st.text("'\"=+-@,;|`\t\r\n 1a.é\0\u2028", max_size=6)


@given(st.lists(CELLS, min_size=1, max_size=5), st.booleans())
def test_any_cell_comes_back_from_an_export(cells, exact):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "out.csv")
        write_table(pd.DataFrame({"response": cells, "gz_row": range(len(cells))}), path, exact=exact)
        assert [row[0] for row in read_table(path).rows] == cells


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "- A list item", "@name", "\tx", " =1", "'=1"])
def test_a_cell_that_could_run_gets_an_apostrophe(cell):
    assert guard(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["", "-1.5", "+3", "-1e-05", "a=b", "'tis"])
def test_numbers_and_prose_are_left_alone(cell):
    assert guard(cell) == cell


def test_an_export_reports_and_marks_what_it_guarded(tmp_path):
    frame, path = pd.DataFrame({"response": ["=1+1", "Hi"]}), tmp_path / "out.csv"
    assert "apostrophe before 1 cell" in str(write_table(frame, path, exact=False))
    assert path.read_text().splitlines() == ["response,gz_guarded", "'=1+1,1", "Hi,0"]
    assert write_table(frame, path, exact=True).guarded == 0
    assert path.read_text().splitlines() == ["response", "=1+1", "Hi"]


def test_a_name_that_promises_another_format_is_refused(tmp_path):
    with pytest.raises(GrayzoneError, match=r"end in \.csv"):
        write_table(pd.DataFrame({"response": ["Hi"]}), tmp_path / "out.ods", exact=False)
