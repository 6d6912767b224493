"""Keeps a fit's linear algebra to one thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread() -> Iterator[None]:
    """NumPy and SciPy each have a pool, and the two would spin against each other over small matrices."""
    with _pools().limit(limits=1):
        yield


@cache
def _pools() -> Any:
    # Finding them takes a tenth as long as a small refit.
    return ThreadpoolController().select(user_api="blas")
