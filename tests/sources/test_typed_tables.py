"""XLSX, Parquet and DataFrames, whose cells have types."""

import io
import zipfile
from datetime import date, datetime

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from grayzone.sources.read import table_of_frame


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_xlsx_cells_read_as_they_look(read):
    cells = ["007", "NA", 7, 7.0, 0.1, True, date(2024, 1, 2), datetime(2024, 1, 2, 3, 4), None, 7]
    book = workbook(a=[["response"], *([cell, "x"] for cell in cells)])
    book.active["A11"].number_format = "000"
    assert read(saved(book), "in.xlsx").column("response") == [
        "007", "NA", "7", "7", "0.1", "true", "2024-01-02", "2024-01-02T03:04:00", "", "007",
    ]  # fmt: skip


@pytest.mark.parametrize("shared", [False, True])
def test_xlsx_escapes_are_undone_once(read, shared):
    escaped = "a_x000D_\n_x001B_ _x005F_x000D_ x005F_ _xD83D__xDE00_"
    with zipfile.ZipFile(io.BytesIO(saved(workbook(a=[["response"], ["here"]])))) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    sheet = parts["xl/worksheets/sheet1.xml"]
    cell = 't="s"><v>0</v>' if shared else f't="inlineStr"><is><t>{escaped}</t></is>'
    rows = f'<row><c t="inlineStr"><is><t>response</t></is></c></row><row><c {cell}</c></row>'
    parts["xl/worksheets/sheet1.xml"] = (
        f"{sheet.split('<sheetData>')[0]}<sheetData>{rows}</sheetData></worksheet>"
    )
    space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    parts["xl/sharedStrings.xml"] = f'<sst xmlns="{space}"><si><t>{escaped}</t></si></sst>'
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    override = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}"/></Types>'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", override)
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    assert read(content.getvalue(), "in.xlsx").rows == [["a\r\n\x1b _x000D_ x005F_ 😀"]]


def test_xlsx_says_what_it_passed_over(read):
    data = [["Run 3"], [], [None, "ID", "Response"], [None, "=1+1", "Hi"]]
    table = read(saved(workbook(notes=[["About"], ["this"]], data=data)), "in.xlsx")
    assert (table.columns, table.rows) == (["ID", "Response"], [["", "Hi"]])
    for remark, words in zip(table.remarks, ["sheet 'data'", "above", "empty row", "Formulas"], strict=True):
        assert words in remark


def test_parquet_values_are_spelled_plainly(read, records):
    columns = {
        "id": [12345678901234567, None],
        "score": pa.array([0.1, 2.0], pa.float32()),
        "out": [{"text": "NA", "tags": [1, None]}, None],
        "day": [date(2024, 1, 2), None],
    }
    pq.write_table(pa.table(columns), content := io.BytesIO())
    assert records(read(content.getvalue(), "in.parquet"), "id", "score", "out.text", "out.tags", "day") == [
        ("12345678901234567", "0.1", "NA", "[1, null]", "2024-01-02"),
        ("", "2", "", "", ""),
    ]


def test_a_frame_keeps_long_ids_and_a_named_index():
    columns = {"id": [12345678901234567, 7], 0: np.float32([0.1, np.nan]), "response": ["None", None]}
    table = table_of_frame(pd.DataFrame(columns, pd.Index(["a", "b"], name="key")), "frame")
    assert table.columns == ["key", "id", "0", "response"]
    assert table.rows == [["a", "12345678901234567", "0.1", "None"], ["b", "7", "", ""]]
