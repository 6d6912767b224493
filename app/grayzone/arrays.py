"""Short names for the array types that cross module boundaries."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]


def fixed_sample(total: int, most: int) -> Ints:
    """Sorted positions of a fixed random sample; all of them, if there are at most `most`."""
    if total <= most:
        return np.arange(total)
    return np.sort(np.random.default_rng(0).choice(total, most, replace=False))


def first_alike(cells: Sequence[str]) -> Ints:
    """For each cell, the position of the first that equals it. A blank one is like no other."""
    first: dict[str, int] = {}
    return np.array([first.setdefault(cell, at) if cell.strip() else at for at, cell in enumerate(cells)])
