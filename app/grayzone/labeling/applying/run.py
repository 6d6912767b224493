"""Labeling a whole log: planning its pieces, labeling each, and joining the parts."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from grayzone.errors import GrayzoneError
from grayzone.labeling.applying.applied import Applied
from grayzone.labeling.applying.cluster import on_cluster
from grayzone.labeling.applying.input_columns import InputColumns
from grayzone.labeling.applying.model_file import ModelRecord
from grayzone.labeling.applying.output import check_outputs, join_parts, scratch_beside, write_tables
from grayzone.labeling.applying.parts import Grouping, Sampling, count_parts, sampled_rows
from grayzone.labeling.applying.pieces import InputPiece, input_files, pieces_of
from grayzone.labeling.applying.remarks import conclude
from grayzone.labeling.applying.task import Task
from grayzone.progress import Progress
from grayzone.strings import counted, storable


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
    check_outputs(source, output, sampling.path if sampling else None)
    files, others = input_files(source)
    pieces, settled = columns.read_with(partial(_planned, files))
    grouping = None if by is None else Grouping.of(by, _batches(pieces, settled))
    model = get_model()
    task, base = Task(model, settled), source.resolve() if source.is_dir() else source.parent.resolve()
    total = Applied(labels=Counter(dict.fromkeys(model.classes, 0)))
    if others:
        total.remarks.append(f"Passed over {counted(len(others), 'file')} of other kinds, first {others[0]}.")
    with scratch_beside(output) as folder:
        work = [(each, each.path.relative_to(base).as_posix(), at, folder) for at, each in enumerate(pieces)]
        here = (task.run(*each) for each in work)
        finished = on_cluster(task, work, scheduler, progress) if scheduler else here
        for done, applied in enumerate(finished, 1):
            total.add(applied)
            progress("Labeling pieces", done, len(work))
        if not total.rows:
            raise GrayzoneError(f"{source} has no rows.")
        parts = sorted(folder.glob("part-*.parquet"))
        count_parts(parts, model, grouping, total, progress)
        if sampling:
            drawn = sampled_rows(parts, sampling, total.rows, storable(source.absolute().name))
            write_tables([drawn], drawn.schema, sampling.path, bom)
            total.sample = sampling.path
        progress("Joining the parts", 0, 0)
        join_parts(folder, parts, output, bom)
    conclude(total, model)
    return total


def groupings_in(columns: InputColumns, source: Path) -> list[str]:
    """Return what `by` may be, going by the log's first rows."""
    pieces, settled = columns.read_with(partial(_planned, input_files(source)[0]))
    return [by for cells in islice(_batches(pieces, settled), 1) for by in Grouping.offered(cells)]


def _batches(pieces: list[InputPiece], columns: InputColumns) -> Iterator[dict[str, Sequence[str]]]:
    """Yield the cells of each batch of rows. A piece is read only once it is reached."""
    return (columns.rows_of(table).cells for piece in pieces for table in piece.tables(columns))


def _planned(files: list[Path], columns: InputColumns) -> tuple[list[InputPiece], InputColumns]:
    pieces = [piece for path in files for piece in pieces_of(path, columns.reading)]
    return pieces, columns.settled(table for piece in pieces for table in piece.tables(columns))
