"""Finding the replies that recur in a whole log, and taking the labels off new stock replies."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from grayzone.arrays import Bools, Ints
from grayzone.labeling.applying.applied import Repeated
from grayzone.labeling.model.crowds import FEWEST_IN_CROWD
from grayzone.maps.stock_replies import stock_form
from grayzone.maps.vocabulary import Vocabulary

_COMMON_SHARE, _FEWEST_COMMON_ROWS = 0.01, 5
# A stock reply is this many times as common as the average one, so a log of copies keeps its labels.
_TIMES_THE_AVERAGE = 5
_LEAST_STOCK_SHARE, _SURELY_STOCK_SHARE = 0.0001, 0.05
_BUCKETS = 2**21
_CHARACTERS_KEPT = 200


class Replies(NamedTuple):
    """A batch's replies as `keys` (n_sides, n_rows), with the column of each side.

    A key is odd if the project has nothing like the reply, and 0 if the reply is not to be counted.
    """

    keys: Ints
    columns: Sequence[str]


def keys_of(texts: Sequence[str], is_new: Bools, vocabulary: Vocabulary) -> Ints:
    def key(text: str) -> int:
        content = stock_form(text, vocabulary)
        return int.from_bytes(blake2b(content, digest_size=7).digest()) if content else 0

    by_text = {text: key(text) for text in set(texts)}
    keys = np.array([by_text[text] for text in texts], dtype=np.int64)
    return np.where(keys > 0, 2 * keys + is_new, 0)


class Repeats:
    """The common replies of a log. They are counted exactly and in bounded memory, however it is cut."""

    def __init__(self, batches: Callable[[], Iterable[Replies]], was_labeled: Callable[[str], bool]) -> None:
        def counted_keys() -> Iterator[Ints]:
            return (each.keys[each.keys > 0] for each in batches())

        # A first pass rules out nearly all replies, since no key is more common than its bucket.
        buckets = np.zeros(_BUCKETS, dtype=np.int64)
        for keys in counted_keys():
            np.add.at(buckets, keys % _BUCKETS, 1)
        total = int(buckets.sum())
        usual = min(_TIMES_THE_AVERAGE / max(int(np.count_nonzero(buckets)), 1), _SURELY_STOCK_SHARE)
        least_stock = max(FEWEST_IN_CROWD, max(usual, _LEAST_STOCK_SHARE) * total)
        least_common = max(_FEWEST_COMMON_ROWS, _COMMON_SHARE * total)
        counts: Counter[int] = Counter()
        for keys in counted_keys():
            counts.update(keys[buckets[keys % _BUCKETS] >= min(least_stock, least_common)].tolist())
        self._stock = {key for key, rows in counts.items() if key % 2 and rows >= least_stock}
        self._common = [*self._stock, *(key for key, rows in counts.items() if rows >= least_common)]
        self._was_labeled = was_labeled
        self._texts: dict[int, str | None] = {}
        """The start of each common reply, or None if the project has labeled it."""
        self._rows: Counter[tuple[str, int]] = Counter()

    def note(self, replies: Replies, column: Callable[[str], list[str]]) -> Bools:
        """Count a batch's common replies by label, and return which of its rows have a new stock reply."""
        is_stock, labels = np.zeros(replies.keys.shape[1], dtype=bool), column("gz_label")
        for keys, name in zip(replies.keys, replies.columns, strict=True):
            rows = np.flatnonzero(np.isin(keys, self._common))
            for row, key in zip(rows.tolist(), keys[rows].tolist(), strict=True):
                if key not in self._texts:
                    text = column(name)[row]
                    self._texts[key] = None if self._was_labeled(text) else text[:_CHARACTERS_KEPT]
                if self._texts[key] is None:
                    continue
                if key in self._stock:
                    is_stock[row] = True
                    self._rows["", key] += 1
                elif len(replies.columns) == 1:
                    self._rows[labels[row], key] += 1
        return is_stock

    @property
    def found(self) -> list[Repeated]:
        each = (Repeated(rows, label, self._texts[key] or "") for (label, key), rows in self._rows.items())
        return sorted(each, reverse=True)


def without_labels(labeled: pa.Table, rows: Bools) -> pa.Table:
    """Return the table with no prediction for these rows, and with them marked as unfamiliar."""
    blanks = {"gz_label": "", "gz_source": "", "gz_unfamiliar": True, "gz_value": None, "gz_confidence": None}
    for at, field in enumerate(labeled.schema):
        if field.name in blanks or field.name.startswith("gz_p_"):
            blank = pa.scalar(blanks.get(field.name), field.type)
            labeled = labeled.set_column(at, field, pc.if_else(rows, blank, labeled[at]))
    return labeled
