"""Which rows still wait for a label, and which of them come last."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.store.answers import Answers


@dataclass(frozen=True, eq=False)
class Waiting:
    """Unlabeled rows. The model orders the `fresh` ones (n_rows,), and the `postponed` come after them.

    The `noted` rows have no label, but have been read and do not wait.
    """

    fresh: Bools
    postponed: list[int]
    noted: Sequence[int] = ()

    @classmethod
    def among(
        cls,
        answers: Answers,
        rows: Bools,
        postponed: Sequence[Sequence[int] | Ints],
        noted: Sequence[int] = (),
    ) -> "Waiting":
        """Split the unlabeled `rows` into fresh and postponed. One listed twice keeps its last place."""
        fresh = rows & (answers.labels < 0)
        fresh[list(noted)] = False
        listed = np.concatenate([np.asarray(each, dtype=int) for each in postponed])
        listed = listed[fresh[listed]]
        fresh[listed] = False
        return cls(fresh, list(dict.fromkeys(listed[::-1].tolist()))[::-1], noted)

    def first(self, suggested: Sequence[int], seed: int) -> int | None:
        """Return the row to serve now, given what the model suggested a moment ago."""
        for row in suggested:
            if self.fresh[row]:
                return row
        if self.fresh.any():
            # The model is not ready yet, and a random row is more varied than the next in the file.
            return int(np.random.default_rng(seed).choice(np.flatnonzero(self.fresh)))
        return next(iter(self.postponed), None)


def row_to_open(answers: Answers, last_shown: int, audit_rows: Sequence[int]) -> int:
    """Return where to put the reader, so that the next key neither replaces a label nor spoils an audit.

    That is `last_shown` if it has no label, and else a row that has none, or only a bulk one.
    """
    outside_audit = np.ones(len(answers.labels), dtype=bool)
    outside_audit[list(audit_rows)] = False
    last_shown = min(max(last_shown, 0), len(outside_audit) - 1)
    for needs_label in (answers.labels < 0, answers.bulk):
        if (wanted := needs_label & outside_audit)[last_shown]:
            return last_shown
        if (row := Waiting(wanted, []).first([], last_shown)) is not None:
            return row
    # Only an audit's rows are left, if any, and their predictions must stay unseen.
    return last_shown if answers.read[last_shown] else int(answers.read.argmax())
