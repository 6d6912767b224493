"""Arrow files and streams, which is how Hugging Face saves a data set. They read as Parquet does."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grayzone.sources.limits import check_size, check_table
from grayzone.sources.roles import Roles
from grayzone.sources.table import Table
from grayzone.sources.tables.documents import table_of_records
from grayzone.sources.tables.parquet import damage_errors, most_expanded_bytes, records_of_batch

_ROWS_AT_ONCE = 256


def read_arrow(path: Path, content: bytes, asked: Roles) -> Table:
    with damage_errors(path, "Arrow"):
        return table_of_records(path, _records(path, content))


def _records(path: Path, content: bytes) -> Iterator[dict[str, Any]]:
    import pyarrow as pa

    if content.startswith(b"ARROW1"):
        file = pa.ipc.open_file(content)
        batches = map(file.get_batch, range(file.num_record_batches))
    else:
        batches = pa.ipc.open_stream(content)
    rows = size = 0
    for batch in batches:
        # Arrow takes a file's offsets on trust, and a damaged one would crash the process.
        batch.validate(full=True)
        rows, size = rows + batch.num_rows, size + most_expanded_bytes(batch)
        check_size(path, size)
        check_table(path, rows, batch.num_columns, 2 * size)
        for start in range(0, batch.num_rows, _ROWS_AT_ONCE):
            yield from records_of_batch(batch.slice(start, _ROWS_AT_ONCE))
