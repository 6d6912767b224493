"""The loops over half-precision vectors. NumPy would first convert them, which takes ten times as long."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np


def compiled(function: Callable[..., None]) -> Any:
    """Compile a loop at its first call, and keep the code for later launches if there is a place for it."""
    loop = numba.njit(nogil=True, fastmath={"reassoc", "contract"})(function)
    with suppress(RuntimeError):
        loop.enable_caching()
    return loop


@numba.njit(inline="always")
def _single(half: Any) -> Any:
    """Return the float32 that these 16 bits stand for, since numba has no float16. Below 0.0001 it is 0."""
    size = np.uint32(half & 0x7FFF)
    bits = np.uint32((half & 0x8000) << 16 | (size << 13) + (112 << 23))
    return np.uint32(bits if size >= 0x400 else 0).view(np.float32)


@compiled
def multiply(first: int, last: int, halves: Any, others: Any, products: Any) -> None:
    """Store in `products[k, row]` the dot product of `others[k]` with each row from `first` to `last`."""
    vector = np.empty(halves.shape[1], np.float32)
    for row in range(first, last):
        for at in range(len(vector)):
            vector[at] = _single(halves[row, at])
        for other in range(len(others)):
            total = np.float32(0)
            for at in range(len(vector)):
                total += vector[at] * others[other, at]
            products[other, row] = total


@compiled
def add_up(halves: Any, points: Any, groups: Any, totals: Any) -> None:
    for row in range(len(points)):
        vector, total = halves[points[row]], totals[groups[row]]
        for at in range(len(vector)):
            total[at] += _single(vector[at])
