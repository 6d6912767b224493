"""A saved model, as a script holds it."""

from collections.abc import Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Unpack

import pandas as pd

from grayzone.arguments import checked
from grayzone.display import displayed
from grayzone.errors import GrayzoneError
from grayzone.labeling.applying.applied import Applied, accuracy_in_words
from grayzone.labeling.applying.input_columns import InputColumns
from grayzone.labeling.applying.model_file import ModelRecord, read_model
from grayzone.labeling.applying.parts import Sampling
from grayzone.labeling.applying.remarks import conclude
from grayzone.labeling.applying.repeats import Repeats, without_labels
from grayzone.labeling.applying.run import apply_model, groupings_in
from grayzone.labeling.applying.task import Task, is_written_here
from grayzone.progress import Progress, no_progress
from grayzone.sources.pointing.pointer import Paths
from grayzone.sources.read import table_of_frame
from grayzone.sources.table import Table


@displayed
class SavedModel:
    """Labels responses without the project that it was trained on.

    `accuracy` is by that project's audit, and None if there was none. It holds with the
    `columns` that the model reads besides the transcript.
    """

    def __init__(self, record: ModelRecord) -> None:
        self._record = record
        self.question, self.classes, self.accuracy = record.question, list(record.classes), record.accuracy
        self.columns = list(dict.fromkeys(scale.column for scale in record.portable.scales))

    @checked
    def predict(
        self,
        frame: pd.DataFrame,
        *,
        response: str | Sequence[str] | None = None,
        prompt: str | None = None,
        **paths: Unpack[Paths],
    ) -> pd.DataFrame:
        """Return the `gz_` columns that `apply` writes, under the frame's index unless paths make the rows.

        `attrs` has `remarks` on what the model could not read, and the `accuracy` that holds.
        """
        if not isinstance(frame, pd.DataFrame):
            raise GrayzoneError(
                f"predict takes a DataFrame, not a {type(frame).__name__}. For files, use apply."
            )

        def read(own: InputColumns) -> tuple[Table, InputColumns]:
            pointer = own.reading.pointer
            table = table_of_frame(frame, "DataFrame", own.asked, as_pairs=bool(own.pair), pointer=pointer)
            return table, own.settled([table])

        table, columns = self._columns(response, prompt, paths).read_with(read)
        task = Task(self._record, columns)
        labeled, replies, applied = task.label(table, "DataFrame")
        repeats = Repeats(lambda: [replies], self._record.was_labeled)
        labeled = without_labels(labeled, repeats.note(replies, lambda name: labeled[name].to_pylist()))
        conclude(applied, self._record)
        ours: pd.DataFrame = labeled.select(list(filter(is_written_here, labeled.column_names))).to_pandas()
        # A wide or paired table has several responses in a row.
        if not table.pointer:
            ours = ours.set_axis(frame.index.repeat(len(ours) // len(frame)))
        accuracy = applied.accuracy and asdict(applied.accuracy)
        ours.attrs.update(remarks=applied.remarks, accuracy=accuracy, new_models=applied.new_models)
        return ours

    @checked
    def apply(
        self,
        input: str | PathLike[str],
        output: str | PathLike[str],
        *,
        response: str | Sequence[str] | None = None,
        prompt: str | None = None,
        scheduler: str | None = None,
        by: str | None = None,
        sample: int | None = None,
        sample_output: str | PathLike[str] | None = None,
        seed: int = 0,
        bom: bool = False,
        progress: Progress = no_progress,
        **paths: Unpack[Paths],
    ) -> Applied:
        """Label a file, or a folder of Parquet, JSONL and CSV files. Those three take bounded memory.

        `by` adds counts by "file", a column or a period. `sample` keeps that many random rows, for an audit.
        """
        sampling = Sampling.of(sample, Path(sample_output) if sample_output else None, seed, Path(output))
        columns = self._columns(response, prompt, paths)
        return apply_model(
            lambda: self._record,
            columns,
            Path(input),
            Path(output),
            scheduler,
            progress,
            by=by,
            sampling=sampling,
            bom=bom,
        )

    @checked
    def groupings(self, input: str | PathLike[str]) -> list[str]:
        """Return what `apply` can count this log's labels by."""
        return groupings_in(self._columns(None, None, {}), Path(input))

    def _columns(
        self, response: str | Sequence[str] | None, prompt: str | None, paths: Paths
    ) -> InputColumns:
        record = self._record
        return InputColumns.of(record.columns, record.pair, record.pointers, response, prompt, **paths)

    def __str__(self) -> str:
        accuracy = accuracy_in_words(self.accuracy, self._record.accuracy_basis)
        reads = f" It also reads {', '.join(self.columns)}, where a log has them." if self.columns else ""
        return f"It answers “{self.question}” with {', '.join(self.classes)}.{reads} {accuracy}"


@checked
def load_model(path: str | PathLike[str]) -> SavedModel:
    """Open a file that `Project.model.save` wrote."""
    return SavedModel(read_model(Path(path)))
