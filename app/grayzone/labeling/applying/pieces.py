"""Reading Parquet, JSONL and CSV of any size, in pieces that can be read apart and on different machines."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedIOBase, BufferedReader
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from grayzone.errors import GrayzoneError, file_errors
from grayzone.labeling.applying.input_columns import InputColumns
from grayzone.sources.choices import Choices
from grayzone.sources.decoding import decode
from grayzone.sources.exports.formula_guard import unguard_table
from grayzone.sources.limits import check_ratio, reading_errors
from grayzone.sources.memory import check_memory
from grayzone.sources.read import read_piece, read_tables
from grayzone.sources.table import Table
from grayzone.sources.tables.delimited import cut_at_rows, read_delimited
from grayzone.sources.tables.documents import table_of_records
from grayzone.sources.tables.parquet import expanded_bytes, read_batches, records_of_batch

_SUFFIXES = (".parquet", ".jsonl", ".jsonl.gz", ".ndjson", ".csv", ".tsv")
_ROWS_AT_ONCE = 4000
_BYTES_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class InputPiece:
    """A Parquet file's row group `start`, or the lines that begin from byte `start` up to `stop`."""

    path: Path
    start: int = 0
    stop: int | None = None
    is_read_at_once: bool = False
    """Whether it is the whole file, read as an import reads it."""
    header_bytes: int = 0
    """How much of the start of a CSV file is its header."""

    def tables(self, columns: InputColumns) -> Iterator[Table]:
        told = columns.reading
        with reading_errors(self.path):
            if self.is_read_at_once:
                as_pairs = bool(told.is_pair)
                yield from read_tables([self.path], told.roles, pointer=told.pointer, as_pairs=as_pairs)
            else:
                yield from self._tables(told)

    def has_a_record_for_each_event(self, told: Choices) -> bool:
        with reading_errors(self.path):
            return any(
                table.format.startswith("a record for each") or (table.pointer and table.pointer.is_of_events)
                for table in islice(self._tables(told), 1)
            )

    def _tables(self, told: Choices) -> Iterator[Table]:
        stored = self._delimited(told) if self.header_bytes else self._row_groups()
        groups = (
            read_piece(self.path, table, told, is_first=self.start == self.header_bytes and not at)
            for at, table in enumerate(stored)
            if table.rows
        )
        tables = groups if self.header_bytes or _is_parquet(self.path) else self._lines(told)
        return (table for table in tables if table.rows)

    def _delimited(self, told: Choices) -> Iterator[Table]:
        with self.path.open("rb") as file:
            header = file.read(self.header_bytes)
            file.seek(self.start)
            content = header + file.read((self.stop or 0) - self.start)
        with self._placing_errors(self.start if self.start > self.header_bytes else 0):
            yield unguard_table(read_delimited(self.path, decode(self.path, content, None)[0], told.roles))

    @contextmanager
    def _placing_errors(self, start: int) -> Iterator[None]:
        try:
            yield
        except GrayzoneError as error:
            if not start:
                raise
            raise GrayzoneError(
                f"In the part of {self.path} from byte {start:,}, where lines count anew: {error}"
            ) from error

    def _row_groups(self) -> Iterator[Table]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        with pa.OSFile(str(self.path)) as source:
            about = pq.read_metadata(source)
            group = about.row_group(self.start)
            rows = min(_ROWS_AT_ONCE, 1 + group.num_rows * _BYTES_AT_ONCE // max(group.total_byte_size, 1))
            # One long value makes every batch short, so batches are joined up to their real size.
            records: list[dict[str, Any]] = []
            size = 0
            for batch in read_batches(self.path, source, about, self.start, rows):
                records += records_of_batch(batch)
                size += expanded_bytes(batch)
                if len(records) >= rows or size >= _BYTES_AT_ONCE:
                    yield table_of_records(self.path, records)
                    records, size = [], 0
            yield table_of_records(self.path, records)

    def _lines(self, told: Choices) -> Iterator[Table]:
        with self.path.open("rb") as stored, gzip.open(stored) if self.stop is None else stored as file:
            if self.start:
                file.seek(self.start - 1)
                self._rest_of_line(file, stored)
            while self.stop is None or file.tell() < self.stop:
                start = file.tell()
                try:
                    content = file.read(_BYTES_AT_ONCE if self.stop is None else self.stop - start)
                    content += b"" if content.endswith(b"\n") else self._rest_of_line(file, stored)
                except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                    raise GrayzoneError(f"{self.path} is not a whole gzip file: {error}.") from error
                self._check_ratio(file, stored)
                if not content:
                    return
                with self._placing_errors(start):
                    yield read_piece(self.path, content, told, is_first=not start)

    def _rest_of_line(self, file: BufferedIOBase, stored: BufferedReader) -> bytes:
        """Read to the end of the line, in steps, since a line may be larger than memory."""
        line = bytearray()
        while not line.endswith(b"\n") and (more := file.readline(_BYTES_AT_ONCE)):
            line += more
            self._check_ratio(file, stored)
            check_memory(self.path, 2 * len(line))
        return bytes(line)

    def _check_ratio(self, file: BufferedIOBase, stored: BufferedReader) -> None:
        """Refuse a file that unpacks too far for an import. Any size will do, as it is read in parts."""
        check_ratio(self.path, stored.tell(), file.tell())


def input_files(source: Path) -> tuple[list[Path], list[Path]]:
    """Return a folder's logs, by name, and its files of other kinds. Names starting with . or _ are hidden.

    A file that is named outright may be of any kind that can be imported.
    """
    with file_errors(f"read {source}"):
        source.stat()
        # A link keeps its own name, since what it points to may have none that tells the format.
        found = [source.parent.resolve() / source.name]
        if source.is_dir():
            base = source.resolve()
            found = [
                p for p in sorted(base.rglob("*")) if not any(n[0] in "._" for n in p.relative_to(base).parts)
            ]
    files = [path for path in found if path.is_file()]
    readable = [path for path in files if _comes_in_pieces(path) or not source.is_dir()]
    if not readable:
        raise GrayzoneError(
            f"{source} holds no Parquet, JSONL or CSV file ({', '.join(_SUFFIXES)}). "
            "Name a log of another kind by itself."
        )
    return readable, sorted(set(files) - set(readable))


def pieces_of(path: Path, told: Choices) -> list[InputPiece]:
    """Split a file for the workers.

    A log of single messages stays whole, since those of one conversation may lie anywhere in it.
    """
    pieces = _split(path)
    # A small plain file is read in one go anyway.
    may_be_cut = len(pieces) > 1 or (pieces and pieces[0].stop is None and not pieces[0].is_read_at_once)
    if may_be_cut and not told.is_pair and pieces[0].has_a_record_for_each_event(told):
        return [InputPiece(path, is_read_at_once=True)]
    return pieces


def _split(path: Path) -> list[InputPiece]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    if not _comes_in_pieces(path):
        return [InputPiece(path, is_read_at_once=True)]
    if _is_parquet(path):
        try:
            return [InputPiece(path, group) for group in range(pq.read_metadata(path).num_row_groups)]
        except (pa.ArrowException, OSError) as error:
            raise GrayzoneError(f"{path} is not a whole Parquet file: {error}") from error
    if path.suffix.lower() in (".csv", ".tsv"):
        with reading_errors(path):
            cuts = cut_at_rows(path, _BYTES_AT_ONCE)
        if cuts is None:
            return [InputPiece(path, is_read_at_once=True)]
        return [InputPiece(path, start, stop, header_bytes=cuts[0]) for start, stop in pairwise(cuts)]
    if path.suffix.lower() == ".gz":
        return [InputPiece(path)]
    return [
        InputPiece(path, start, start + _BYTES_AT_ONCE)
        for start in range(0, path.stat().st_size, _BYTES_AT_ONCE)
    ]


def _comes_in_pieces(path: Path) -> bool:
    return path.name.lower().endswith(_SUFFIXES)


def _is_parquet(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"
