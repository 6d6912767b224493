"""Keeping a spreadsheet from running a CSV cell as a formula, reversibly.

A guarded cell gets an apostrophe in front. Cells that already look guarded get one more, so removing
one always restores the original. A guarded file says so in its last column, since otherwise an exact
export with such a cell could not be told from it.
"""

import re
from dataclasses import replace

from grayzone.sources.table import Table

MARK_COLUMN = "gz_guarded"

_RISKY = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_PLAIN_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?", re.ASCII)


def needs_guard(cell: str) -> bool:
    return bool(_RISKY.match(cell)) and not _PLAIN_NUMBER.fullmatch(cell)


def guard(cell: str) -> str:
    return f"'{cell}" if needs_guard(cell) else cell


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
