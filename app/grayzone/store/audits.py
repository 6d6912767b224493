"""The random samples drawn for one question. Their answers are ordinary labels."""

import json

import numpy as np

from grayzone.arrays import Bools
from grayzone.stats.sampling import Sample
from grayzone.store.database import Database, now


class Audits:
    """A question's audits. None can be dropped, since redrawing until the result pleases would bias it."""

    def __init__(self, database: Database, question: int, row_count: int) -> None:
        self._database = database
        self._question = question
        self._row_count = row_count

    def add(self, sample: Sample, grouping: str | None) -> None:
        self._database.execute(
            "INSERT INTO audits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            self._question,
            self._database.author,
            now(),
            grouping,
            json.dumps(sample.rows.tolist()),
            sample.chances.astype("<f8").tobytes(),
            None if sample.scope is None or sample.scope.all() else np.packbits(sample.scope).tobytes(),
        )

    def rows(self) -> list[list[int]]:
        """Each audit's rows in the order served, the oldest audit first."""
        sql = "SELECT rows FROM audits WHERE question = ? ORDER BY id"
        return [self._known(rows) for (rows,) in self._database.query(sql, self._question)]

    def outside(self, rows: Bools) -> Bools:
        """Those of these rows that no audit has drawn."""
        left = rows.copy()
        for drawn in self.rows():
            left[drawn] = False
        return left

    def draws(self) -> list[tuple[int, int]]:
        """Each audit's id, and how many rows the project had at its draw. Oldest first."""
        sql = "SELECT id, min(length(chances) / 8, ?) FROM audits WHERE question = ? ORDER BY id"
        return self._database.query(sql, self._row_count, self._question)

    def latest_rows(self) -> list[int]:
        return next(reversed(self.rows()), [])

    def samples(self) -> list[Sample]:
        """Oldest first."""
        sql = "SELECT rows, chances, scope FROM audits WHERE question = ? ORDER BY id"
        samples = []
        for rows, blob, bits in self._database.query(sql, self._question):
            # Rows added since the draw had no chance.
            chances = np.zeros(self._row_count)
            stored = np.frombuffer(blob, "<f8")[: self._row_count]
            chances[: len(stored)] = stored
            scope = np.arange(self._row_count) < len(stored)
            if bits is not None:
                scope &= np.unpackbits(np.frombuffer(bits, np.uint8), count=self._row_count).astype(bool)
            samples.append(Sample(np.array(self._known(rows), dtype=np.int64), chances, scope))
        return samples

    def _known(self, stored_rows: str) -> list[int]:
        """Without rows that another program has added since ours were counted."""
        return [row for row in json.loads(stored_rows) if row < self._row_count]
