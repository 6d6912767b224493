"""The search's innermost loop: a matrix times a vector, sixteen pixels at a time.

It is written in LLVM's portable vectors, which become AVX-512, AVX2, SSE or NEON to suit the CPU. Left to
itself, numba would keep the sums in memory rather than in registers.
"""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 16
# Independent sums, so that each addition need not wait for the one before.
CHAINS = 4


def _weigh_tile(_: object, tile: Any, weights: Any, sums: Any) -> Any:
    """Store the bits of the float32 `weights @ tile` in int32 `sums`; `tile` is (4m, 16). All contiguous."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        tile, weights, sums = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        vector = ir.VectorType(ir.FloatType(), LANES)
        zeros, lane = ir.Constant(vector, None), ir.IntType(32)
        rows = builder.bitcast(tile.data, vector.as_pointer())
        variable: Any = cgutils.alloca_once_value
        totals = [variable(builder, zeros) for _ in range(CHAINS)]
        whole = weights.nitems.type
        with cgutils.for_range(builder, builder.udiv(weights.nitems, whole(CHAINS))) as loop:
            for chain, total in enumerate(totals):
                row = builder.add(builder.mul(loop.index, whole(CHAINS)), whole(chain))
                weight = builder.insert_element(
                    zeros, builder.load(builder.gep(weights.data, [row])), lane(0)
                )
                weight = builder.shuffle_vector(weight, zeros, ir.Constant(ir.VectorType(lane, LANES), None))
                factors = builder.load(builder.gep(rows, [row]), align=4)
                product = builder.fmul(weight, factors, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        result = builder.load(totals[0])
        for total in totals[1:]:
            result = builder.fadd(result, builder.load(total))
        builder.store(result, builder.bitcast(sums.data, vector.as_pointer()), align=4)

    return types.void(tile, weights, sums), generate


weigh_tile: Any = intrinsic(_weigh_tile)
