"""The random samples drawn for one question. Their answers are ordinary labels."""

import json
import zlib
from typing import NamedTuple

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.stats.weights import Round, Sample
from grayzone.store.database import Database, now


class Audit(NamedTuple):
    """What an audit was started with. It `is_open` while more rounds are to follow."""

    id: int
    by: list[str]
    query: str
    margin: float | None
    is_open: bool


class Audits:
    """A question's audits. None can be dropped, since redrawing until the result pleases would bias it."""

    def __init__(self, database: Database, question: int, row_count: int) -> None:
        self.database = database
        self._question = question
        self.row_count = row_count
        self._strata: dict[tuple[int, int], Ints] = {}

    def start(self, strata: Ints, by: list[str], query: str, margin: float | None, *, is_open: bool) -> int:
        """Store a new audit, and return its id. `strata` has each row's group, or -1."""
        database, packed = self.database, zlib.compress(strata.astype("<i4").tobytes(), 1)
        with database.transaction():
            design = database.value("SELECT id FROM designs WHERE strata = ?", packed)
            design = design or database.execute("INSERT INTO designs VALUES (NULL, ?)", packed)
            self.close()
            fields = database.author, now(), json.dumps(by), query, design, len(strata), margin, is_open
            return database.execute(
                "INSERT INTO audits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", self._question, *fields
            )

    def add_round(self, audit: int, drawn: Round) -> None:
        listed = (json.dumps(each.tolist()) for each in (drawn.rows, drawn.chances, drawn.says))
        sql = "INSERT INTO rounds VALUES (NULL, ?, ?, ?, ?, ?)"
        self.database.execute(sql, audit, *listed, zlib.compress(drawn.left_out.tobytes()))

    def aim_at(self, audit: int, margin: float | None) -> None:
        self.database.execute("UPDATE audits SET margin = ? WHERE id = ?", margin, audit)

    def close(self) -> None:
        """Have no further round follow."""
        self.database.execute("UPDATE audits SET is_open = 0 WHERE question = ? AND is_open", self._question)

    def latest(self) -> Audit | None:
        return next(reversed(self.listed()), None)

    def listed(self) -> list[Audit]:
        sql = "SELECT id, grouping, query, margin, is_open FROM audits WHERE question = ? ORDER BY id"
        return [
            Audit(audit, json.loads(by), query, margin, bool(is_open))
            for audit, by, query, margin, is_open in self.database.query(sql, self._question)
        ]

    def strata_of(self, audit: int) -> Ints:
        """Return each row's group in an audit. It is -1 for rows outside it, as for those added since."""
        (key,) = self.database.query("SELECT design, row_count FROM audits WHERE id = ?", audit)
        if key not in self._strata:
            packed = self.database.value("SELECT strata FROM designs WHERE id = ?", key[0])
            with self.database.reading_content():
                stored = np.frombuffer(zlib.decompress(packed), "<i4")[: min(key[1], self.row_count)]
            self._strata[key] = np.pad(stored, (0, self.row_count - len(stored)), constant_values=-1)
        return self._strata[key]

    def rows(self) -> list[list[int]]:
        """Return each audit's rows in the order served, the oldest audit first."""
        return list(self.rows_by_id().values())

    def rows_by_id(self) -> dict[int, list[int]]:
        sql = "SELECT audit, rows FROM rounds JOIN audits ON audit = audits.id WHERE question = ?"
        drawn: dict[int, list[int]] = {}
        for audit, rows in self.database.query(f"{sql} ORDER BY audit, rounds.id", self._question):
            # Another program may have added rows since ours were counted.
            drawn.setdefault(audit, []).extend(row for row in json.loads(rows) if row < self.row_count)
        return drawn

    def awaited(self, since: int = 0) -> list[int]:
        """Return the audits' rows from this id on, but not of one that was read to a margin and finished."""
        sql = "SELECT rows FROM rounds JOIN audits ON audit = audits.id WHERE question = ? AND audit >= ?"
        sql += " AND (is_open OR margin IS NULL) ORDER BY rounds.id"
        rounds = self.database.query(sql, self._question, since)
        return [row for (rows,) in rounds for row in json.loads(rows) if row < self.row_count]

    def outside(self, rows: Bools) -> Bools:
        """Return those of these rows that no audit has drawn."""
        left = rows.copy()
        for drawn in self.rows():
            left[drawn] = False
        return left

    def draws(self) -> list[tuple[int, int]]:
        """Return each audit's id, and how many rows the project had at its start. Oldest first."""
        sql = "SELECT id, min(row_count, ?) FROM audits WHERE question = ? ORDER BY id"
        return self.database.query(sql, self.row_count, self._question)

    def covered(self, answered: Bools, *, before_adding: bool = False) -> Bools:
        """Mark the rows of each group in which an audit has answers.

        `before_adding` counts only the audits that were drawn before rows were last added.
        """
        covered, row_counts = np.zeros_like(answered), dict(self.draws())
        for sample in self.samples():
            if not before_adding or row_counts.get(sample.audit, self.row_count) < self.row_count:
                covered |= sample.reached(answered).covered(answered)
        return covered

    def latest_rows(self) -> list[int]:
        return next(reversed(self.rows()), [])

    def samples(self) -> list[Sample]:
        """Return the audits with their rounds, oldest first."""
        sql = "SELECT audit, rows, chances, says, left_out FROM rounds JOIN audits ON audit = audits.id"
        rounds: dict[int, list[Round]] = {}
        for audit, *listed, bits in self.database.query(
            f"{sql} WHERE question = ? ORDER BY audit, rounds.id", self._question
        ):
            with self.database.reading_content():
                rows, chances, says = (np.array(json.loads(each), dtype=float) for each in listed)
                left_out, is_known = np.frombuffer(zlib.decompress(bits), np.uint8), rows < self.row_count
            rounds.setdefault(audit, []).append(
                Round(rows[is_known].astype(np.int64), chances[is_known], says, left_out)
            )
        return [Sample(self.strata_of(audit), own, audit) for audit, own in rounds.items()]
