"""The order in which the table sorts a column of text."""

import heapq
from collections.abc import Iterable

import numpy as np

from grayzone.arrays import Ints
from grayzone.sources.numbers import as_numbers

_PIECE = 10_000


def text_ranks(cells: Iterable[str]) -> Ints:
    """By value where all are numbers, else by their starts in any letter case. Equal cells rank alike."""
    starts = [cell[:200].casefold() for cell in cells]
    if (numbers := as_numbers(starts)) is not None:
        return np.asarray(np.unique(numbers, return_inverse=True)[1])
    # One long sort would keep the interpreter from the window's thread.
    pieces = [sorted(set(starts[at : at + _PIECE])) for at in range(0, len(starts), _PIECE)]
    rank_of = {start: rank for rank, start in enumerate(heapq.merge(*pieces))}
    return np.fromiter((rank_of[start] for start in starts), dtype=np.int64)
