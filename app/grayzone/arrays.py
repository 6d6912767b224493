"""Short names for the array types that cross module boundaries."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]


def fixed_sample(total: int, most: int) -> Ints:
    """Return the sorted positions of a fixed random sample: all of them, if there are at most `most`."""
    if total <= most:
        return np.arange(total)
    return np.sort(np.random.default_rng(0).choice(total, most, replace=False))


def joined(parts: list[NDArray[Any]]) -> NDArray[Any]:
    """Concatenate, and empty the list on the way, so that a gigabyte is never held twice."""
    whole = np.empty((sum(map(len, parts)), *parts[0].shape[1:]), np.result_type(*{p.dtype for p in parts}))
    stop = len(whole)
    # From the end, since memory goes back to the system in the reverse of the order it was taken in.
    while parts:
        part = parts.pop()
        whole[stop - len(part) : stop] = part
        stop -= len(part)
    return whole


def first_alike(cells: Sequence[str]) -> Ints:
    """Return, for each cell, the position of the first that equals it. A blank one is like no other."""
    first: dict[str, int] = {}
    return np.array([first.setdefault(cell, at) if cell.strip() else at for at, cell in enumerate(cells)])
