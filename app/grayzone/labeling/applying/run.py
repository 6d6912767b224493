"""Labeling every piece, here or on a Dask cluster, and joining the parts."""

import json
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from grayzone.atomic import atomic_path, check_writable, move, set_mode
from grayzone.errors import GrayzoneError, file_errors
from grayzone.file_names import is_same_file
from grayzone.labeling.applying.aid_columns import conclude
from grayzone.labeling.applying.applied import Applied
from grayzone.labeling.applying.input_columns import InputColumns
from grayzone.labeling.applying.model_file import ModelRecord
from grayzone.labeling.applying.parts import Grouping, Sampling, count_parts, sampled_rows
from grayzone.labeling.applying.pieces import InputPiece, input_files, pieces_of
from grayzone.labeling.applying.task import Task
from grayzone.progress import Progress
from grayzone.sources.exports.csv_writing import write_csv
from grayzone.strings import counted, storable

_OUTPUT_SUFFIXES = (".parquet", ".jsonl", ".csv")
# Enough to keep a large cluster busy, without handing the scheduler every piece at once.
_MOST_PIECES_IN_FLIGHT = 2000
# A cluster that grows on demand needs a while to start its first worker.
_SECONDS_FOR_A_WORKER = 45

_Work = tuple[InputPiece, str, int, Path]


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


def apply_model(
    get_model: Callable[[], ModelRecord],
    columns: InputColumns,
    source: Path,
    output: Path,
    scheduler: str | None,
    progress: Progress,
    *,
    by: str | None = None,
    sampling: Sampling | None = None,
    bom: bool = False,
) -> Applied:
    """Label the input.

    `get_model` may have to train, so it is called once the paths and columns are known to be right.
    """
    _check_paths(source, output)
    if sampling:
        if (
            sampling.path.suffix.lower() not in _OUTPUT_SUFFIXES
            or sampling.path.resolve() == output.resolve()
        ):
            raise GrayzoneError(
                f"The sample needs a file of its own, ending in {', '.join(_OUTPUT_SUFFIXES)}."
            )
        _check_paths(source, sampling.path)
    files, others = input_files(source)
    pieces, settled = columns.read_with(partial(_planned, files))
    tables = (table for piece in pieces for table in piece.tables(settled))
    grouping = None if by is None else Grouping.of(by, (settled.rows_of(each).cells for each in tables))
    model = get_model()
    task, base = Task(model, settled), source.resolve() if source.is_dir() else source.parent.resolve()
    total = Applied(labels=Counter(dict.fromkeys(model.classes, 0)))
    if others:
        total.remarks.append(f"Passed over {counted(len(others), 'file')} of other kinds, first {others[0]}.")
    with _scratch_beside(output) as folder:
        work = [(each, each.path.relative_to(base).as_posix(), at, folder) for at, each in enumerate(pieces)]
        here = (task.run(*each) for each in work)
        finished = _on_cluster(task, work, scheduler, progress) if scheduler else here
        for done, applied in enumerate(finished, 1):
            total.add(applied)
            progress("Labeling pieces", done, len(work))
        if not total.rows:
            raise GrayzoneError(f"{source} has no rows.")
        parts = sorted(folder.glob("part-*.parquet"))
        count_parts(parts, model, grouping, total, progress)
        if sampling:
            drawn = sampled_rows(parts, sampling, total.rows, storable(source.absolute().name))
            _write([drawn], drawn.schema, sampling.path, bom)
            total.sample = sampling.path
        progress("Joining the parts", 0, 0)
        _join(folder, parts, output, bom)
    conclude(total, model)
    if total.models and not model.models:
        total.remarks.append(
            "The predictor holds no names of LLMs, so it cannot say which values of model are new."
        )
    if total.partly_read:
        total.remarks.append(
            f"In {counted(total.partly_read, 'row')} it read only the last exchange, or only the start "
            "and end of a long text, since its project had no such rows. Add some to it and label them."
        )
    return total


def groupings_in(columns: InputColumns, source: Path) -> list[str]:
    """Return what `by` may be, going by the log's first rows."""
    pieces, settled = columns.read_with(partial(_planned, input_files(source)[0]))
    tables = (table for piece in pieces for table in piece.tables(settled))
    return [by for table in islice(tables, 1) for by in Grouping.offered(settled.rows_of(table).cells)]


def _planned(files: list[Path], columns: InputColumns) -> tuple[list[InputPiece], InputColumns]:
    pieces = [piece for path in files for piece in pieces_of(path, columns.reading)]
    return pieces, columns.settled(table for piece in pieces for table in piece.tables(columns))


@contextmanager
def _scratch_beside(output: Path) -> Iterator[Path]:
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


def _on_cluster(task: Task, work: list[_Work], scheduler: str, progress: Progress) -> Iterator[Applied]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise GrayzoneError('--scheduler needs Dask. Run: pip install "distributed>=2025.1"') from error
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise GrayzoneError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        found = {"The scheduler": client.run_on_scheduler(find_spec, "grayzone")}
        found |= {f"The worker {name}": spec for name, spec in client.run(find_spec, "grayzone").items()}
        if lacking := [name for name, spec in found.items() if spec is None]:
            raise GrayzoneError(f"{lacking[0]} lacks Grayzone. Install it on the scheduler and every worker.")
        # As a task's result rather than scattered data, the model outlives the worker that held it.
        shared = client.submit(_same, task, pure=False)
        submit, waiting = partial(client.submit, Task.run, shared, pure=False), iter(work)
        running = as_completed(
            [submit(*each) for each in islice(waiting, _MOST_PIECES_IN_FLIGHT)], loop=client.loop
        )
        try:
            while not running.is_empty():
                _wait_for_a_piece(client, running, progress)
                yield next(running).result()
                running.update([submit(*each) for each in islice(waiting, 1)])
        except KilledWorker as error:
            raise GrayzoneError(f"One piece keeps killing the workers: {error}") from error
        except ImportError as error:
            raise GrayzoneError(f"A worker needs this version of Grayzone installed: {error}") from error


def _wait_for_a_piece(client: Any, running: Any, progress: Progress) -> None:
    """Wait until a piece is done. Raise if the cluster stays without a worker, since Dask would wait on."""
    last_seen = time.monotonic()
    while not running.has_ready():
        time.sleep(0.02)
        if (waited := time.monotonic() - last_seen) > 1 and client.nthreads():
            last_seen = time.monotonic()
        elif waited > _SECONDS_FOR_A_WORKER:
            address = client.scheduler.address
            raise GrayzoneError(f"The Dask scheduler has no worker. Start one with: dask worker {address}")
        elif waited > 1:
            progress("Waiting for a Dask worker", 0, 0)
            time.sleep(0.5)


def _same(task: Task) -> Task:
    return task


def _join(folder: Path, parts: list[Path], output: Path, bom: bool) -> None:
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
        _write(map(whole, parts), schema, output, bom)


def _write(tables: Iterable[pa.Table], schema: pa.Schema, output: Path, bom: bool) -> None:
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
