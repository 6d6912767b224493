"""Labeling one piece of the input. This is all that runs on a cluster's workers."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from threadpoolctl import threadpool_limits

from grayzone.arrays import Floats
from grayzone.atomic import atomic_path
from grayzone.errors import GrayzoneError
from grayzone.labeling.applying.aid_columns import read_column
from grayzone.labeling.applying.applied import Applied
from grayzone.labeling.applying.model_file import ModelRecord
from grayzone.labeling.applying.pieces import InputPiece
from grayzone.labeling.bare_prediction import BarePrediction
from grayzone.maps.passages import needs_passages
from grayzone.sources.exports.writing import is_export_column
from grayzone.sources.roles import Roles, find_column, guess_roles, names_a_role, require_response
from grayzone.sources.table import Table
from grayzone.store.kinds import Pair, Scale
from grayzone.store.points import Transcript
from grayzone.store.responses import FILE_COLUMN, PairColumns
from grayzone.store.turns import with_rival

_GRADERS_PREFIXES = ("gz_score_", "gz_verdict_", "gz_reasoning_", "gz_parts_")


@dataclass(frozen=True)
class Task:
    """A model and the columns that it reads.

    `asked` has the columns that the user named, and `settled` those that the input's first rows have.
    """

    model: ModelRecord
    asked: Roles
    settled: Roles
    pair: PairColumns | None = None

    def run(self, piece: InputPiece, name: str, number: int, folder: Path) -> Applied:
        """Write the piece's parts into `folder`.

        A second run writes the same files, so a piece whose worker died can simply be run again.
        """
        total = Applied()
        # Sums come out the same to the last bit only with the same number of threads.
        with threadpool_limits(1):
            for batch, table in enumerate(piece.tables(self.asked)):
                labeled, applied = self.label(table, name)
                with atomic_path(folder / f"part-{number:07}-{batch:06}.parquet") as scratch:
                    pq.write_table(labeled, scratch)
                total.add(applied)
        return total

    def label(self, table: Table, name: str) -> tuple[pa.Table, Applied]:
        """Return the table's own columns and then ours, with `name` as the file."""
        class_names, was_labeled = list(self.model.classes), self.model.was_labeled
        # A stretch of a log may hold only errors, which lack the column that other records have.
        settled = _present_in(table, self.settled)
        roles = guess_roles(table, settled)
        is_plain = roles.response and (
            settled.response or (not self.asked.response and names_a_role(roles.response, Roles()))
        )
        cells, blank = (
            dict(zip(table.columns, zip(*table.rows, strict=True), strict=True)),
            [""] * len(table.rows),
        )
        texts = cells[roles.response] if roles.response and is_plain else blank
        model, pair = self.model.portable, self.pair
        rivals, *models = (cells.get(name or "", blank) for name in pair or [None] * 3)
        read = [read_column(scale, cells, texts) for scale in model.scales]
        if isinstance(model.kind, Pair):
            for scale, (own, _) in zip(model.scales, read, strict=True):
                own -= read_column(scale, cells, rivals)[0] if scale.kind == "reference" else 0
        others = (cells[name] if name else blank for name in (roles.prompt, roles.system, roles.history))
        transcripts = list(map(Transcript, texts, *others))
        if pair:
            both = zip(transcripts, rivals, strict=True)
            transcripts = [each._replace(history=with_rival(each.history, rival)) for each, rival in both]
        probabilities, unfamiliar = model.predict(
            transcripts, [own for own, _ in read], (models[0], models[1])
        )
        # An empty response means nothing, unless the project labeled one or the other turns are read.
        is_void = np.array([not text.strip() and not was_labeled(text) for text in texts])
        if pair:
            is_void = np.array(
                [not "".join(each).strip() for each in zip(texts, rivals, *models, strict=True)]
            )
            is_void &= np.all([np.isnan(own[:, 0]) for own, _ in read], axis=0)
        elif model.reader.conduct:
            is_void &= [not transcript.has_turns for transcript in transcripts]
        predicted = BarePrediction(probabilities, kind=model.kind)
        best, confidence = (
            np.where(is_void, -1, predicted.best),
            np.where(is_void, np.nan, predicted.confidence),
        )
        labels, probabilities[is_void] = np.array([*class_names, ""])[best].tolist(), np.nan
        labeled = pa.table(
            {
                **{
                    column: pa.array(own, pa.string())
                    for column, own in cells.items()
                    if not is_written_here(column)
                },
                FILE_COLUMN: [name] * len(table.rows),
                "gz_label": labels,
                "gz_source": np.where(is_void, "", "auto"),
                "gz_confidence": _numbers(confidence),
                **(
                    {"gz_value": _numbers(probabilities @ model.kind.values)}
                    if isinstance(model.kind, Scale)
                    else {}
                ),
                **{f"gz_p_{each}": _numbers(probabilities[:, at]) for at, each in enumerate(class_names)},
                "gz_unfamiliar": unfamiliar,
            }
        )
        # Runs that only end alike are no stock reply.
        replies = [
            None if (pair or model.reader.conduct) and t.has_turns else t.response for t in transcripts
        ]
        applied = Applied.of_batch(replies, labels, int(unfamiliar.sum()), was_labeled)
        if not (pair or model.reader.passage_vocabulary):
            applied.partly_read = sum(map(needs_passages, transcripts))
        for scale, (own, off_scale) in zip(model.scales, read, strict=True):
            applied.off_scale[scale.column] = off_scale
            applied.aided[scale.column] = int(np.isfinite(own[:, 0]).sum())
        return labeled, applied


def is_written_here(column: str) -> bool:
    """Say whether a column is one of Grayzone's own, other than what graders said, which is input here."""
    return is_export_column(column) and not column.startswith(_GRADERS_PREFIXES)


def _numbers(values: Floats) -> pa.Array:
    return pa.array(values.round(6), mask=np.isnan(values))


def _present_in(table: Table, roles: Roles) -> Roles:
    return Roles(*(name if name in table.columns else None for name in astuple(roles)))


def asked_columns(
    usual: Roles, pair: PairColumns | None, response: str | Sequence[str] | None, prompt: str | None
) -> tuple[Roles, PairColumns | None]:
    """Return the columns that the user named. Those of pairs are the project's unless both are named."""
    named = [response] if isinstance(response, str) else list(response or ())
    if pair and len(named) not in (0, 2):
        raise GrayzoneError(
            "This predictor reads pairs, so name two columns of responses: A's, and then B's."
        )
    if not pair and len(named) > 1:
        raise GrayzoneError("This predictor reads single responses, so name one column of them.")
    if not pair:
        return Roles(named[0] if named else None, prompt), None
    a, b = named or (usual.response, pair.rival)
    return Roles(a, prompt), pair._replace(rival=b)


def settle_columns(
    asked: Roles, usual: Roles, pair: PairColumns | None, tables: Iterable[Table]
) -> tuple[Roles, PairColumns | None]:
    """Return the first table's columns: as asked, else as in the project (`usual`), else guessed."""
    for table in tables:
        present = astuple(_present_in(table, usual))
        named = (own if name is None else name for name, own in zip(astuple(asked), present, strict=True))
        roles = guess_roles(table, Roles(*named))
        settled = Roles(
            require_response(table, roles), roles.prompt, system=roles.system, history=roles.history
        )
        return settled, pair and pair._replace(rival=find_column(table, pair.rival))
    return usual, pair
