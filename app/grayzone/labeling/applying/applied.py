"""What a run has labeled, in bounded memory."""

import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

import numpy as np

from grayzone.maps.vocabulary import Vocabulary
from grayzone.stats.intervals import Estimate
from grayzone.store.answers import Answers
from grayzone.store.responses import Responses
from grayzone.strings import counted

_COMMON_SHARE = 0.01
_FEWEST_COMMON_ROWS = 5
_MOST_TEXTS_KEPT = 2000
_CHARACTERS_KEPT = 200
# Masking takes time. Of more labeled responses, those that were read or are repeated most get a checksum.
_MOST_CHECKSUMS = 50_000
# Up to this share is marked even in rows drawn like the project's own.
_USUALLY_UNFAMILIAR = 0.03


class Repeated(NamedTuple):
    rows: int
    label: str
    text: str


@dataclass
class Applied:
    """How many rows got each label, and which common replies have no label in the project.

    A stock reply looks familiar word by word, yet one wrong label on it can upset a whole rate. Replies
    are counted only in batches where they are common, so their counts are lower bounds.
    """

    unfamiliar: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    _repeats: Counter[tuple[str, str]] = field(default_factory=Counter)
    empty: int = 0
    """The rows that got no label, for lack of a response."""
    accuracy: Estimate | None = None
    accuracy_basis: str = ""
    remarks: list[str] = field(default_factory=list)
    aided: Counter[str] = field(default_factory=Counter)
    """For each grader's column and the reference, the rows that had something in it."""
    off_scale: Counter[str] = field(default_factory=Counter)
    """Likewise, the rows with a verdict that the project never had, or a number beyond its range."""
    partly_read: int = 0
    """The rows that need passages, where the model reads none."""
    rows: int = 0

    @classmethod
    def of_batch(
        cls,
        texts: Sequence[str | None],
        labels: Sequence[str],
        unfamiliar: int,
        was_labeled: Callable[[str], bool],
    ) -> "Applied":
        """Sum up a batch. `was_labeled` says whether the project labeled a text. None never repeats."""
        least = max(2, _COMMON_SHARE * len(texts) / 2)
        counts = Counter(text for text in texts if text is not None)
        common = {t for t, rows in counts.items() if rows >= least and not was_labeled(t)}
        pairs = zip(labels, texts, strict=True)
        repeats = Counter(
            (label, text[:_CHARACTERS_KEPT])
            for label, text in pairs
            if label and text is not None and text in common
        )
        return cls(unfamiliar, Counter(filter(None, labels)), repeats, labels.count(""), rows=len(labels))

    def add(self, other: "Applied") -> None:
        self.unfamiliar += other.unfamiliar
        self.rows += other.rows
        self.empty += other.empty
        self.partly_read += other.partly_read
        self.labels.update(other.labels)
        self.aided.update(other.aided)
        self.off_scale.update(other.off_scale)
        self._repeats = Counter(dict((self._repeats + other._repeats).most_common(_MOST_TEXTS_KEPT)))

    @property
    def repeated(self) -> list[Repeated]:
        least = max(_FEWEST_COMMON_ROWS, _COMMON_SHARE * self.rows)
        found = (Repeated(rows, *pair) for pair, rows in self._repeats.items() if rows >= least)
        return sorted(found, reverse=True)

    @property
    def accuracy_in_words(self) -> str:
        return accuracy_in_words(self.accuracy, self.accuracy_basis)

    @property
    def unfamiliar_in_words(self) -> str:
        rows = counted(self.unfamiliar, "row")
        marked = f"Marked gz_unfamiliar, as unlike anything in the project: {rows}"
        if not self.unfamiliar:
            return f"{marked}."
        share = self.unfamiliar / self.rows
        if share <= _USUALLY_UNFAMILIAR:
            return f"{marked} ({share:.1%}). A few are usual; read them before you rely on their labels."
        return (
            f"{marked} ({share:.1%}). Their labels are guesses, and no stated accuracy covers them. "
            "Add these responses to the project, label what its queue serves, and apply it again."
        )

    def to_json(self) -> dict[str, object]:
        return {
            "rows": self.rows,
            "labels": dict(self.labels),
            "empty": self.empty,
            "unfamiliar": self.unfamiliar,
            "repeated": [each._asdict() for each in self.repeated],
            "accuracy": self.accuracy and asdict(self.accuracy),
        }

    def __str__(self) -> str:
        shares = ", ".join(f"{rows:,} {name}" for name, rows in self.labels.items())
        return " ".join(
            [
                f"Labeled {counted(self.rows, 'row')}: {shares}.",
                self.accuracy_in_words,
                self.unfamiliar_in_words,
                *self.remarks,
            ]
        )


def accuracy_in_words(accuracy: Estimate | None, basis: str) -> str:
    return f"This predictor's accuracy is {accuracy:.1%}. {basis}" if accuracy else basis


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def checksums_of_labeled(responses: Responses, answers: Answers, vocabulary: Vocabulary) -> frozenset[int]:
    """Return the checksums of the labeled responses, masked so that no rare word can be guessed from one."""
    points = np.unique(responses.point_of_row[answers.answered])
    is_read = np.isin(points, responses.point_of_row[answers.read])
    kept = points[np.lexsort((~is_read, -responses.rows_per_point[points]))[:_MOST_CHECKSUMS]]
    return frozenset(checksum(vocabulary.masked(responses.texts[at])) for at in kept.tolist())
