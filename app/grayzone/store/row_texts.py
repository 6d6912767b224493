"""Texts about rows, which can be grouped into themes or mapped: notes, graders' reasons, or a column."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from grayzone.arrays import Bools, Ints

ALL_NOTES, PEOPLES_NOTES = "notes", "people's notes"


class TextSource(NamedTuple):
    """Where texts can come from. `of` names it in a call, and `label` in the window."""

    of: str
    label: str


@dataclass(frozen=True, eq=False)
class RowTexts:
    """One entry for each text, in order of row. A row may have several, or none.

    `by_person` is true only of a labeler's note, since nobody knows who wrote a column.
    """

    source: TextSource
    rows: Ints
    texts: list[str]
    authors: list[str]
    by_person: Bools

    @classmethod
    def of(cls, source: TextSource, entries: Iterable[tuple[int, str, str, bool]]) -> Self:
        """Gather entries, each a row, a text, its author and whether that is a person. Blank ones go."""
        kept = sorted((each for each in entries if each[1].strip()), key=lambda each: each[0])
        rows = np.array([x[0] for x in kept], dtype=int)
        by_person = np.array([x[3] for x in kept], dtype=bool)
        return cls(source, rows, [x[1] for x in kept], [x[2] for x in kept], by_person)

    def __len__(self) -> int:
        return len(self.texts)

    def by_row(self) -> dict[int, str]:
        """Return one text for each row that has any."""
        own: dict[int, list[str]] = {}
        for row, text in zip(self.rows.tolist(), self.texts, strict=True):
            own.setdefault(row, []).append(text)
        return {row: "\n".join(texts) for row, texts in own.items()}
