"""What has been answered for one question at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.errors import GrayzoneError

# Okabe and Ito's colors, then Paul Tol's: both sets stay apart under color blindness.
PALETTE = (
    "#0072B2", "#E69F00", "#CC3311", "#009E73", "#CC79A7", "#56B4E9",
    "#999933", "#882255", "#7A68D9", "#44AA99", "#DDCC77", "#8C613C",
)  # fmt: skip


class Source(IntEnum):
    """How a row came by its label."""

    NONE = 0
    HAND = 1
    BULK = 2
    IMPORTED = 3

    @property
    def word(self) -> str:
        """The name in the project file and in exports."""
        return self.name.lower() if self else ""


@dataclass(frozen=True)
class LabelClass:
    """One possible answer to a question."""

    id: int
    name: str
    definition: str
    color: str


@dataclass(frozen=True)
class Label:
    """One person's answer for one row."""

    row: int
    class_id: int | None
    source: Source
    labeler: str
    given_at: str
    step: int = 0


@dataclass(frozen=True)
class ColleagueLabel:
    """Another analyst's answer for one row, which need not be the row's label."""

    row: int
    class_id: int
    labeler: str
    note: str
    step: int = 0


@dataclass(frozen=True, eq=False)
class Answers:
    """A snapshot, safe to hand to another thread.

    `labels` (n_rows,) indexes `classes`, with -1 for no label; `sources` (n_rows,) holds `Source`
    values. `step` is the newest step in force, which identifies the state across all questions.
    """

    step: int
    classes: tuple[LabelClass, ...]
    labels: Ints
    sources: Ints

    @property
    def names(self) -> list[str]:
        return [label_class.name for label_class in self.classes]

    @cached_property
    def counts(self) -> list[int]:
        """How many rows have been given each class."""
        return list(map(int, np.bincount(self.labels[self.labels >= 0], minlength=len(self.classes))))

    @property
    def bulk(self) -> Bools:
        return np.asarray(self.sources == Source.BULK.value)

    @property
    def imported(self) -> Bools:
        return np.asarray(self.sources == Source.IMPORTED.value)

    @property
    def read(self) -> Bools:
        """Rows that a person has read: those with a hand or an imported label, but not a bulk one."""
        # Compared with an enum member rather than its value, numpy would first widen the whole array.
        return np.asarray((self.sources == Source.HAND.value) | (self.sources == Source.IMPORTED.value))

    def name_of(self, row: int) -> str:
        """The row's label, or nothing."""
        return self.classes[self.labels[row]].name if self.labels[row] >= 0 else ""

    def read_among(self, rows: Sequence[int] | Ints) -> set[int]:
        listed = np.asarray(rows, dtype=int)
        return set(listed[self.read[listed]].tolist())

    def only(self, rows: Bools) -> "Answers":
        """These answers without the labels of all other rows."""
        return Answers(self.step, self.classes, np.where(rows, self.labels, -1), self.sources * rows)

    def find(self, name: str) -> LabelClass:
        if name not in self.names:
            raise GrayzoneError(
                f"There is no class {name!r}. The classes are: {', '.join(self.names) or 'none yet'}."
            )
        return self.classes[self.names.index(name)]
