"""Parquet: structs become columns by dotted path, and lists JSON text."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.sources.limits import check_shape, check_size
from grayzone.sources.question_details import QuestionDetails, details_from_attrs
from grayzone.sources.roles import Roles
from grayzone.sources.table import Table, distinct_names
from grayzone.sources.tables.documents import table_of_records
from grayzone.sources.tables.values import as_document


def read_parquet(path: Path, content: bytes, asked: Roles) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        about = file.metadata
        check_shape(path, about.num_rows, about.num_columns)
        check_size(path, sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)))
        return replace(table_of_records(path, _records(path, file)), question=_question(about))
    except (pa.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise GrayzoneError(f"{path} is not a whole Parquet file: {str(error).rstrip('.')}.") from error


def _question(about: Any) -> QuestionDetails | None:
    try:
        return details_from_attrs(json.loads(about.metadata[b"PANDAS_ATTRS"]))
    except (KeyError, TypeError, ValueError, RecursionError):
        return None


def _records(path: Path, file: Any) -> Iterator[dict[str, Any]]:
    size = 0
    for batch in file.iter_batches(batch_size=256):
        # The declared size counts a repeated value only once.
        size += batch.nbytes
        check_size(path, size)
        yield from records_of_batch(batch)


def records_of_batch(batch: Any) -> Iterator[dict[str, Any]]:
    import pyarrow as pa

    table = pa.Table.from_batches([batch])
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    # By way of text, or a 32-bit 0.1 would come out as 0.10000000149.
    arrays = (c.cast("string").cast("double") if c.type == pa.float32() else c for c in table.columns)
    columns = [as_document(array.to_pylist(maps_as_pydicts="strict")) for array in arrays]
    names = distinct_names(table.column_names)
    yield from (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))
