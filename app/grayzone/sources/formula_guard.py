"""Keeping a spreadsheet from running a CSV cell as a formula, reversibly.

A guarded cell gets an apostrophe in front. Cells that already look guarded get one more, so removing
one always restores the original. A guarded file says so in its last column, since otherwise an exact
export with such a cell could not be told from it.
"""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from grayzone.sources.table import Table

MARK_COLUMN = "gz_guarded"

_RISKY = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_PLAIN_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?", re.ASCII)


def needs_guard(cell: str) -> bool:
    return bool(_RISKY.match(cell)) and not _PLAIN_NUMBER.fullmatch(cell)


def guard(cell: str) -> str:
    return f"'{cell}" if needs_guard(cell) else cell


def count_risky(cells: Sequence[object]) -> int:
    return sum(needs_guard(cell) for cell in cells if isinstance(cell, str))


def write_csv(
    path: Path, header: Sequence[str], records: Iterable[Sequence[object]], *, guarded: bool
) -> int:
    """Return how many cells were guarded. A `guarded` file has the mark even if no cell needed it."""
    total = count_risky(header) if guarded else 0
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*map(guard, header), MARK_COLUMN] if guarded else header)
        for record in records:
            if guarded:
                total += (risky := count_risky(record))
                safe = (
                    (guard(cell) if isinstance(cell, str) else cell for cell in record) if risky else record
                )
                record = [*safe, risky]
            writer.writerow(record)
    return total


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and needs_guard(cell[1:]) else cell


def unguard_table(table: Table) -> Table:
    if MARK_COLUMN not in table.columns:
        return table
    return replace(
        table,
        columns=[unguard(name) for name in table.columns],
        rows=[[unguard(cell) for cell in row] for row in table.rows],
    )
