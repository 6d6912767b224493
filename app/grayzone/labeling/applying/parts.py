"""What takes the whole log, done on the parts that the workers wrote: stock replies, counts and a sample."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from grayzone.arrays import Ints
from grayzone.errors import GrayzoneError
from grayzone.labeling.applying.applied import Applied, Counts
from grayzone.labeling.applying.model_file import ModelRecord
from grayzone.labeling.applying.repeats import Repeats, Replies, without_labels
from grayzone.labeling.applying.task import is_written_here, replies_file
from grayzone.progress import Progress
from grayzone.store.readings.column import Column
from grayzone.store.readings.periods import NO_TIME, PERIODS
from grayzone.store.readings.reading import Reading
from grayzone.store.responses import FILE_COLUMN
from grayzone.store.samples import SAMPLE_COLUMN, SAMPLED_FROM_COLUMN, sample_cell

_CELLS_FOR_A_READING = 20_000
_MOST_TIMES, _LONGEST_GROUP_NAME = 100, 200


@dataclass(frozen=True)
class Grouping:
    """A column to count by, and the period if its times are to be grouped."""

    column: str
    period: str = ""

    @classmethod
    def of(cls, by: str, batches: Iterable[Mapping[str, Sequence[str]]]) -> "Grouping":
        """Find the column in the log's first batch that has it, so that a mistake shows before the work."""
        known = {FILE_COLUMN: None}
        for cells in batches:
            known |= dict.fromkeys(name for name in cells if not is_written_here(name))
            named = FILE_COLUMN if by == "file" and by not in known else by
            name, _, period = (named, "", "") if named in known else named.rpartition(":")
            if name not in known:
                continue
            if named not in known and period not in PERIODS:
                raise GrayzoneError(f"In {by}, the period must be one of: {', '.join(PERIODS)}.")
            column = Column.of(name, cells.get(name, []))
            if period and not column.holds_times and (any(column.values) or name == FILE_COLUMN):
                raise GrayzoneError(f"The column {name} has no times to count by {period}.")
            if not period and column.holds_times and len(column.texts) > _MOST_TIMES:
                raise GrayzoneError(
                    f"{name} has too many times to count by. Add a period, as in {name}:week."
                )
            return cls(name, period)
        raise GrayzoneError(f"The input has no column for {by!r}. Its columns are: {', '.join(known)}.")

    @staticmethod
    def offered(cells: Mapping[str, Sequence[str]]) -> list[str]:
        """Return the groupings of a batch. Times come by period, and columns of long texts not at all."""
        found = [FILE_COLUMN]
        for name, own in cells.items():
            if not is_written_here(name) and max(map(len, own), default=0) <= _LONGEST_GROUP_NAME:
                found += [f"{name}:{x}" for x in PERIODS] if Column.of(name, own).holds_times else [name]
        return found

    def names(self, cells: Sequence[str], reading: Reading) -> list[str]:
        column = Column.of(self.column, cells, reading)
        if self.period and not column.doubt and np.isnat(column.times).all():
            return [NO_TIME] * len(cells)
        return (column.by_period(self.period) if self.period else column).names()


@dataclass(frozen=True)
class Sampling:
    """How many random rows to keep, and where."""

    rows: int
    path: Path
    seed: int

    @classmethod
    def of(cls, rows: int | None, path: Path | None, seed: int, output: Path) -> "Sampling | None":
        if rows is None:
            if path:
                raise GrayzoneError(f"Say how many rows {path} is to have, with --sample.")
            return None
        for name, number, least in ("sample", rows, 1), ("seed", seed, 0):
            if isinstance(number, bool) or not isinstance(number, int | np.integer) or number < least:
                raise GrayzoneError(f"The {name} must be a whole number from {least} up, not {number!r}.")
        return cls(rows, path or output.with_name(f"{output.stem}.sample{output.suffix or '.parquet'}"), seed)


def count_parts(
    parts: list[Path], model: ModelRecord, by: Grouping | None, total: Applied, progress: Progress
) -> None:
    """Take the labels off new stock replies, and count the rows into `total`."""
    repeats = Repeats(lambda: map(_replies, parts), model.was_labeled)
    reading = _reading(parts, by.column, total.rows) if by else Reading()
    for done, part in enumerate(parts, 1):
        column = cache(partial(_cells, part))
        is_stock = repeats.note(_replies(part), column)
        if is_stock.any():
            pq.write_table(without_labels(_read(part), is_stock), part)
        groups = by.names(column(by.column), reading) if by else [""] * len(is_stock)
        marks = map(bool, column("gz_unfamiliar"))
        rows = Counter(zip(groups, column("gz_label"), marks, is_stock.tolist(), strict=True))
        for (group, label, is_marked, has_stock), count in rows.items():
            total.count(label, is_marked, has_stock, count, model.portable.kind)
            if by:
                own = total.groups.setdefault(group, Counts(labels=Counter(dict.fromkeys(model.classes, 0))))
                own.rows += count
                own.count(label, is_marked, has_stock, count, model.portable.kind)
        progress("Counting", done, len(parts))
    total.repeated = repeats.found
    order = Column.of("", list(total.groups), Reading() if by and by.period else reading).groups[0]
    total.groups = dict(each for _, each in sorted(zip(order, total.groups.items(), strict=True)))


def sampled_rows(parts: list[Path], sampling: Sampling, rows: int, log: str) -> pa.Table:
    """Return a simple random sample of the input's rows. It has no prediction, which would sway an audit."""
    size = min(sampling.rows, rows)
    drawn = _drawn(parts, rows, size, sampling.seed)
    table = pa.concat_tables((_read(part).take(own) for part, own in drawn), promote_options="default")
    # An import takes a file with `gz_file` for an export, and would merge its rows with the project's.
    cells = {name: table[name].fill_null("") for name in table.column_names if not is_written_here(name)}
    return pa.table(
        cells
        | {SAMPLED_FROM_COLUMN: table[FILE_COLUMN], SAMPLE_COLUMN: [sample_cell(size, rows, log)] * size}
    )


def _drawn(parts: list[Path], rows: int, size: int, seed: int) -> Iterator[tuple[Path, Ints]]:
    """Yield the parts that hold any of `size` random rows, with the places of those."""
    drawn = np.sort(np.random.default_rng(seed).choice(rows, size, replace=False))
    start = 0
    for part in parts:
        stop = start + pq.read_metadata(part).num_rows
        if len(own := drawn[slice(*drawn.searchsorted([start, stop]))]):
            yield part, own - start
        start = stop


def _reading(parts: list[Path], name: str, rows: int) -> Reading:
    """Return one reading for all parts, since a day's rows alone cannot tell day from month."""
    drawn = _drawn(parts, rows, min(rows, _CELLS_FOR_A_READING), 0)
    return Reading.of(
        [cell for part, own in drawn for cell in np.array(_cells(part, name), object)[own]], name
    )


def _read(part: Path) -> pa.Table:
    with pq.ParquetFile(part) as file:
        return file.read()


def _cells(part: Path, name: str) -> list[str]:
    with pq.ParquetFile(part) as file:
        if name not in file.schema_arrow.names:
            return [""] * int(file.metadata.num_rows)
        return list(file.read([name])[name].to_pylist())


def _replies(part: Path) -> Replies:
    with np.load(replies_file(part)) as saved:
        return Replies(saved["keys"], saved["columns"].tolist())
