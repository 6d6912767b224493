"""CSV and TSV, as spreadsheets save them."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from grayzone.errors import GrayzoneError
from grayzone.sources.roles import Roles, names_a_role
from grayzone.sources.table import Table, counted, distinct_names

_DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 10

# The default of 131,072 characters is less than some responses.
csv.field_size_limit(2**31 - 1)


def read_delimited(path: Path, text: str, asked: Roles) -> Table:
    delimiter, title_lines, spaced = _find_header(text, asked)
    remarks = [f"Passed over {counted(title_lines, 'line')} above the header."] if title_lines else []
    if spaced:
        remarks.append(f"Passed over the space after each {delimiter!r}.")
    records = _records(path, text, delimiter, spaced)
    filled = (cells for _, cells in records if _filled(cells))
    header = next(islice(filled, title_lines, None), [])
    rows, blank, short = [], 0, []
    for line, cells in records:
        # In a file of one column, a cell of nothing or of spaces is an empty response.
        if not _filled(cells) and not len(header) == len(cells) == 1:
            blank += 1
        elif _filled(cells[len(header) :]):
            raise GrayzoneError(
                f"Line {line} of {path} has {len(cells)} cells, but the header has {len(header)}. "
                f"A cell that contains {delimiter!r} must be in double quotes."
            )
        else:
            if len(cells) < len(header):
                short.append(line)
            rows.append((cells + [""] * len(header))[: len(header)])
    if blank:
        remarks.append(f"Passed over {counted(blank, 'empty row')}.")
    if short:
        remarks.append(f"Filled up {counted(len(short), 'short row')}, the first on line {short[0]}.")
    # Spreadsheets pad a table with columns that have neither name nor content.
    kept = [at for at, name in enumerate(header) if name or any(row[at] for row in rows)]
    columns = distinct_names(header[at] or f"column {at + 1}" for at in kept)
    return Table(path, columns, [[row[at] for at in kept] for row in rows], remarks)


def _records(path: Path, text: str, delimiter: str, spaced: bool) -> Iterator[tuple[int, list[str]]]:
    """Each record with the line on which it starts."""
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=spaced, strict=True
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise GrayzoneError(
            f"The row that starts on line {line} of {path} has an unclosed quote. "
            'A quote inside a quoted cell must be doubled ("").'
        ) from error


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _find_header(text: str, asked: Roles) -> tuple[str, int, bool]:
    """The delimiter, the lines of title above the header, and whether a space follows each delimiter.

    `csv.Sniffer` is misled by prose in cells. Lines count as a title only if they have fewer cells
    than a line below that names a known column, so that data is never taken for one.
    """
    candidates = []
    for delimiter in _DELIMITERS:
        reader = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=delimiter)
        head = list(islice(filter(_filled, reader), _MOST_TITLE_LINES + 1))
        for position, cells in enumerate(head):
            named = any(names_a_role(cell, asked) for cell in cells)
            if position == 0 or (named and _filled(cells) > max(map(_filled, head[:position]))):
                spaced = len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])
                candidates.append(((named, -position, len(cells)), (delimiter, position, spaced)))
    return max(candidates, key=lambda found: found[0])[1] if candidates else (",", 0, False)
