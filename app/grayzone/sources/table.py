"""A file as read: named columns of text."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path


class Kind(Enum):
    """What a file is, where that matters to the files that are read with it."""

    PLAIN = auto()
    INSPECT = auto()
    BATCH_INPUT = auto()
    BATCH_OUTPUT = auto()
    LM_EVAL_SAMPLES = auto()
    LM_EVAL_RESULTS = auto()


@dataclass(frozen=True)
class Table:
    """`remarks` tell the user of anything that the reader passed over or filled in."""

    path: Path
    columns: list[str]
    rows: list[list[str]]
    remarks: list[str] = field(default_factory=list)
    kind: Kind = Kind.PLAIN

    def column(self, name: str) -> list[str]:
        at = self.columns.index(name)
        return [cells[at] for cells in self.rows]


def distinct_names(names: Iterable[str]) -> list[str]:
    """Number the repeats, so that no column hides another."""
    names = list(names)
    given, repeats = set(names), dict.fromkeys(names, 1)
    distinct: dict[str, None] = {}
    for name in names:
        candidate = name
        while candidate in distinct or (candidate != name and candidate in given):
            repeats[name] += 1
            candidate = f"{name} ({repeats[name]})"
        distinct[candidate] = None
    return list(distinct)
