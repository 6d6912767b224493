"""An export's rows, read a part at a time so that a large project's text is never all in memory."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from grayzone.arrays import Ints
from grayzone.sources.question_details import QuestionDetails
from grayzone.store.answers import Answers

# Converting more at once would hold the GIL and freeze the window.
_ROWS_PER_PART = 2000


@dataclass(frozen=True)
class LabeledTable:
    """The input's columns and then the `added` ones, at `rows`. Each of those is a list or array over all."""

    input_cells: Callable[[Ints], dict[str, list[str]]]
    added: dict[str, Any]
    question: QuestionDetails
    rows: Ints
    answers: tuple[Answers, ...]
    """Each question's answers."""

    @property
    def columns(self) -> list[str]:
        return list(self._part(self.rows[:0]))

    def frames(self) -> Iterator[pd.DataFrame]:
        """Yield the rows in frames. A table of no rows yields an empty one, with its columns' types."""
        if not len(self.rows):
            yield pd.DataFrame(self._part(np.array([0])))[:0]
        yield from map(pd.DataFrame, self._parts())

    def to_frame(self) -> pd.DataFrame:
        frame = pd.concat(self.frames(), ignore_index=True)
        frame.attrs = self.question.to_attrs()
        return frame

    def records(self) -> Iterator[tuple[Any, ...]]:
        """Yield rows of text and finite numbers, with None for a missing number."""
        for part in self._parts():
            yield from zip(*map(_plain, part.values()), strict=True)

    def _parts(self) -> Iterator[dict[str, Any]]:
        for start in range(0, len(self.rows), _ROWS_PER_PART):
            yield self._part(self.rows[start : start + _ROWS_PER_PART])

    def _part(self, rows: Ints) -> dict[str, Any]:
        listed = rows.tolist()
        return self.input_cells(rows) | {
            name: cells[rows] if isinstance(cells, np.ndarray) else [cells[row] for row in listed]
            for name, cells in self.added.items()
        }


def _plain(cells: Any) -> Any:
    if not isinstance(cells, np.ndarray):
        return cells
    if cells.dtype.kind != "f":
        return cells.tolist()
    return [x if math.isfinite(x) else None if math.isnan(x) else str(x) for x in cells.tolist()]
