"""The rows of a bulk edit as bits, so that one entry of `labels` stands for them all."""

import numpy as np

from grayzone.arrays import Ints


def packed(rows: Ints) -> tuple[int, bytes]:
    """Return the first row, and a bit for each from that one on."""
    first = int(rows.min())
    chosen = np.zeros(rows.max() - first + 1, dtype=bool)
    chosen[rows - first] = True
    return first, np.packbits(chosen).tobytes()


def rows_of_entry(first: int, bits: bytes, row_count: int) -> Ints:
    """Return an entry's rows below `row_count`, ascending."""
    chosen = np.unpackbits(np.frombuffer(bits, dtype=np.uint8))
    return first + np.flatnonzero(chosen[: max(row_count - first, 0)])


def has_row(first: int, bits: bytes, row: int) -> bool:
    byte, bit = divmod(row - first, 8)
    return 0 <= byte < len(bits) and bool(bits[byte] & 0x80 >> bit)
