"""Parquet: structs become columns by dotted path, and lists JSON text."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.sources.limits import check_size, check_table
from grayzone.sources.memory import check_memory
from grayzone.sources.question_details import QuestionDetails, details_from_attrs
from grayzone.sources.roles import Roles
from grayzone.sources.table import Table, distinct_names
from grayzone.sources.tables.documents import table_of_records
from grayzone.sources.tables.values import as_document

_ROWS_PER_BATCH = 256
_BYTES_PER_BATCH = 32 * 2**20
# A number in a list becomes a Python object, and then text.
_BYTES_PER_VALUE = 100


def read_parquet(path: Path, content: bytes, asked: Roles) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with damage_errors(path, "Parquet"):
        source = pa.BufferReader(content)
        about = pq.read_metadata(source)
        groups = range(about.num_row_groups)
        check_table(path, about.num_rows, about.num_columns)
        check_size(path, declared := sum(about.row_group(group).total_byte_size for group in groups))
        check_memory(path, declared)

        def batches() -> Iterator[Any]:
            for group in groups:
                yield from read_batches(path, source, about, group, _ROWS_PER_BATCH)

        _check_expansion(path, about, batches())
        records = (record for batch in batches() for record in records_of_batch(batch))
        return replace(table_of_records(path, records), question=_question(about))


@contextmanager
def damage_errors(path: Path, format_name: str) -> Iterator[None]:
    """Report Arrow's failure to read a file as damage."""
    import pyarrow as pa

    try:
        yield
    except MemoryError:
        # Arrow's is an `ArrowException` too, and does not mean that the file is damaged.
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise GrayzoneError(f"{path} is not a whole {format_name} file: {str(error).rstrip('.')}.") from error


def _question(about: Any) -> QuestionDetails | None:
    try:
        return details_from_attrs(json.loads(about.metadata[b"PANDAS_ATTRS"]))
    except (KeyError, TypeError, ValueError, RecursionError):
        return None


def _check_expansion(path: Path, about: Any, batches: Iterator[Any]) -> None:
    """Measure the batches without keeping them, since the declared size counts a repeated value once."""
    size = checked = 0
    for batch in batches:
        size += expanded_bytes(batch)
        if size > checked + _BYTES_PER_BATCH:
            check_size(path, size)
            # The text is held as cells, and again as it is stored.
            check_table(path, about.num_rows, about.num_columns, 2 * size)
            checked = size


def read_batches(path: Path, source: Any, about: Any, group: int, most_rows: int) -> Iterator[Any]:
    """Yield a row group in batches that stay small however its values expand. `about` is the metadata."""
    import pyarrow.parquet as pq

    # Without a buffer, a column is read whole, and a row group may be of any size.
    open_file = partial(pq.ParquetFile, source, metadata=about, buffer_size=1 << 20, pre_buffer=False)
    rows = about.row_group(group).num_rows
    if not rows:
        return
    chunks = [about.row_group(group).column(at) for at in range(about.num_columns)]
    row_bytes = (
        sum(each.total_uncompressed_size + each.num_values * _BYTES_PER_VALUE for each in chunks) // rows
    )
    check_memory(path, row_bytes)
    # Read as a dictionary, one row brings all the values that the column repeats. Delta encodings forbid it.
    repeating = [at for at, each in enumerate(chunks) if not any("DELTA" in name for name in each.encodings)]
    sampled = open_file(read_dictionary=[chunks[at].path_in_schema for at in repeating])
    for first in islice(sampled.iter_batches(1, row_groups=[group], use_threads=False), 1):
        leaves = (leaf for column in first.columns for leaf in _leaves(column))
        row_bytes += (
            sum(_longest(leaf) * each.num_values for leaf, each in zip(leaves, chunks, strict=False)) // rows
        )
    check_memory(path, 2 * row_bytes)
    batch_rows = min(most_rows, 1 + _BYTES_PER_BATCH // max(row_bytes, 1))
    yield from open_file().iter_batches(batch_rows, row_groups=[group], use_threads=False)


def expanded_bytes(batch: Any) -> int:
    """Return the size of a batch with each repeated value written out."""
    import pyarrow as pa

    leaves = (leaf for column in batch.columns for leaf in _leaves(column))
    return sum(
        (leaf.dictionary_decode() if pa.types.is_dictionary(leaf.type) else leaf).nbytes for leaf in leaves
    )


def most_expanded_bytes(batch: Any) -> int:
    """Return a bound on `expanded_bytes`, for a batch that may be too large to write out."""
    import pyarrow as pa

    leaves = (leaf for column in batch.columns for leaf in _leaves(column))
    return sum(
        leaf.nbytes + (len(leaf) * _longest(leaf) if pa.types.is_dictionary(leaf.type) else 0)
        for leaf in leaves
    )


def _leaves(array: Any) -> Iterator[Any]:
    """Yield the flat arrays inside a nested one, in the order of Parquet's columns."""
    import pyarrow as pa

    if isinstance(array, pa.ExtensionArray):
        yield from _leaves(array.storage)
    elif pa.types.is_struct(array.type):
        for at in range(array.type.num_fields):
            yield from _leaves(array.field(at))
    elif pa.types.is_nested(array.type):
        yield from _leaves(array.values)
    else:
        yield array


def _longest(leaf: Any) -> int:
    """Return the bytes of the longest text in a flat array or its dictionary; 0 for other types."""
    import pyarrow as pa
    import pyarrow.compute as pc

    values = leaf.dictionary if pa.types.is_dictionary(leaf.type) else leaf
    is_text = values.type in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
    if is_text or pa.types.is_fixed_size_binary(values.type):
        return pc.max(pc.binary_length(values)).as_py() or 0
    return 0


def records_of_batch(batch: Any) -> Iterator[dict[str, Any]]:
    import pyarrow as pa

    table = pa.Table.from_batches([batch])
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    # 32-bit floats are widened by way of text, or 0.1 would come out as 0.10000000149.
    arrays = (c.cast("string").cast("double") if c.type == pa.float32() else c for c in table.columns)
    columns = [as_document(array.to_pylist(maps_as_pydicts="strict")) for array in arrays]
    names = distinct_names(table.column_names)
    yield from (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))
