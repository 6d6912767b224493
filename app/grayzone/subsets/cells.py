"""Matching whole values: of a column, a grader or a list of classes."""

import operator
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.errors import GrayzoneError
from grayzone.sources.numbers import as_numbers, is_number, read_numbers
from grayzone.subsets.patterns import Matcher, chunks_of, escaped
from grayzone.subsets.syntax import Value, folded

if TYPE_CHECKING:
    import pyarrow as pa

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_BOUND = re.compile(r"([<>]=?)(.*)")
_RANGE = re.compile(r"(.+?)\.\.(<?)(.+)")


class Cells:
    """Distinct `values`, and each row's place among them."""

    def __init__(self, name: str, values: Sequence[str], codes: Ints) -> None:
        self.name, self.values, self.codes = name, values, codes

    @classmethod
    def of(cls, name: str, cells: Sequence[str]) -> Self:
        code_of: dict[str, int] = {}
        codes = np.array([code_of.setdefault(cell, len(code_of)) for cell in cells], dtype=np.int32)
        return cls(name, list(code_of), codes)

    def equal_to(self, text: str) -> Bools:
        """Like `matching`, over `values`."""
        wanted = folded(text)
        return np.array([each == wanted for each in self._folded], dtype=bool)

    def matching(self, value: Value) -> Bools:
        """Over `values`."""
        if value.kind == "pattern":
            return self._found(value)
        same = self.equal_to(value.text)
        if value.kind == "quoted":
            return same
        if not same.any() and (bounds := _bounds(self.name, value.text)):
            return _within(self._numbers, bounds)
        if "*" in value.text or "?" in value.text:
            parts = re.split(r"([*?])", folded(value.text))
            pattern = "".join({"*": ".*", "?": "."}.get(part) or escaped(part) for part in parts)
            return self._found(Value(f"^{pattern}$", "pattern"), self._folded_chunks)
        # 1 finds 1.0, but 3.1 must not also find version 3.10.
        if not same.any() and is_number(value.text) and (numbers := as_numbers(self.values)) is not None:
            return np.asarray(numbers == _number(value.text))
        return same

    def _found(self, pattern: Value, chunks: "list[pa.Array] | None" = None) -> Bools:
        found = map(Matcher(pattern).found_in, chunks or chunks_of(self.values))
        return np.concatenate([np.zeros(0, dtype=bool), *found])

    @cached_property
    def _folded(self) -> list[str]:
        return list(map(folded, self.values))

    @cached_property
    def _folded_chunks(self) -> "list[pa.Array]":
        return chunks_of(self._folded)

    @cached_property
    def _numbers(self) -> Floats:
        if (numbers := as_numbers(self.values)) is not None:
            return numbers
        # Over all rows, so that the error names the right one.
        return read_numbers([self.values[code] for code in self.codes], self.name)


def scores_matching(name: str, scores: Floats, value: Value) -> Bools:
    if not value.text or value == Value("*"):
        return np.asarray(np.isnan(scores) != bool(value.text))
    if is_number(value.text):
        return np.asarray(scores == _number(value.text))
    if bounds := _bounds(name, value.text):
        return _within(scores, bounds)
    raise GrayzoneError(
        f"{name} gives scores. Ask for a number or a bound, such as >0.5, not {value.text!r}."
    )


_Bounds = list[tuple[Callable[[Floats, float], Bools], float]]


def _bounds(name: str, text: str) -> _Bounds:
    if bound := _BOUND.fullmatch(text):
        if not is_number(bound[2]):
            raise GrayzoneError(
                f"In {name}:{text}, a number must follow {bound[1]} with no space between. "
                "To find that very value, put it in quotes."
            )
        return [(_COMPARISONS[bound[1]], _number(bound[2]))]
    if (span := _RANGE.fullmatch(text)) and is_number(span[1]) and is_number(span[3]):
        return [(operator.ge, _number(span[1])), (_COMPARISONS[span[2] or "<="], _number(span[3]))]
    return []


def _within(numbers: Floats, bounds: _Bounds) -> Bools:
    return np.asarray(np.logical_and.reduce([compare(numbers, edge) for compare, edge in bounds]))


def _number(text: str) -> float:
    return float(read_numbers([text], "")[0])
