"""Arrays kept in the project so that they are computed once."""

import io
import json
from itertools import zip_longest
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayzone.store.database import Database

# Each part is its own short transaction, so that a label never waits long for the file.
_PART_BYTES = 2_000_000


class ArrayCache:
    """Arrays by name and recipe. An array is stored in parts, and can grow along its first axis."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def load(self, name: str, recipe: str) -> NDArray[Any] | None:
        """Return the rows stored so far. An interrupted `store` leaves fewer."""
        whole, starts, length = None, self._starts(name, recipe), 0
        for start, following in zip_longest(starts, starts[1:]):
            if start != length or (part := self._part(name, recipe, start)) is None:
                break
            # A later `store` may have begun within this part.
            part = part if following is None else part[: following - start]
            if whole is None:
                # Each part goes straight to its place, since taking fresh memory is most of the cost.
                sql = "SELECT sum(length(npy)) FROM cache WHERE name = ? AND recipe = ?"
                room = (self._database.value(sql, name, recipe) or 0) // part[:1].nbytes if part.nbytes else 0
                whole = np.empty((max(room, len(part)), *part.shape[1:]), part.dtype)
            place = whole[length : length + len(part)]
            if place.shape != part.shape or not np.can_cast(part.dtype, whole.dtype):
                break
            place[:] = part
            length += len(part)
        return None if whole is None else whole[:length]

    def recipes(self, name: str) -> list[str]:
        sql = "SELECT recipe FROM cache WHERE name = ? AND part = 0"
        return [str(recipe) for (recipe,) in self._database.query(sql, name)]

    def is_whole(self, name: str, recipe: str, length: int) -> bool:
        """Say whether the array has reached this length. Only its last part is read."""
        for start in self._starts(name, recipe)[-1:]:
            return (last := self._part(name, recipe, start)) is not None and start + len(last) >= length
        return False

    def load_whole(self, name: str, recipe: str, length: int) -> NDArray[Any] | None:
        # This is asked at every refit, also while the array is still growing.
        if not self.is_whole(name, recipe, length):
            return None
        stored = self.load(name, recipe)
        # Another program may have added rows since this one counted them.
        return stored[:length] if stored is not None and len(stored) >= length else None

    def store(
        self, name: str, recipe: str, array: NDArray[Any], start: int = 0, *, alone: bool = False
    ) -> None:
        """Store `array` as the rows from `start` on. A part is numbered by its first row.

        With `alone`, what other recipes have under this name is dropped.
        """
        if alone:
            self._database.execute("DELETE FROM cache WHERE name = ? AND recipe != ?", name, recipe)
        self._database.execute(
            "DELETE FROM cache WHERE name = ? AND recipe = ? AND part >= ?", name, recipe, start
        )
        step = max(1, _PART_BYTES // max(1, array[:1].nbytes))
        for offset in range(0, max(len(array), 1), step):
            npy = io.BytesIO()
            np.save(npy, array[offset : offset + step], allow_pickle=False)
            self._database.execute(
                "INSERT OR REPLACE INTO cache VALUES (?, ?, ?, ?)",
                name,
                recipe,
                start + offset,
                npy.getvalue(),
            )

    def load_json(self, name: str, recipe: str) -> Any:
        """Return what `store_json` stored, or None."""
        stored = self.load(name, recipe)
        try:
            return None if stored is None else json.loads(stored.tobytes())
        except ValueError:
            return None

    def store_json(self, name: str, recipe: str, content: object) -> None:
        self.store(name, recipe, np.frombuffer(json.dumps(content).encode(), np.uint8), alone=True)

    def keep_only(self, name: str, length: int) -> None:
        """Drop every array but those of this name, and cut them to `length`."""
        self._database.execute("DELETE FROM cache WHERE name != ? OR part >= ?", name, length)
        for recipe in self.recipes(name):
            start = self._starts(name, recipe)[-1]
            if (last := self._part(name, recipe, start)) is not None:
                self.store(name, recipe, last[: length - start], start)

    def _starts(self, name: str, recipe: str) -> list[int]:
        sql = "SELECT part FROM cache WHERE name = ? AND recipe = ? ORDER BY part"
        return [start for (start,) in self._database.query(sql, name, recipe)]

    def _part(self, name: str, recipe: str, start: int) -> NDArray[Any] | None:
        sql = "SELECT npy FROM cache WHERE name = ? AND recipe = ? AND part = ?"
        blob = self._database.value(sql, name, recipe, start)
        try:
            return np.lib.format.read_array(io.BytesIO(blob), allow_pickle=False)
        except (ValueError, TypeError, SyntaxError, TokenError):  # What is damaged is computed again.
            return None
