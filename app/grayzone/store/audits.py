"""The random samples drawn for one question. Their answers are ordinary labels."""

import json

import numpy as np

from grayzone.stats.sampling import Sample
from grayzone.store.database import Database, now


class Audits:
    """An audit cannot be undone or dropped: redrawing until the result pleases would bias it."""

    def __init__(self, database: Database, question: int, row_count: int) -> None:
        self._database = database
        self._question = question
        self._row_count = row_count

    def add(self, sample: Sample, grouping: str | None) -> None:
        self._database.execute(
            "INSERT INTO audits VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            self._question,
            self._database.author,
            now(),
            grouping,
            json.dumps(sample.rows.tolist()),
            sample.chances.astype("<f8").tobytes(),
        )

    def latest_rows(self) -> list[int]:
        sql = "SELECT rows FROM audits WHERE question = ? ORDER BY id DESC LIMIT 1"
        return list(json.loads(self._database.value(sql, self._question) or "[]"))

    def samples(self) -> list[Sample]:
        """Oldest first."""
        sql = "SELECT rows, chances FROM audits WHERE question = ? ORDER BY id"
        samples = []
        for rows, blob in self._database.query(sql, self._question):
            # Rows added since had no chance.
            chances = np.zeros(self._row_count)
            stored = np.frombuffer(blob, "<f8")
            chances[: len(stored)] = stored
            samples.append(Sample(np.array(json.loads(rows), dtype=np.int64), chances))
        return samples
