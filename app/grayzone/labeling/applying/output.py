"""Where a labeled log and its sample may go, and writing them there."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from grayzone.atomic import atomic_path, check_writable, move, set_mode
from grayzone.errors import GrayzoneError, file_errors
from grayzone.file_names import is_same_file
from grayzone.sources.exports.csv_writing import write_csv

_OUTPUT_SUFFIXES = (".parquet", ".jsonl", ".csv")


def check_outputs(source: Path, output: Path, sample: Path | None) -> None:
    _check_paths(source, output)
    if sample is None:
        return
    if sample.suffix.lower() not in _OUTPUT_SUFFIXES or sample.resolve() == output.resolve():
        raise GrayzoneError(f"The sample needs a file of its own, ending in {', '.join(_OUTPUT_SUFFIXES)}.")
    _check_paths(source, sample)


def _check_paths(source: Path, output: Path) -> None:
    if not output.parent.is_dir():
        raise GrayzoneError(f"Cannot write {output}: there is no folder {output.parent}.")
    if output.suffix and output.suffix.lower() not in _OUTPUT_SUFFIXES:
        raise GrayzoneError(f"{output} must end in {', '.join(_OUTPUT_SUFFIXES)}, or name a new folder.")
    if not output.suffix and output.exists():
        raise GrayzoneError(f"{output} already exists. Name a new folder.")
    if any(is_same_file(each, source) for each in (output, *output.resolve().parents)):
        raise GrayzoneError(f"{output} is the input, or inside it. Choose another place.")
    check_writable(output)


@contextmanager
def scratch_beside(output: Path) -> Iterator[Path]:
    """Make a scratch folder beside the output, which is a place that the workers are known to share."""
    with (
        file_errors(f"write {output}"),
        tempfile.TemporaryDirectory(
            prefix=".grayzone-", dir=output.resolve().parent, ignore_cleanup_errors=True
        ) as scratch,
    ):
        # A temporary folder is private, but the parts take their permissions from the user's usual ones.
        set_mode(Path(scratch), Path(scratch).parent.stat().st_mode)
        (folder := Path(scratch, "parts")).mkdir()
        yield folder


def join_parts(folder: Path, parts: list[Path], output: Path, bom: bool) -> None:
    schemas = list(map(pq.read_schema, parts))
    fields = {field.name: field for own in schemas for field in own}
    schema = pa.schema(sorted(fields.values(), key=lambda field: field.name.startswith("gz_")))

    def whole(part: Path) -> pa.Table:
        """Read a part with all columns.

        Records need not all have the same fields, and a reader of parts goes by the first part's.
        """
        own = pq.read_table(part)
        return pa.table(
            [own[n] if n in own.column_names else [""] * len(own) for n in schema.names], schema=schema
        )

    if not output.suffix:
        for part, own in zip(parts, schemas, strict=True):
            if own.names != schema.names:
                pq.write_table(whole(part), part)
        for leftover in folder.glob(".*"):
            leftover.unlink()
        move(folder, output)
    else:
        write_tables(map(whole, parts), schema, output, bom)


def write_tables(tables: Iterable[pa.Table], schema: pa.Schema, output: Path, bom: bool) -> None:
    with atomic_path(output) as scratch:
        if output.suffix.lower() == ".parquet":
            with pq.ParquetWriter(scratch, schema) as writer:
                for table in tables:
                    writer.write_table(table)
            return
        records = (record for table in tables for record in table.to_pylist())
        if output.suffix.lower() == ".csv":
            write_csv(
                scratch, schema.names, (list(record.values()) for record in records), guarded=True, bom=bom
            )
            return
        with scratch.open("w", encoding="utf-8", newline="") as file:
            file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
