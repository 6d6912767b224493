"""Asking for an answer in JSON, and finding it in what was written."""

import json
import re
from typing import Any

# An answer has a handful of braces. A flood of them would take quadratic time.
_MOST_TRIES = 200
_CONFLICT = object()


def object_of(properties: dict[str, Any]) -> dict[str, Any]:
    """Return the schema of an object with just these fields, in this order."""
    required = list(properties)
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def json_format(name: str, properties: dict[str, Any]) -> dict[str, Any]:
    """Return the option that holds an answer to such an object."""
    schema = {"name": name, "strict": True, "schema": object_of(properties)}
    return {"type": "json_schema", "json_schema": schema}


def json_answer(text: str, key: str, quotable: str = "") -> dict[str, Any]:
    """Return the object with this key in an answer, whatever words stand around it.

    It is empty if there is none, or if the key is given two values. Amid other words, an object that
    stands in `quotable` is taken for a quotation, so that a graded text cannot answer for its grader.
    """
    decoder, found, end = json.JSONDecoder(strict=False, object_pairs_hook=_fields), [], 0
    for _, brace in zip(range(_MOST_TRIES), re.finditer(r'\{\s*"', text), strict=False):
        if (start := brace.start()) < end:
            continue
        try:
            fields, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            # An object within a broken one is no answer.
            if not text[:start].strip("`json \n"):
                return {}
            continue
        is_alone = not (text[:start] + text[end:]).strip("`json \n")
        if key in fields and (is_alone or text[start:end] not in quotable):
            found.append(fields)
    if not found or any(each[key] is _CONFLICT or each[key] != found[0][key] for each in found):
        return {}
    return {name: value for name, value in found[-1].items() if value is not _CONFLICT}


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        fields[name] = value if fields.get(name, value) == value else _CONFLICT
    return fields
