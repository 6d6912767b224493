"""The array types that cross module boundaries, and array helpers that every layer uses."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
_Item = TypeVar("_Item", bound=Hashable)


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


def first_places(values: Ints) -> Ints:
    """Return the position at which each value first occurs, in ascending order."""
    return np.sort(np.unique(values, return_index=True)[1])


def numbered(items: Iterable[_Item], dtype: type[np.integer[Any]] = np.int64) -> tuple[list[_Item], Ints]:
    """Return the distinct items in order of first occurrence, and each item's place among them."""
    numbers: dict[_Item, int] = {}
    places = np.array([numbers.setdefault(item, len(numbers)) for item in items], dtype=dtype)
    return list(numbers), places


def unit_rows(vectors: Floats) -> Floats:
    """Return the rows at length 1, in single precision. A row of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), dtype=np.float32)
