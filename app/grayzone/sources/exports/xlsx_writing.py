"""Writing an XLSX workbook in which text is never a formula."""

import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from tempfile import gettempdir
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.writer.excel import ExcelWriter

from grayzone.errors import GrayzoneError, file_errors
from grayzone.sources.exports.labeled_table import LabeledTable
from grayzone.sources.question_details import SHEET_NAME

_CELL_CHARACTERS, _MOST_ROWS, _MOST_COLUMNS = 32_767, 1_048_575, 16_384
# What XML cannot hold or would change, and text that already looks like Excel's escape for those.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def write_xlsx(path: Path, table: LabeledTable) -> None:
    """Write the rows on one sheet, and the question on a second."""
    _check_fits(table)
    book = Workbook(write_only=True)
    with ExitStack() as cleanup:
        # openpyxl streams each sheet to a temporary file, which may be on another disk than `path`.
        with file_errors(f"write the workbook's temporary file in {gettempdir()}"):
            sheets: dict[str, Iterable[Sequence[object]]] = {
                "Responses": chain([table.columns], table.records()),
                SHEET_NAME: table.question.to_sheet(),
            }
            for name, rows in sheets.items():
                sheet = book.create_sheet(name)
                cleanup.callback(_discard, sheet)
                sheet.freeze_panes = "A2"
                for row in rows:
                    sheet.append([_cell(sheet, value) for value in row])
                sheet.close()
        # `book.save` leaves its archive open after a failure, to fail again when it is collected.
        with ZipFile(path, "w", ZIP_DEFLATED) as archive:
            ExcelWriter(book, archive).write_data()


def _discard(sheet: Any) -> None:
    """Close a sheet's streams and remove its temporary file, which openpyxl does only after a success."""
    for stream in filter(None, (sheet._rows, sheet._writer)):
        with suppress(OSError, ValueError):
            stream.close()
    if sheet._writer:
        with suppress(FileNotFoundError):
            sheet._writer.cleanup()


def _cell(sheet: Any, value: object) -> object:
    if not isinstance(value, str):
        return value
    if not value:
        return None
    cell = WriteOnlyCell(sheet, _escape(value))
    # Left alone, openpyxl makes a formula of "=…" and an error of "#N/A".
    cell.data_type = "s"
    return cell


def _escape(text: str) -> str:
    return _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _is_too_long(cell: object) -> bool:
    # Excel counts UTF-16 units, and openpyxl silently cuts the escaped text.
    return isinstance(cell, str) and len(_escape(cell).encode("utf-16-le")) > 2 * _CELL_CHARACTERS


def _check_fits(table: LabeledTable) -> None:
    instead, columns = "Export as CSV, JSONL or Parquet instead.", table.columns
    if len(table.rows) > _MOST_ROWS or len(columns) > _MOST_COLUMNS:
        raise GrayzoneError(f"A sheet holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns. {instead}")
    too_long = [
        f"row {row} ({name})"
        for row, record in zip(table.rows, table.records(), strict=True)
        for name, cell in zip(columns, record, strict=True)
        if _is_too_long(cell)
    ]
    if any(map(_is_too_long, chain.from_iterable(table.question.to_sheet()))):
        too_long.append("the question's title or a class's definition")
    if too_long:
        more = f" and {len(too_long) - 5:,} more" if len(too_long) > 5 else ""
        raise GrayzoneError(
            f"A cell of a workbook holds {_CELL_CHARACTERS:,} characters, which is too few for "
            f"{', '.join(too_long[:5])}{more}. Nothing was written. {instead}"
        )
