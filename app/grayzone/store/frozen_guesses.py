"""The guesses under an audit as they were when rows were added, so that a reported figure stays."""

import json
import zlib

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.store.answers import Answers
from grayzone.store.database import Database


class FrozenGuesses:
    """One question's frozen guesses, in stretches of rows that each keep the classes of their time."""

    def __init__(self, database: Database, question: int, row_count: int) -> None:
        self._database, self._question, self._row_count = database, question, row_count

    def freeze(self, rows: Bools, guesses: Floats, answers: Answers) -> None:
        """Store the guesses (n_rows, n_classes) of these rows."""
        classes = json.dumps([each.id for each in answers.classes])
        bits, values = zlib.compress(np.packbits(rows).tobytes()), guesses[rows].astype("<f8").tobytes()
        sql = "INSERT INTO frozen_guesses VALUES (NULL, ?, ?, ?, ?, ?)"
        self._database.execute(sql, self._question, self._row_count, classes, bits, values)

    def stretches(self, answers: Answers) -> list[tuple[Ints, Floats]]:
        """Return rows with their guesses, by today's classes. Those from before a class was added thaw."""
        sql = "SELECT row_count, classes, rows, guesses FROM frozen_guesses WHERE question = ? ORDER BY id"
        places, count = answers.ledger.places, len(answers.classes)
        if answers.tag_ids:
            places = {each.id: at for at, each in enumerate(answers.classes) if len(answers.tag_ids) == 1}
        found: list[tuple[Ints, Floats]] = []
        for row_count, classes, bits, values in self._database.query(sql, self._question):
            with self._database.reading_content():
                heirs = [places.get(each, -1) for each in json.loads(classes)]
                rows = np.flatnonzero(np.unpackbits(np.frombuffer(zlib.decompress(bits), np.uint8)))
                guesses = np.frombuffer(values, "<f8").reshape(len(rows), len(heirs))
            if set(heirs) == set(range(count)):
                is_known = rows < min(row_count, self._row_count)
                found.append((rows[is_known], guesses[is_known] @ np.eye(count)[heirs]))
        return found
