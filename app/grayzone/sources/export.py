"""Writing labeled rows to a file."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from grayzone.atomic import atomic_path
from grayzone.errors import GrayzoneError
from grayzone.sources.formula_guard import MARK_COLUMN, guard, needs_guard
from grayzone.sources.table import counted

if TYPE_CHECKING:
    import pandas as pd

_OWN_COLUMNS = {
    "gz_row", "gz_file", "gz_label", "gz_source", "gz_labeler", "gz_note", "gz_confidence", "gz_x", "gz_y",
    MARK_COLUMN,
}  # fmt: skip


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
    return name in _OWN_COLUMNS or name.startswith(("gz_p_", "gz_score_"))


def write_table(frame: "pd.DataFrame", path: Path, *, exact: bool) -> Exported:
    if path.suffix.lower() != ".csv":
        raise GrayzoneError(f"Cannot write {path}: the name of an export must end in .csv.")
    records = [list(frame.columns), *frame.astype(object).fillna("").map(str).to_numpy().tolist()]
    counts = [0 if exact else sum(map(needs_guard, record)) for record in records]
    if any(counts):
        marks = [MARK_COLUMN, *counts[1:]]
        records = [[*map(guard, record), mark] for record, mark in zip(records, marks, strict=True)]
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(records)
    return Exported(path, len(frame), sum(counts))
