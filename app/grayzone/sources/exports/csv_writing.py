"""Writing CSV, with the formula guard."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from grayzone.atomic import atomic_path
from grayzone.sources.exports.formula_guard import MARK_COLUMN, guard, needs_guard


def count_risky(cells: Sequence[object]) -> int:
    return sum(needs_guard(cell) for cell in cells if isinstance(cell, str))


def write_csv(
    path: Path, header: Sequence[str], records: Iterable[Sequence[object]], *, guarded: bool, bom: bool
) -> int:
    """Write a CSV and return how many cells were guarded. With `guarded`, it always gets `gz_guarded`.

    Without a byte-order mark, Excel takes UTF-8 for the system's code page. With one, `csv.DictReader` takes
    it for part of the first name. So the window asks for a `bom`, and commands and scripts do not.
    """
    total = count_risky(header) if guarded else 0
    with path.open("w", encoding="utf-8-sig" if bom else "utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*map(guard, header), MARK_COLUMN] if guarded else header)
        for record in records:
            if guarded:
                total += (risky := count_risky(record))
                safe = (
                    (guard(cell) if isinstance(cell, str) else cell for cell in record) if risky else record
                )
                record = [*safe, risky]
            writer.writerow(record)
    return total


def write_small_csv(
    path: Path, header: Sequence[str], records: Sequence[Sequence[object]], *, bom: bool
) -> None:
    """Write a CSV atomically, with the guard if any cell needs it."""
    with atomic_path(path) as scratch:
        write_csv(scratch, header, records, guarded=any(map(count_risky, [header, *records])), bom=bom)
