"""A pandas DataFrame, read as a file would be."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from grayzone.sources.limits import check_table
from grayzone.sources.question_details import details_from_attrs
from grayzone.sources.table import Table, distinct_names
from grayzone.sources.tables.documents import table_of_records
from grayzone.sources.tables.values import as_document

if TYPE_CHECKING:
    import pandas as pd


def read_frame(path: Path, frame: "pd.DataFrame") -> Table:
    check_table(path, *frame.shape)
    # An index of unnamed integers is only a count of rows.
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    names = distinct_names(
        ".".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name) for name in frame
    )
    # Column by column, since a row of mixed types would turn long integers into floats.
    columns = [
        [
            None if missing else as_document(value)
            for value, missing in zip(own.array, own.isna(), strict=True)
        ]
        for _, own in frame.items()
    ]
    records = (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))
    return replace(table_of_records(path, records), question=details_from_attrs(frame.attrs))
