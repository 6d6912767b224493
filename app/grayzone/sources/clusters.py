"""Which rows are not independent of each other, and so count as one draw in an interval."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from grayzone.arrays import Ints
from grayzone.sources.tables.pairs import PAIR_COLUMN
from grayzone.store.turns import CONVERSATION_COLUMN, is_split_by_turn


def conversations(columns: Collection[str], cells_of: Callable[[str], Sequence[str]]) -> Ints | None:
    """Each row's conversation, as the first row of it. None unless rows are single turns of conversations."""
    return _first_rows(cells_of(CONVERSATION_COLUMN)) if is_split_by_turn(columns) else None


def pairs_or_conversations(columns: Collection[str], cells_of: Callable[[str], Sequence[str]]) -> Ints | None:
    return _first_rows(cells_of(PAIR_COLUMN)) if PAIR_COLUMN in columns else conversations(columns, cells_of)


def _first_rows(cells: Sequence[str]) -> Ints:
    first: dict[str, int] = {}
    return np.array([first.setdefault(cell, row) if cell.strip() else row for row, cell in enumerate(cells)])
