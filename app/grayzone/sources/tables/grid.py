"""What CSV and XLSX share: a header that may lie under a title, and columns that have no name."""

from pathlib import Path

from grayzone.sources.roles import Roles, names_a_role
from grayzone.sources.table import Table, distinct_names

MOST_TITLE_LINES = 10


def filled(cells: list[str]) -> int:
    """Count the cells that are not blank."""
    return sum(1 for cell in cells if cell.strip())


def find_header(head: list[list[str]], asked: Roles) -> tuple[int, bool]:
    """Return the header's place among the first filled rows, and whether it names a known column.

    Rows count as a title only if they have fewer cells than a row below that names a known column, or
    one cell in a table of three or more, so that data is never taken for one.
    """
    named = [
        position
        for position, cells in enumerate(head)
        if filled(cells) > max(map(filled, head[:position]), default=0)
        and any(names_a_role(cell, asked) for cell in cells)
    ]
    if named:
        # A title may itself read "Responses". Padded to the table's width, it shows that it is one.
        is_title = len(named) > 1 and filled(head[named[0]]) == 1 < len(head[named[0]])
        return named[is_title], True
    below = next((at for at, cells in enumerate(head) if filled(cells) > 1), 0)
    padded = below and 3 <= filled(head[below]) <= len(head[0])
    return below if padded else 0, False


def table_of_grid(path: Path, header: list[str], rows: list[list[str]], remarks: list[str]) -> Table:
    # Spreadsheets pad a table with columns that have neither name nor content.
    kept = [at for at, name in enumerate(header) if name or any(row[at] for row in rows)]
    columns = distinct_names(header[at] or f"column {at + 1}" for at in kept)
    if len(kept) < len(header):
        rows = [[row[at] for at in kept] for row in rows]
    return Table(path, columns, rows, remarks)
