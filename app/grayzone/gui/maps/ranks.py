"""The order in which the table sorts a column of text."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from grayzone.arrays import Ints
from grayzone.sources.numbers import as_numbers

_PIECE = 10_000


def text_ranks(cells: Iterable[str]) -> Ints:
    """Rank cells by value where all are numbers, and else by their starts in any letter case."""
    import pyarrow as pa
    import pyarrow.compute as pc

    # Arrow sorts, and frees, without keeping the interpreter from the window's thread.
    rest, pieces = (cell[:200].casefold() for cell in cells), []
    while piece := list(islice(rest, _PIECE)):
        pieces.append(pa.array(piece, pa.large_string()))
    starts = pa.chunked_array(pieces)
    may_be_numbers = as_numbers(pieces[0].to_pylist()) is not None
    if may_be_numbers and (numbers := as_numbers(starts.to_pylist())) is not None:
        return np.asarray(np.unique(numbers, return_inverse=True)[1])
    return np.asarray(pc.rank(starts, tiebreaker="dense"), dtype=np.int64)
