"""The last prediction, kept in the project so that reopening need not wait for the model or its imports."""

import hashlib
import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grayzone.arrays import Ints
from grayzone.errors import GrayzoneError
from grayzone.labeling.bare_prediction import BarePrediction
from grayzone.store.answers import Answers
from grayzone.store.cache import ArrayCache
from grayzone.store.opinions import Aids
from grayzone.store.tags import TagAnswers

_NAME = "prediction"
_FOLDERS_OF_THE_MODEL = ("labeling", "maps", "store")


class Grounds(NamedTuple):
    """All that a prediction depends on. `topic` names the source of the embeddings, if it had any."""

    answers: Answers
    aids: Aids
    topic: str
    rows_by_query: dict[str, Ints]

    def digest(self) -> str:
        """Return a hash of these grounds and the model's code.

        Rows are only appended, so their count will do.
        """
        answers, opinions = self.answers, self.aids.opinions
        graders = [(each.name, each.column, each.words, each.tags) for each in opinions]
        words = [_code_digest(), len(answers.labels), answers.names, self.topic, self.aids.reference, graders]
        words.append([(query, len(rows)) for query, rows in self.rows_by_query.items()])
        words.append(str(answers.kind))
        digest, given = hashlib.sha256(json.dumps(words).encode()), np.flatnonzero(answers.answered)
        said = (array for each in opinions for array in (each.verdicts, each.scores))
        labels = answers.shares[given] if answers.kind.averages_raters else answers.labels[given]
        labels = answers.marks[given] if isinstance(answers, TagAnswers) else labels
        for array in (given, labels, answers.in_bulk[given], *said, *self.rows_by_query.values()):
            digest.update(np.ascontiguousarray(array, dtype=np.float64).data)
        return digest.hexdigest()


def keep_prediction(arrays: ArrayCache, grounds: Grounds, prediction: BarePrediction) -> None:
    # A read-only project or a full disk only makes the next opening slower.
    with suppress(GrayzoneError):
        if prediction.probabilities.any() and kept_prediction(arrays, grounds) is None:
            arrays.store(_NAME, grounds.digest(), prediction.probabilities, alone=True)


def kept_prediction(arrays: ArrayCache, grounds: Grounds) -> BarePrediction | None:
    """Return the prediction that was made on these very grounds.

    It is checked, since a project may be anyone's.
    """
    stored = arrays.load(_NAME, grounds.digest())
    shape = len(grounds.answers.labels), len(grounds.answers.classes)
    if stored is None or stored.shape != shape or stored.dtype != np.float64:
        return None
    are_shares = ((stored >= 0) & (stored <= 1 + 1e-6)).all()
    return BarePrediction(stored, kind=grounds.answers.kind) if are_shares else None


@cache
def _code_digest() -> str:
    """Return a hash of the model's code.

    Another release may predict otherwise, and a version number would have to be remembered.
    """
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(path for name in _FOLDERS_OF_THE_MODEL for path in (package / name).rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()
