"""The guesses under each audit as they were when its figures were first given, so that those stay."""

import json
import zlib
from contextlib import suppress

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.errors import GrayzoneError
from grayzone.stats.weights import Sample
from grayzone.store.answers import Answers
from grayzone.store.audit_answers import AuditAnswers
from grayzone.store.audits import Audits


class FrozenGuesses:
    """Each audit's frozen guesses. They thaw when it is read further, or the rubric changes."""

    def __init__(self, audits: Audits) -> None:
        self._database, self._row_count = audits.database, audits.row_count

    def laid_over(self, live: Floats, audits: AuditAnswers, answers: Answers, *, freeze: bool) -> Floats:
        """Return the guesses (n_rows, n_classes) by each row's newest audit. `freeze` stores any it lacks."""
        guesses, is_taken = live.copy(), np.zeros(len(live), dtype=bool)
        for sample in audits.samples:
            if kept := self._kept(sample, audits, answers):
                rows, own = kept
            else:
                # A group in which this audit has no answer stays with the audit before it.
                chosen = sample.covered(answers.read) | ((sample.strata >= 0) & ~is_taken)
                rows, own = np.flatnonzero(chosen), live[chosen]
                if freeze and not audits.outdated[sample.rows].any():
                    self._freeze(sample, audits, answers, chosen, own)
            guesses[rows], is_taken[rows] = own, True
        return guesses

    def hold(self, audits: AuditAnswers, answers: Answers) -> bool:
        """Say whether every audit has its frozen guesses."""
        return all(self._kept(sample, audits, answers) for sample in audits.samples)

    def _freeze(
        self, sample: Sample, audits: AuditAnswers, answers: Answers, rows: Bools, own: Floats
    ) -> None:
        if self._database.is_read_only:
            return
        key = sample.audit, _tags(answers), len(sample.rows), audits.newest_step, self._row_count
        classes = json.dumps([each.id for each in answers.classes])
        bits, values = zlib.compress(np.packbits(rows).tobytes()), own.astype("<f8").tobytes()
        sql = "INSERT OR REPLACE INTO frozen_guesses VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        with suppress(GrayzoneError):  # A locked file or a full disk must not withhold the figures.
            self._database.execute(sql, *key, classes, bits, values)

    def _kept(self, sample: Sample, audits: AuditAnswers, answers: Answers) -> tuple[Ints, Floats] | None:
        """Return an audit's rows with their guesses by today's classes, unless they have thawed."""
        sql = "SELECT last_step, row_count, classes, rows, guesses FROM frozen_guesses"
        sql += " WHERE audit = ? AND tags = ? AND reached = ?"
        found = self._database.query(sql, sample.audit, _tags(answers), len(sample.rows))
        for step, row_count, classes, bits, values in found:
            count = len(answers.classes)
            with self._database.reading_content():
                heirs = [answers.ledger.places.get(each, -1) for each in json.loads(classes)]
                rows = np.flatnonzero(np.unpackbits(np.frombuffer(zlib.decompress(bits), np.uint8)))
                guesses = np.frombuffer(values, "<f8").reshape(len(rows), len(heirs))
            heirs = list(range(count)) if answers.tag_ids else heirs
            if set(heirs) == set(range(count)) and step not in audits.reworded_steps:
                is_known = rows < min(row_count, self._row_count)
                return rows[is_known], guesses[is_known] @ np.eye(count)[heirs]
        return None


def _tags(answers: Answers) -> str:
    return json.dumps(sorted(answers.tag_ids))
