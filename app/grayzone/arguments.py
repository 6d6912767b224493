"""Checking a public call's arguments against its annotations, before it does anything."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from inspect import Parameter, signature
from numbers import Integral, Real
from os import PathLike
from types import NoneType, UnionType
from typing import Any, ForwardRef, ParamSpec, TypeVar, Union, get_args, get_origin

from grayzone.errors import GrayzoneError

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# These take many forms, and are checked where they are read, with more to say.
_CHECKED_LATER = frozenset(["rows", "among", "row", "turn", "count", "most", "margin", "table", "frame"])
# These name classes or values, which may be numbers.
_NAMING_VALUES = frozenset(["positive", "of", "together", "drop", "old_name", "into", "definitions"])
_WORDS: dict[Any, str] = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    PathLike: "a path",
    Callable: "a function",
    Mapping: "a dict of texts",
    Sequence: "a list",
    Iterable: "a list",
}
_MISFIT = object()


def checked(call: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Make a call refuse arguments of the wrong type. NumPy's and pandas' values become plain ones."""
    return adapted(call, lambda _, parameter, value: conformed(parameter, value))


def adapted(
    call: Callable[_Arguments, _Result], adapt: Callable[[Any, Parameter, Any], Any]
) -> Callable[_Arguments, _Result]:
    """Pass each argument of a call through `adapt`, which also gets the call's `self` and the parameter."""
    shape = signature(call)

    @wraps(call)
    def adapting(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        bound = shape.bind(*args, **kwargs)
        for name, value in bound.arguments.items():
            bound.arguments[name] = adapt(bound.arguments.get("self"), shape.parameters[name], value)
        return call(*bound.args, **bound.kwargs)

    return adapting


def conformed(parameter: Parameter, value: Any) -> Any:
    """Return a value as the parameter's annotation has it, or refuse it. None stands for an empty default."""
    name, hint = parameter.name, parameter.annotation
    if parameter.kind == Parameter.VAR_KEYWORD:
        if unknown := value.keys() - get_args(hint)[0].__annotations__:
            raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
        paths = {key: Parameter(key, Parameter.KEYWORD_ONLY, annotation=str | None) for key in value}
        return {key: conformed(paths[key], each) for key, each in value.items()}
    if isinstance(value, str) and "\0" in value and "PathLike" in str(hint):
        raise GrayzoneError(f"No file can be called {value!r}.")
    if hint is Parameter.empty or name in _CHECKED_LATER:
        return value
    if value is None and not parameter.default:
        return parameter.default
    if (plain := _as(hint, _as_names(value) if name in _NAMING_VALUES else value)) is _MISFIT:
        wanted = " or ".join(dict.fromkeys(filter(None, map(_in_words, _choices(hint)))))
        # A key must not end up in a log.
        got = f"a {type(value).__name__}" if name == "key" else described(value)
        raise GrayzoneError(f"`{name}` must be {wanted}, but got {got}.")
    if name == "seed" and plain is not None and plain < 0:
        raise GrayzoneError(f"A seed is a whole number from 0 up, but got {plain}.")
    return plain


def described(value: object) -> str:
    """Return a wrong value in a few words."""
    return f"a {type(value).__name__}" if getattr(value, "ndim", 0) else reprlib.repr(value)


def _as_names(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {_as_names(name): each for name, each in value.items()}
    if isinstance(value, list | set | tuple | range):
        return tuple(map(_as_names, value))
    return str(value) if isinstance(value, Real) or getattr(value, "ndim", None) == 0 else value


def _choices(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def _in_words(hint: Any) -> str:
    kind = get_origin(hint) or hint
    if kind in (Sequence, Iterable) and (items := _in_words(_choices(get_args(hint)[0])[0])):
        return {"text": "a list of texts", "a whole number": "a list of whole numbers"}.get(items, "a list")
    return "a DataFrame" if "DataFrame" in str(hint) else _WORDS.get(kind, "")


def _as(hint: Any, value: Any) -> Any:
    kind, inner = get_origin(hint) or hint, get_args(hint)
    if kind in (Union, UnionType):
        return next((own for each in inner if (own := _as(each, value)) is not _MISFIT), _MISFIT)
    if isinstance(kind, str | ForwardRef):
        # The class is not imported until it is needed, so it is known by its name.
        name = str(getattr(kind, "__forward_arg__", kind)).rpartition(".")[2]
        return value if any(each.__name__ == name for each in type(value).__mro__) else _MISFIT
    if kind in (Sequence, Iterable):
        value = [value] if isinstance(value, str) and str in _choices(inner[0]) else value
        is_list = isinstance(value, Iterable) and getattr(value, "ndim", 1) == 1
        if not is_list or isinstance(value, str | bytes | Mapping):
            return _MISFIT
        items = [_as(inner[0], each) for each in value]
        if any(each is _MISFIT for each in items):
            return _MISFIT
        return tuple(items) if isinstance(value, tuple) else items
    if kind is Mapping:
        fits = isinstance(value, Mapping) and all(isinstance(x, str) for pair in value.items() for x in pair)
        return value if fits else _MISFIT
    if kind in (bool, int, float):
        plain = value.item() if getattr(value, "ndim", None) == 0 else value
        if kind is bool:
            return bool(plain) if isinstance(plain, Integral) and plain in (0, 1) else _MISFIT
        fits = isinstance(plain, Integral if kind is int else Real) and not isinstance(plain, bool)
        return plain if fits else _MISFIT
    return value if isinstance(value, NoneType if kind is None else kind) else _MISFIT
