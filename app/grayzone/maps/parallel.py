"""Work over many rows in parts, which stay in the processor's cache and share its cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

# From so many rows on, a compiled pass repays the second that it takes to load.
FEWEST_TO_COMPILE = 30_000
_ROWS_PER_PART = 16_384
# The work is bound by memory, which more threads would only wait for.
_MOST_THREADS = 4


def in_parts(work: Callable[[slice], None], count: int) -> None:
    """Call `work` on slices that cover `count` rows. It should spend its time outside the interpreter."""
    if count <= _ROWS_PER_PART:
        work(slice(0, count))
        return
    parts = (slice(at, min(at + _ROWS_PER_PART, count)) for at in range(0, count, _ROWS_PER_PART))
    with ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1)) as pool:
        list(pool.map(work, parts))
