"""How the debate's inner loops are compiled. numba targets whichever CPU it runs on.

Its cache notices changes only to a function's own file: after editing arena.py or gradients.py,
delete this folder's __pycache__, or callers keep the old code.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {
    "cache": True,
    "nogil": True,
    "fastmath": True,
    "error_model": "numpy",
    "_nrt": False,
}


def compiled(function: _Function) -> _Function:
    """Compile a function that allocates no array. Counting references would double the cost of its calls."""
    return cast(_Function, numba.njit(**_OPTIONS)(function))
