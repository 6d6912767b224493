"""A file as read: named columns of text."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Table:
    """`remarks` tell the user of anything that the reader passed over or filled in."""

    path: Path
    columns: list[str]
    rows: list[list[str]]
    remarks: list[str] = field(default_factory=list)


def distinct_names(names: Iterable[str]) -> list[str]:
    """Number the repeats, so that no column hides another."""
    names = list(names)
    distinct: dict[str, None] = {}
    for name in names:
        candidate, repeat = name, 1
        while candidate in distinct or (repeat > 1 and candidate in names):
            repeat += 1
            candidate = f"{name} ({repeat})"
        distinct[candidate] = None
    return list(distinct)


def storable(text: str) -> str:
    """Spell out lone surrogates, as left by a cut-off emoji or a file name that is not UTF-8."""
    return text.encode("utf-8", "backslashreplace").decode("utf-8")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
