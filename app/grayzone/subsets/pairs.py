"""What a query can ask of a pair: its models, and its responses' lengths."""

import numpy as np

from grayzone.arrays import Ints, numbered
from grayzone.store.kinds import A, B
from grayzone.store.responses import Responses
from grayzone.subsets.cells import Cells

PAIR_PREFIX = "pair:"
MODEL, LONGER, LENGTHS = "model", "longer", "lengths"
ALIKE = "alike"
# The share of the longer response's characters that the shorter has, from which the two are alike.
_LEAST_ALIKE = 0.8


def pair_terms(responses: Responses) -> list[str]:
    """Return the names that a project's pairs add to its queries."""
    pairs = [file.pair for file in responses.files.values() if file.pair]
    return [LONGER, LENGTHS] * bool(pairs) + [MODEL] * any(pair.model_a for pair in pairs)


def pair_cells(responses: Responses, name: str) -> list[Cells]:
    """Return the values that a term is matched with. Either of a pair's two models may match."""
    if name == MODEL:
        models, codes = numbered(each.strip() for side in responses.models or () for each in side)
        return [Cells(name, models, side) for side in codes.reshape(2, -1)]
    if name == LONGER:
        return [Cells(name, [A, "neither", B], 1 - longer_sides(responses))]
    of_a, of_b = _lengths(responses)
    is_unlike = np.minimum(of_a, of_b) < _LEAST_ALIKE * np.maximum(of_a, of_b)
    return [Cells(name, [ALIKE, "unlike"], is_unlike.astype(int))]


def longer_sides(responses: Responses) -> Ints:
    """Return 1 for each pair whose A is longer, -1 where B is, and else 0."""
    return np.asarray(np.sign(np.subtract(*_lengths(responses))))


def _lengths(responses: Responses) -> tuple[Ints, Ints]:
    of_a = np.array(list(map(len, responses.distinct_texts)))[responses.text_of_row]
    return of_a, np.array(list(map(len, responses.rivals)))
