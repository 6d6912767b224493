"""How the debate's inner loops are compiled. numba targets whichever CPU it runs on."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "fastmath": True, "error_model": "numpy"}


def compiled(function: _Function) -> _Function:
    """For a function that allocates no array: counting references would double the cost of its calls."""
    return cast(_Function, numba.njit(_nrt=False, **_OPTIONS)(function))
