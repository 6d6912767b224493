"""Labeling one piece of the input. This is all that runs on a cluster's workers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from threadpoolctl import threadpool_limits

from grayzone.arrays import Bools, Floats
from grayzone.atomic import atomic_path
from grayzone.labeling.applying.aid_columns import read_column, read_tag_columns
from grayzone.labeling.applying.applied import Applied
from grayzone.labeling.applying.input_columns import InputColumns, InputRows
from grayzone.labeling.applying.model_file import ModelRecord
from grayzone.labeling.applying.pieces import InputPiece
from grayzone.labeling.applying.repeats import Replies, keys_of
from grayzone.labeling.bare_prediction import BarePrediction
from grayzone.labeling.model.portable import Novelty, PortableTags
from grayzone.labeling.model.scales import Scale
from grayzone.maps.passages import needs_passages
from grayzone.sources.exports.writing import is_export_column
from grayzone.sources.table import Table
from grayzone.sources.winners import read_winners
from grayzone.store.kinds import Pair, joined_tags
from grayzone.store.responses import FILE_COLUMN
from grayzone.store.scores import PARTS_PREFIX, REASONING_PREFIX, SCORE_PREFIX, VERDICT_PREFIX

_GRADERS_PREFIXES = (SCORE_PREFIX, VERDICT_PREFIX, REASONING_PREFIX, PARTS_PREFIX)


@dataclass(frozen=True)
class Task:
    """A model and the columns that it reads."""

    model: ModelRecord
    columns: InputColumns

    def run(self, piece: InputPiece, name: str, number: int, folder: Path) -> Applied:
        """Write the piece's parts into `folder`.

        A second run writes the same files, so a piece whose worker died can simply be run again.
        """
        total = Applied()
        # Sums come out the same to the last bit only with the same number of threads.
        with threadpool_limits(1):
            for batch, table in enumerate(piece.tables(self.columns)):
                labeled, replies, applied = self.label(table, name)
                part = folder / f"part-{number:07}-{batch:06}.parquet"
                with atomic_path(replies_file(part)) as scratch, scratch.open("wb") as file:
                    np.savez(file, keys=replies.keys, columns=replies.columns)
                with atomic_path(part) as scratch:
                    pq.write_table(labeled, scratch)
                total.add(applied)
        return total

    def label(self, table: Table, name: str) -> tuple[pa.Table, Replies, Applied]:
        """Return the table's own columns and then ours, with `name` as the file."""
        class_names = list(self.model.classes)
        model, rows = self.model.portable, self.columns.rows_of(table)
        cells, transcripts = rows.cells, rows.transcripts
        if isinstance(model, PortableTags):
            read = read_tag_columns(model, cells, [each.response for each in transcripts])
        else:
            read = [self._read(scale, rows) for scale in model.scales]
        readings = [own for own, _ in read]
        probabilities, novelty = model.predict(transcripts, readings, rows.models)
        is_void, predicted = self._void(rows, readings), BarePrediction(probabilities, kind=model.kind)
        best, confidence = np.where(is_void, -1, predicted.best), predicted.confidence.copy()
        confidence[is_void] = np.nan
        labels, probabilities[is_void] = np.array([*class_names, ""])[best].tolist(), np.nan
        if isinstance(model, PortableTags):
            labels = [
                label and _listed(list(model.parts), own)
                for label, own in zip(labels, probabilities.tolist(), strict=True)
            ]
        worth = model.kind.values if model.kind.averages_raters else None
        labeled = pa.table(
            {
                **{
                    column: pa.array(own, pa.string())
                    for column, own in cells.items()
                    if not is_written_here(column)
                },
                FILE_COLUMN: [name] * len(table.rows),
                "gz_label": labels,
                **({"gz_value": _numbers(probabilities @ worth)} if worth is not None else {}),
                "gz_source": np.where(is_void, "", "auto"),
                "gz_confidence": _numbers(confidence),
                **{f"gz_p_{each}": _numbers(probabilities[:, at]) for at, each in enumerate(class_names)},
                "gz_unfamiliar": novelty.is_strange | novelty.is_crowded,
            }
        )
        sides = zip(*(rows.models or [cells.get("model", ())]), strict=True)
        names = Counter(name for row in sides for name in {each.strip() for each in row} if name)
        applied = Applied(rows=len(labels), models=names)
        if not (rows.rivals or model.reader.passage_vocabulary):
            applied.partly_read = sum(map(needs_passages, transcripts))
        for scale, (own, off_scale) in zip(model.scales, read, strict=True):
            applied.off_scale[scale.column] = off_scale
            applied.aided[scale.column] = int(np.isfinite(own[:, 0]).sum())
        return labeled, self._replies(rows, novelty), applied

    def _replies(self, rows: InputRows, novelty: Novelty) -> Replies:
        reader, texts = self.model.portable.reader, [each.response for each in rows.transcripts]
        sides = [texts, rows.rivals] if rows.rivals else [texts]
        keys = np.array([keys_of(side, novelty.is_new, reader.vocabulary) for side in sides])
        if reader.conduct and not rows.rivals:
            # Familiar runs that only end alike are no stock reply.
            keys[:, ~novelty.is_new & [each.has_turns for each in rows.transcripts]] = 0
        return Replies(keys, rows.sides[: len(sides)])

    def _read(self, scale: Scale, rows: InputRows) -> tuple[Floats, int]:
        kind, texts = self.model.portable.kind, [each.response for each in rows.transcripts]
        if isinstance(kind, Pair) and scale.words == kind.names and (cells := rows.cells.get(scale.column)):
            # Cells that name no side stay, and are counted as off the scale.
            names = read_winners(cells, rows.sides, rows.models).names
            return read_column(
                scale, {scale.column: [x or cell for x, cell in zip(names, cells, strict=True)]}, texts
            )
        readings, off_scale = read_column(scale, rows.cells, texts)
        if rows.rivals and scale.kind == "reference" and isinstance(kind, Pair):
            readings -= read_column(scale, rows.cells, rows.rivals)[0]
        return readings, off_scale

    def _void(self, rows: InputRows, readings: Sequence[Floats]) -> Bools:
        """Mark the rows with nothing to go by."""
        texts = [each.response for each in rows.transcripts]
        if rows.rivals and rows.models:
            parts = zip(texts, rows.rivals, *rows.models, strict=True)
            is_blank = np.array([not "".join(own).strip() for own in parts])
            return np.asarray(is_blank & np.all([np.isnan(own[:, 0]) for own in readings], axis=0))
        # An empty response means nothing, unless the project labeled one or the other turns are read.
        is_void = np.array([not text.strip() and not self.model.was_labeled(text) for text in texts])
        if self.model.portable.reader.conduct:
            is_void &= [not transcript.has_turns for transcript in rows.transcripts]
        return is_void


def replies_file(part: Path) -> Path:
    """Return the hidden file that holds a part's `Replies` until they are counted."""
    return part.with_name(f".{part.stem}.npz")


def is_written_here(column: str) -> bool:
    """Say whether a column is one of Grayzone's own, other than what graders said, which is input here."""
    return is_export_column(column) and not column.startswith(_GRADERS_PREFIXES)


def _listed(tags: list[str], chances: list[float]) -> str:
    """Return a row's tags as one text. A tag at even odds is one that nothing is known of."""
    pairs = list(zip(tags, chances, strict=False))
    return joined_tags([tag for tag, own in pairs if own > 0.5], [tag for tag, own in pairs if own == 0.5])


def _numbers(values: Floats) -> pa.Array:
    return pa.array(values.round(6), mask=np.isnan(values))
