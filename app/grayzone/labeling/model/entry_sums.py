"""One pass over a phrase table that serves several views and classes at once.

SciPy would need a weighted copy of the table for each view, and a pass over it for each class. The inner
loop is in LLVM's portable vectors. In plain numba it takes three times as long, and a whole refit takes half
as long again, which is felt after each key in a large project.
"""

from functools import reduce
from typing import Any

import numba
import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils
from numba.extending import intrinsic

from grayzone.arrays import Floats, fixed_sample
from grayzone.maps.half_loops import compiled
from grayzone.maps.parallel import in_parts
from grayzone.maps.phrase_table import PhraseTable

# A pass in 32 lanes takes about twice as long as one in 8. Wider ones outgrow the processor's cache.
_FEW_LANES, _MANY_LANES = 8, 32
_LINE_BYTES = 64
# Several running sums, or each addition would wait for the one before.
_CHAINS = 4


def sum_entries(table: PhraseTable, by_phrase: Floats, by_start: Floats) -> Floats:
    """Return the sum of the product of two factors over each text's entries, as (n, n_texts).

    `by_phrase` is (n, n_phrases). `by_start` is (n, 256), for the entry's `from_start`.
    """
    sums = np.empty((len(by_phrase), len(table)), dtype=np.float32)
    first = 0
    while first < len(sums):
        width = _MANY_LANES if len(sums) - first > 2 * _FEW_LANES else _FEW_LANES
        lanes, first = slice(first, first + width), first + width
        _sum_lanes(table, by_phrase[lanes], by_start[lanes], sums[lanes], width)
    return sums


def _sum_lanes(table: PhraseTable, by_phrase: Floats, by_start: Floats, sums: Floats, width: int) -> None:
    # Phrases that no labeled text holds are alike. They share a slot, so that the rest fit in the cache.
    usual = np.median(by_phrase[:, fixed_sample(by_phrase.shape[1], 101)], axis=1, keepdims=True)
    is_unusual = (by_phrase != usual).any(axis=0)
    by_slot = np.hstack([usual, by_phrase[:, is_unusual]])
    slots = np.zeros(len(is_unusual), dtype=np.uint16 if by_slot.shape[1] <= 1 << 16 else np.uint32)
    slots[is_unusual] = np.arange(1, by_slot.shape[1])
    factors = _in_lanes(by_slot, width), _in_lanes(by_start, width)
    entries, starts = (table.columns, table.from_start), table.starts
    # A tuple's length is part of its type, so each width is compiled apart.
    given = starts, entries, slots, factors, sums, (0,) * width
    in_parts(lambda part: _sum_texts(part.start, part.stop, *given), len(table))


def _in_lanes(factors: Floats, width: int) -> Floats:
    """Return the factors transposed and padded, so that no row straddles two cache lines."""
    size = factors.shape[1] * width
    room = np.zeros(size + _LINE_BYTES, dtype=np.float32)
    padded = room[-room.ctypes.data % _LINE_BYTES // room.itemsize :][:size].reshape(-1, width)
    padded[:, : len(factors)] = factors.T
    return padded


def _sum_text(
    _: object, start: Any, stop: Any, entries: Any, slots: Any, factors: Any, sums: Any, lanes: Any
) -> Any:
    """Store the lanes' sums over the entries from `start` to `stop`. All arrays are contiguous."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector, whole = ir.VectorType(ir.FloatType(), len(lanes)), arguments[0].type

        def data(kind: Any, array: Any) -> Any:
            return context.make_array(kind)(context, builder, array).data

        def each_data(at: int) -> list[Any]:
            kinds = enumerate(signature.args[at])
            return [data(kind, builder.extract_value(arguments[at], place)) for place, kind in kinds]

        def number(numbers: Any, at: Any) -> Any:
            return builder.zext(builder.load(builder.gep(numbers, [at])), whole)

        def vector_at(rows: Any, at: Any) -> Any:
            return builder.load(builder.gep(builder.bitcast(rows, vector.as_pointer()), [at]), align=4)

        (columns, from_start), (by_slot, by_start) = each_data(2), each_data(4)
        slot_of, out = data(signature.args[3], arguments[3]), data(signature.args[5], arguments[5])
        variable: Any = cgutils.alloca_once_value
        totals = [variable(builder, ir.Constant(vector, None)) for _ in range(_CHAINS)]

        def add(total: Any, entry: Any) -> None:
            weight = vector_at(by_start, number(from_start, entry))
            factor = vector_at(by_slot, number(slot_of, number(columns, entry)))
            product = builder.fmul(weight, factor, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)

        (first, last), step = arguments[:2], whole(_CHAINS)
        rest = builder.sub(last, builder.urem(builder.sub(last, first), step))
        with cgutils.for_range_slice(builder, first, rest, step) as (entry, _):
            for offset, total in enumerate(totals):
                add(total, builder.add(entry, whole(offset)))
        with cgutils.for_range(builder, last, start=rest) as loop:
            add(totals[0], loop.index)
        summed = reduce(builder.fadd, map(builder.load, totals))
        builder.store(summed, builder.bitcast(out, vector.as_pointer()), align=4)

    return numba.types.void(start, stop, entries, slots, factors, sums, lanes), generate


_compiled_sum_text: Any = intrinsic(_sum_text)


@compiled
def _sum_texts(
    first: int, last: int, starts: Any, entries: Any, slots: Any, factors: Any, sums: Any, lanes: Any
) -> None:
    own = np.empty(len(lanes), dtype=np.float32)
    for text in range(first, last):
        _compiled_sum_text(starts[text], starts[text + 1], entries, slots, factors, own, lanes)
        for lane in range(len(sums)):
            sums[lane, text] = own[lane]
