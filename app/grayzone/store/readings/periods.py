"""Many times at once: reading them quickly, and sorting them into hours, days, weeks or months of UTC."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from grayzone.arrays import Ints

Times: TypeAlias = NDArray[np.datetime64]

PERIODS = {"hour": "h", "day": "D", "week": "D", "month": "M"}
NO_TIME = "no time"
_CLOCK = r"[T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)?"
# Unix times from 2001 to 2049. Within these, seconds cannot be taken for milliseconds.
_EARLIEST, _LATEST = 1e9, 2.5e9


def plain_times(texts: Sequence[str]) -> Times:
    """Return the times that are written as programs do, in ISO 8601 or as Unix times. The rest are NaT."""
    import pyarrow as pa
    import pyarrow.compute as pc

    cells = pc.replace_substring(pa.array(texts, pa.large_string()), " UTC", "Z")
    times = np.full(len(texts), "NaT", "datetime64[us]")
    for form, kind in (
        (rf"\d{{4}}-\d\d-\d\d({_CLOCK})?", pa.timestamp("ns")),
        (rf"\d{{4}}-\d\d-\d\d{_CLOCK}(Z|[+-]\d\d(:?\d\d)?)", pa.timestamp("ns", "UTC")),
        (r"\d{10,19}(\.\d*)?|\d\.\d+[eE]\+?\d\d?", pa.float64()),
    ):
        fits = pc.match_substring_regex(cells, f"^({form})$")
        # A date such as February 30 leaves its whole form to the slower reader.
        with suppress(pa.ArrowInvalid):
            read = cells.filter(fits).cast(kind).to_numpy()
            times[fits.to_numpy(zero_copy_only=False)] = _unix_times(read) if kind == pa.float64() else read
    return times


def periods_of(times: Times, period: str) -> tuple[Ints, list[str]]:
    """Return each time's period, and the periods' names in order of time. NaT comes last."""
    starts = times.astype(f"datetime64[{PERIODS[period]}]")
    if period == "week":
        # Day 0 was a Thursday.
        starts -= (starts.astype(np.int64) + 3) % 7
    distinct, codes = np.unique(starts, return_inverse=True)
    return codes, [_name(start, period) for start in distinct]


def _name(start: np.datetime64, period: str) -> str:
    if np.isnat(start):
        return NO_TIME
    return "{:04}-W{:02}".format(*start.astype(object).isocalendar()) if period == "week" else str(start)


def _unix_times(numbers: NDArray[np.float64]) -> Times:
    times = np.full(len(numbers), "NaT", "datetime64[us]")
    for per_second in (1, 1e3, 1e6, 1e9):
        fits = (numbers >= _EARLIEST * per_second) & (numbers < _LATEST * per_second)
        times[fits] = (numbers[fits] * (1e6 / per_second)).astype(np.int64)
    return times
