"""What a run has labeled, in bounded memory."""

import zlib
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

_COMMON_SHARE = 0.01
_FEWEST_COMMON_ROWS = 5
_MOST_TEXTS_KEPT = 2000
_CHARACTERS_KEPT = 200


class Repeated(NamedTuple):
    rows: int
    label: str
    text: str


@dataclass
class Applied:
    """A stock reply looks familiar word by word, yet one wrong label on it can upset a whole rate.

    So texts are counted wherever they are common in a batch, which makes their counts lower bounds.
    """

    unfamiliar: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    _repeats: Counter[tuple[str, str]] = field(default_factory=Counter)

    @classmethod
    def of_batch(
        cls, texts: Sequence[str], labels: Sequence[str], unfamiliar: int, labeled: Container[int]
    ) -> "Applied":
        """`labeled` has the checksums of the texts that the project has labels for."""
        least = max(2, _COMMON_SHARE * len(texts) / 2)
        common = {t for t, rows in Counter(texts).items() if rows >= least and checksum(t) not in labeled}
        pairs = zip(labels, texts, strict=True)
        repeats = Counter(
            (label, text[:_CHARACTERS_KEPT]) for label, text in pairs if label and text in common
        )
        return cls(unfamiliar, Counter(labels), repeats)

    @property
    def rows(self) -> int:
        return self.labels.total()

    def add(self, other: "Applied") -> None:
        self.unfamiliar += other.unfamiliar
        self.labels += other.labels
        self._repeats = Counter(dict((self._repeats + other._repeats).most_common(_MOST_TEXTS_KEPT)))

    def repeated(self) -> list[Repeated]:
        least = max(_FEWEST_COMMON_ROWS, _COMMON_SHARE * self.rows)
        found = (Repeated(rows, *pair) for pair, rows in self._repeats.items() if rows >= least)
        return sorted(found, reverse=True)


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())
