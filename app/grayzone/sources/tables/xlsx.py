"""XLSX workbooks: the sheet that holds the responses, with each cell as text."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.sources.limits import check_shape, check_table, open_zip, watch_memory
from grayzone.sources.memory import check_memory
from grayzone.sources.question_details import SHEET_NAME, details_from_sheet
from grayzone.sources.roles import Roles, guess_roles
from grayzone.sources.table import Table
from grayzone.sources.tables.documents import as_text
from grayzone.sources.tables.grid import MOST_TITLE_LINES, filled, find_header, table_of_grid
from grayzone.sources.tables.values import as_document
from grayzone.strings import counted

_MOST_ROWS = 1_048_576  # The format's own limit.
_UNCOMPUTED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[ >][^<]*</f>(?:<v ?/>|<v></v>)?</c>')
# openpyxl has no error of its own for a damaged file. `SyntaxError` is that of broken XML.
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, LookupError, ValueError, TypeError, SyntaxError,
    NotImplementedError,
)  # fmt: skip


def read_xlsx(path: Path, content: bytes, asked: Roles) -> Table:
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise GrayzoneError(f"{path} has a password or is in the old XLS format. Save it as plain XLSX.")
    try:
        with open_zip(path, content) as archive, warnings.catch_warnings():
            # The largest part is the shared strings or a sheet, whose text is kept.
            check_memory(path, max((part.file_size for part in archive.infolist()), default=0))
            warnings.filterwarnings("ignore", module="openpyxl")  # About styles, which are not read.
            book, question = _workbook(content), None
            sheets = [each for each in book.worksheets if each.title != SHEET_NAME] or book.worksheets
            if len(sheets) < len(book.worksheets):
                question = details_from_sheet(list(filter(filled, _rows(path, book[SHEET_NAME]))))
            sheet = max(sheets, key=lambda each: _sheet_rank(path, each, asked))
            table = replace(_table(path, sheet, asked), question=question)
            with archive.open(sheet._worksheet_path) as file:
                uncomputed = any(map(_UNCOMPUTED.search, iter(lambda: file.read(2**22), b"")))
    except _DAMAGE as error:
        raise GrayzoneError(f"{path} is not a whole XLSX file: {error}.") from error
    if len(sheets) > 1:
        others = ", ".join(repr(each.title) for each in sheets if each is not sheet)
        table.remarks.insert(0, f"Read the sheet {sheet.title!r}, and not {others}.")
    if uncomputed:
        table.remarks.append("Formulas that were never computed are empty. Save the file in a spreadsheet.")
    return table


def _workbook(content: bytes) -> Any:
    from openpyxl.cell.text import Text
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
    from openpyxl.xml.functions import iterparse

    def read_strings() -> None:
        if part := reader.package.find(SHARED_STRINGS):
            with reader.archive.open(part.PartName[1:]) as file:
                for _, node in iterparse(file):
                    if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                        reader.shared_strings.append(Text.from_tree(node).content)
                        node.clear()

    reader = ExcelReader(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    # openpyxl's `read_strings` deletes every "x005F_", after which the text `_x000D_` looks like an escape.
    reader.read_strings = read_strings
    reader.read()
    return reader.wb


def _sheet_rank(path: Path, sheet: Any, asked: Roles) -> tuple[bool, ...]:
    """Return a sort key that is highest for the sheet most likely to hold the responses."""
    head = list(islice(filter(filled, _rows(path, sheet)), MOST_TITLE_LINES + 1))
    position, named = find_header(head, asked)
    header = Table(path, head[position] if head else [], [])
    responses = named and bool(guess_roles(header, Roles()).response)
    return len(head) > 1, sheet.sheet_state == "visible", asked.response in header.columns, responses, named


def _table(path: Path, sheet: Any, asked: Roles) -> Table:
    rows, blank, gap = [], 0, 0
    for cells in watch_memory(path, _rows(path, sheet), len):
        if filled(cells):
            # Formatted but empty rows below the table are not worth a remark.
            blank, gap = blank + gap, 0
            rows.append(cells)
        else:
            gap += 1
    width = max(map(len, rows), default=0)
    check_table(path, len(rows), width)
    header, *rows = [cells + [""] * (width - len(cells)) for cells in rows] or [[]]
    title_lines, _ = find_header([header, *rows[:MOST_TITLE_LINES]], asked)
    remarks = [f"Passed over {counted(title_lines, 'line')} above the header."] if title_lines else []
    if title_lines:
        header, *rows = rows[title_lines - 1 :]
    if blank:
        remarks.append(f"Passed over {counted(blank, 'empty row')}.")
    return table_of_grid(path, header, rows, remarks)


def _rows(path: Path, sheet: Any) -> Iterator[list[str]]:
    # Some programs declare a wrong size, which would cut rows off.
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > _MOST_ROWS:
            raise GrayzoneError(f"{path} has more than the {_MOST_ROWS:,} rows that a sheet can hold.")
        check_shape(path, number, len(row))
        yield [_text(cell) for cell in row]


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        if "_x" not in value:
            return value
        from openpyxl.utils.escape import unescape

        # An emoji may be escaped as its two halves.
        return str(unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "backslashreplace"))
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    text = as_text(as_document(value))
    # The format `000` is how a spreadsheet keeps the zeros of 007.
    if text.isdigit() and set(cell.number_format) == {"0"}:
        return text.zfill(len(cell.number_format))
    return text
