"""Lists in cells, as JSON has them or as Python prints them."""

import ast
import json
import warnings
from collections.abc import Iterator

from grayzone.strings import storable

_LONGEST_LIST = 10_000
# Label Studio wraps each of these in an object.
_WRAPPERS = ("rating", "number")
# Numbers keep their spelling, since they may be versions or ids.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False).decode


def as_list(text: str) -> list[object] | None:
    if not (text.startswith("[") and text.endswith("]")) or len(text) > _LONGEST_LIST:
        return None
    try:
        try:
            value = _decode(text)
        except ValueError:
            # NumPy prints no commas, and Python would join such names into one.
            with warnings.catch_warnings(action="ignore"):
                value = ast.literal_eval(text.replace("' '", "', '"))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None
    return value if isinstance(value, list) else None


def list_items(text: str) -> list[str] | None:
    """Return the items of a list of plain values, as text. Any other cell gives None."""
    if (listed := as_list(text)) is None:
        return None
    try:
        return list(_texts(listed))
    except (TypeError, ValueError, RecursionError):
        return None


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, dict) and (key := next((each for each in _WRAPPERS if each in value), None)):
        yield from _texts(value[key])
    elif isinstance(value, str | int | float):
        yield str(value).lower() if isinstance(value, bool) else storable(str(value)).strip()
    elif value is not None:
        raise TypeError
