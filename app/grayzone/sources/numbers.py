"""Cells that must all be numbers, such as an export's scores."""

from collections.abc import Sequence
from contextlib import suppress

from grayzone.arrays import Floats
from grayzone.errors import GrayzoneError
from grayzone.store.readings.column import Column
from grayzone.store.readings.numbers import Notation
from grayzone.store.readings.reading import ColumnKind, Reading


def read_numbers(cells: Sequence[str], name: str) -> Floats:
    """Return each cell's number, with NaN for a gap. Any other cell is refused."""
    reading = Reading(ColumnKind.NUMBER, notation=Notation.of([cell.strip() for cell in cells]))
    column = Column.of(name, cells, reading).checked()
    if problem := column.not_numeric():
        raise GrayzoneError(problem)
    return column.numbers[column.text_of_row]


def as_numbers(cells: Sequence[str]) -> Floats | None:
    """Return what `read_numbers` does, or None where it would refuse the cells."""
    with suppress(GrayzoneError):
        return read_numbers(cells, "")
    return None
