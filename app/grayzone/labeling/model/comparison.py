"""How much a response and its reference have in common."""

import json
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from grayzone.arrays import Floats
from grayzone.maps.phrases import clip, tokens

SHARES = 6
_MOST_ALTERNATIVES = 50
_LATIN_ACCENTS = re.compile("[\u0300-\u036f]")

_Pieces = tuple[set[str], set[str], set[str]]


def compare(texts: Sequence[str], references: Sequence[str]) -> Floats:
    """Return (n_rows, 6) shares of what a text and its reference have in common, with NaN where the reference
    is empty.

    The share of a response's words, word pairs and character triples that the reference holds, and the
    reverse, each at its best over the alternatives.
    """
    shares = np.full((len(texts), SHARES), np.nan, dtype=np.float32)
    wanted_in = lru_cache(1000)(lambda cell: list(map(_pieces, alternatives(cell))))
    for row, (text, cell) in enumerate(zip(texts, references, strict=True)):
        if wanted := wanted_in(cell):
            given = _pieces(text)
            shares[row] = [max(each) for each in zip(*(_shares(given, one) for one in wanted), strict=True)]
    return shares


def alternatives(cell: str) -> list[str]:
    """Return the answers in a cell: a JSON list, or texts joined by " | "."""
    try:
        listed = json.loads(cell) if cell.lstrip().startswith("[") else cell.split(" | ")
    except (ValueError, RecursionError):
        listed = cell.split(" | ")
    texts = (str(each) for each in listed[:_MOST_ALTERNATIVES] if each is not None)
    return [text for text in texts if text.strip()]


def _pieces(text: str) -> _Pieces:
    found = tokens(_LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", clip(text))))
    words = [each for each in found if each[0].isalnum()] or found
    spaced = f" {' '.join(words)} "
    return (
        set(words),
        set(map(" ".join, pairwise(words))),
        {spaced[at : at + 3] for at in range(len(spaced) - 2)},
    )


def _shares(given: _Pieces, wanted: _Pieces) -> list[float]:
    shares: list[float] = []
    for ours, theirs in zip(given, wanted, strict=True):
        common = len(ours & theirs)
        # A single word has no pairs, so its own share stands in for theirs.
        for side, whole in enumerate((ours, theirs)):
            shares.append(common / len(whole) if whole else shares[side] if len(shares) > 1 else 0)
    return shares
