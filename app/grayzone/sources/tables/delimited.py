"""CSV and TSV, as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from grayzone.errors import GrayzoneError
from grayzone.sources.limits import check_shape, check_table, watch_memory
from grayzone.sources.roles import Roles
from grayzone.sources.table import Table
from grayzone.sources.tables.grid import MOST_TITLE_LINES, filled, find_header, table_of_grid
from grayzone.strings import counted

_DELIMITERS = ",;\t|"
_ROWS_TO_LOOK_AT = 200
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")

# The default of 131,072 characters is less than some responses.
csv.field_size_limit(2**31 - 1)


def read_delimited(path: Path, text: str, asked: Roles) -> Table:
    delimiter, title_lines, spaced = _find_header(text, asked)
    remarks = [f"Passed over {counted(title_lines, 'line')} above the header."] if title_lines else []
    if spaced:
        remarks.append(f"Passed over the space after each {delimiter!r}.")
    records = _records(path, text, delimiter, spaced)
    used = (cells for _, cells in records if filled(cells))
    header = next(islice(used, title_lines, None), [])
    check_shape(path, 0, len(header))
    rows: list[list[str]] = []
    blank = 0
    short: dict[int, int] = {}  # The line of each short row.
    for line, cells in watch_memory(path, records, lambda record: len(record[1])):
        check_shape(path, len(rows), len(header))
        # In a file of one column, a cell of nothing or of spaces is an empty response.
        if not filled(cells) and not len(header) == len(cells) == 1:
            blank += 1
        elif filled(cells[len(header) :]):
            raise GrayzoneError(
                f"Line {line} of {path} has {len(cells)} cells, but the header has {len(header)}. "
                f"A cell that contains {delimiter!r} must be in double quotes."
            )
        else:
            if len(cells) < len(header):
                short[len(rows)] = line
            rows.append(cells[: len(header)])
    _check_for_cut_rows(path, rows, short, len(header))
    # Short rows are padded only now, since a wide header can make them far larger than the file.
    check_table(path, len(rows), len(header))
    for cells in rows:
        cells.extend([""] * (len(header) - len(cells)))
    if blank:
        remarks.append(f"Passed over {counted(blank, 'empty row')}.")
    if short:
        remarks.append(
            f"Filled up {counted(len(short), 'short row')}, the first on line {min(short.values())}. "
            "A cell with a line break is cut there, unless it is in double quotes."
        )
    return table_of_grid(path, header, rows, remarks)


def cut_at_rows(path: Path, size: int) -> list[int] | None:
    """Return the byte at which the header ends, and then the ends of whole rows about `size` bytes apart.

    Return None for a file that can only be read whole, such as one in UTF-16 or with a stray quote.
    """
    # In Latin-1, a character is a byte.
    with path.open(encoding="latin-1", newline="") as file:
        if "\0" in (head := file.read(100_000))[:1000]:
            return None
        delimiter, title_lines, spaced = _find_header(
            head.encode("latin-1").decode("utf-8-sig", "replace"), Roles()
        )
        file.seek(0)
        at = len(file.read(3 * head.startswith("\xef\xbb\xbf")))

        def lines() -> Iterator[str]:
            nonlocal at
            for line in file:
                at += len(line)
                yield line

        records = csv.reader(lines(), delimiter=delimiter, skipinitialspace=spaced, strict=True)
        try:
            next(islice(filter(filled, records), title_lines, None), None)
            cuts = [at]
            for _ in records:
                if at - cuts[-1] >= size:
                    cuts.append(at)
        except csv.Error:
            return None
    return [*cuts, at] if at > cuts[-1] else cuts


def _check_for_cut_rows(path: Path, rows: list[list[str]], short: dict[int, int], width: int) -> None:
    """Refuse short rows that are the pieces of one, cut at line breaks outside quotes.

    Rows that only omit their last cells may add up to the width too. Pieces give themselves away by text
    in a column where all whole rows have a number or a date.
    """
    whole = list(islice((cells for cells in rows if len(cells) == width), _ROWS_TO_LOOK_AT)) if short else []
    numeric = [at for at in range(width) if whole and all(cells[at][:1].isdigit() for cells in whole)]

    def fits(cells: list[str]) -> bool:
        return all(cells[at][:1].isdigit() for at in numeric if at < len(cells))

    for start, line in short.items():
        if not numeric or not fits(rows[start]):
            continue
        joined, at = rows[start], start + 1
        while at in short and len(joined) < width and not fits(rows[at]):
            joined, at = [*joined, *rows[at][1:]], at + 1
        if len(joined) == width and fits(joined):
            raise GrayzoneError(
                f"The row that starts on line {line} of {path} runs on into line {short[start + 1]}. "
                "A cell that contains a line break must be in double quotes."
            )


def _records(path: Path, text: str, delimiter: str, spaced: bool) -> Iterator[tuple[int, list[str]]]:
    """Yield each record with the line on which it starts."""
    # `StringIO` would copy the whole file at four bytes a character.
    lines = (match[0] for match in _LINE.finditer(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True)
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


def _find_header(text: str, asked: Roles) -> tuple[str, int, bool]:
    """Return the delimiter, the lines of title above the header, and whether a space follows each delimiter.

    `csv.Sniffer` is misled by prose in cells.
    """
    candidates = []
    for delimiter in _DELIMITERS:
        reader = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=delimiter)
        head = list(islice(filter(filled, reader), MOST_TITLE_LINES + 1))
        if head:
            position, named = find_header(head, asked)
            cells = head[position]
            spaced = len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])
            rank = named, -position if named else 0, len(cells)
            candidates.append((rank, (delimiter, position, spaced)))
    return max(candidates, key=lambda found: found[0])[1] if candidates else (",", 0, False)
