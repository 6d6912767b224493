"""Writing labeled rows to a file."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grayzone.atomic import atomic_path
from grayzone.errors import GrayzoneError
from grayzone.sources.exports.csv_writing import count_risky, write_csv
from grayzone.sources.exports.formula_guard import MARK_COLUMN
from grayzone.sources.roles import ROLES_COLUMN
from grayzone.store.responses import FILE_COLUMN
from grayzone.store.scores import SCORE_PREFIX
from grayzone.strings import counted

if TYPE_CHECKING:
    import pandas as pd

_OWN_COLUMNS = {
    "gz_row", FILE_COLUMN, "gz_label", "gz_source", "gz_labeler", "gz_note", "gz_confidence", "gz_x", "gz_y",
    "gz_debate", "gz_unfamiliar", ROLES_COLUMN, MARK_COLUMN,
}  # fmt: skip
KINDS = {".csv": "CSV", ".xlsx": "Excel workbook", ".jsonl": "JSON Lines", ".parquet": "Parquet"}

_ROWS_PER_PART = 2000
_XLSX_CELL_CHARACTERS, _XLSX_ROWS, _XLSX_COLUMNS = 32_767, 1_048_575, 16_384
# What XML cannot hold or would change, and text that already looks like Excel's escape for those.
_XLSX_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


@dataclass(frozen=True)
class Exported:
    """What an export wrote. `guarded` counts the cells kept from running as formulas."""

    path: Path
    rows: int
    guarded: int

    def __str__(self) -> str:
        summary = f"Wrote {counted(self.rows, 'row')} to {self.path}."
        if self.guarded:
            summary += (
                f" Put an apostrophe before {counted(self.guarded, 'cell')} that a spreadsheet would run"
                " as a formula."
            )
        return summary


def is_export_column(name: str) -> bool:
    return name in _OWN_COLUMNS or name.startswith(("gz_p_", SCORE_PREFIX))


def check_export_path(path: Path) -> Path:
    if path.suffix.lower() not in KINDS:
        raise GrayzoneError(f"Cannot write {path}: the name of an export must end in {', '.join(KINDS)}.")
    return path


def write_table(frame: "pd.DataFrame", path: Path, *, exact: bool) -> Exported:
    """Write in the format that the name promises. Only CSV needs the guard that `exact` turns off."""
    suffix, guarded = check_export_path(path).suffix.lower(), 0
    with atomic_path(path) as scratch:
        if suffix == ".csv":
            guarded = _write_csv(frame, scratch, exact)
        elif suffix == ".xlsx":
            _write_xlsx(frame, scratch)
        elif suffix == ".jsonl":
            _write_jsonl(frame, scratch)
        else:
            frame.to_parquet(scratch, index=False)
    return Exported(path, len(frame), guarded)


def _records(frame: "pd.DataFrame") -> Iterator[tuple[Any, ...]]:
    """Rows of text and finite numbers, with None for a missing number."""
    for start in range(0, len(frame), _ROWS_PER_PART):
        yield from zip(
            *(_cells(column) for _, column in frame[start : start + _ROWS_PER_PART].items()), strict=True
        )


def _cells(column: "pd.Series[Any]") -> list[Any]:
    if column.dtype.kind != "f":
        return column.tolist()
    return [
        cell if math.isfinite(cell) else None if math.isnan(cell) else str(cell) for cell in column.tolist()
    ]


def _write_csv(frame: "pd.DataFrame", path: Path, exact: bool) -> int:
    header = list(frame.columns)
    is_guarded = not exact and any(map(count_risky, chain([header], _records(frame))))
    return write_csv(path, header, _records(frame), guarded=is_guarded)


def _write_jsonl(frame: "pd.DataFrame", path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for record in _records(frame):
            file.write(json.dumps(dict(zip(frame.columns, record, strict=True)), ensure_ascii=False) + "\n")


def _write_xlsx(frame: "pd.DataFrame", path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    _check_fits_xlsx(frame)
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Responses")
    sheet.freeze_panes = "A2"

    def text_cell(text: str) -> Any:
        cell = WriteOnlyCell(sheet, _escape_for_xlsx(text))
        # Left alone, openpyxl makes a formula of "=…" and an error of "#N/A".
        cell.data_type = "s"
        return cell

    for record in chain([tuple(frame.columns)], _records(frame)):
        sheet.append(
            [(text_cell(cell) if cell else None) if isinstance(cell, str) else cell for cell in record]
        )
    book.save(path)


def _escape_for_xlsx(text: str) -> str:
    return _XLSX_ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _check_fits_xlsx(frame: "pd.DataFrame") -> None:
    instead = "Export as CSV, JSONL or Parquet instead."
    if len(frame) > _XLSX_ROWS or len(frame.columns) > _XLSX_COLUMNS:
        raise GrayzoneError(f"A sheet holds {_XLSX_ROWS:,} rows and {_XLSX_COLUMNS:,} columns. {instead}")
    too_long = [
        f"row {row} ({name})"
        for name in frame.columns
        for row, cell in zip(frame.index, frame[name].tolist(), strict=True)
        # Excel counts UTF-16 units, and openpyxl cuts the escaped text without a word.
        if isinstance(cell, str)
        and len(_escape_for_xlsx(cell).encode("utf-16-le")) > 2 * _XLSX_CELL_CHARACTERS
    ]
    if too_long:
        more = f" and {len(too_long) - 5:,} more" if len(too_long) > 5 else ""
        raise GrayzoneError(
            f"A cell of a workbook holds {_XLSX_CELL_CHARACTERS:,} characters, which is too few for "
            f"{', '.join(too_long[:5])}{more}. Nothing was written. {instead}"
        )
