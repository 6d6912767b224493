"""Labeling one piece of the input. This is all that runs on a cluster's workers."""

from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from threadpoolctl import threadpool_limits

from grayzone.arrays import Floats, fixed_sample
from grayzone.atomic import atomic_path
from grayzone.errors import GrayzoneError
from grayzone.labeling.applying.applied import Applied, checksum
from grayzone.labeling.applying.pieces import Piece
from grayzone.labeling.applying.saved_model import Labeler
from grayzone.progress import Progress
from grayzone.sources.exports.writing import is_export_column
from grayzone.sources.roles import Roles, guess_roles, names_a_role, require_response
from grayzone.sources.table import Table
from grayzone.store.contents import Workbench
from grayzone.store.responses import FILE_COLUMN

# Unlabeled rows teach the vocabulary and the graph. Of those or of labels, this many teach enough.
_MOST_OF_A_KIND = 20_000


@dataclass(frozen=True)
class Task:
    """`usual` has the project's own column names, which serve where `asked` names none."""

    labeler: Labeler
    class_names: list[str]
    asked: Roles
    usual: Roles
    labeled_texts: frozenset[int]

    @classmethod
    def trained_on(cls, bench: Workbench, asked: Roles, pieces: list[Piece], progress: Progress) -> "Task":
        answers, responses = bench.question.history.answers(), bench.responses
        file = next(iter(responses.files.values()))
        usual = _settled(asked, Roles(file.response_column, file.prompt_column), pieces)
        if np.count_nonzero(answers.counts) < 2:
            raise GrayzoneError(
                "The project needs labels in at least two classes before it can label others."
            )
        progress("Training", 0, 0)
        kinds = [
            answers.read,
            *(answers.bulk & (answers.labels == at) for at in range(len(answers.classes))),
        ]
        labeled = (rows[fixed_sample(len(rows), _MOST_OF_A_KIND)] for rows in map(np.flatnonzero, kinds))
        rows = np.unique(np.concatenate([*labeled, fixed_sample(len(responses), _MOST_OF_A_KIND)]))
        points, point_of_row = np.unique(responses.point_of_row[rows], return_inverse=True)
        texts, prompts = [responses.texts[at] for at in points], [responses.prompts[row] for row in rows]
        labeler = Labeler(texts, point_of_row, prompts, answers.labels[rows], answers.bulk[rows])
        names = [answers.names[at] for at in labeler.class_ids]
        known = frozenset(checksum(texts[at]) for at in point_of_row[answers.labels[rows] >= 0])
        return cls(labeler, names, asked, usual, known)

    def run(self, piece: Piece, name: str, number: int, folder: Path) -> Applied:
        """Write the piece's parts into `folder`.

        A second run writes the same files, so a piece whose worker died can simply be run again.
        """
        total = Applied()
        # Sums come out the same to the last bit only with the same number of threads.
        with threadpool_limits(1):
            for batch, table in enumerate(piece.tables(self.asked)):
                labeled, tally = self._label(table, name)
                with atomic_path(folder / f"part-{number:07}-{batch:06}.parquet") as scratch:
                    pq.write_table(labeled, scratch)
                total.add(tally)
        return total

    def _label(self, table: Table, name: str) -> tuple[pa.Table, Applied]:
        # A stretch of a log may hold only errors, which lack the column that other records have.
        settled = _present_in(table, self.usual)
        roles = guess_roles(table, settled)
        is_plain = roles.response and (
            settled.response or (not self.asked.response and names_a_role(roles.response, Roles()))
        )
        cells, blank = (
            dict(zip(table.columns, zip(*table.rows, strict=True), strict=True)),
            [""] * len(table.rows),
        )
        texts = cells[roles.response] if roles.response and is_plain else blank
        probabilities, unfamiliar = self.labeler.predict(
            texts, cells[roles.prompt] if roles.prompt else blank
        )
        # Only a project that has labeled an empty response knows what one means.
        is_void = np.array([not text.strip() and checksum(text) not in self.labeled_texts for text in texts])
        best = np.where(is_void, -1, probabilities.argmax(axis=1))
        labels, probabilities[is_void] = np.array([*self.class_names, ""])[best].tolist(), np.nan
        labeled = pa.table(
            {
                **{
                    column: pa.array(own, pa.string())
                    for column, own in cells.items()
                    if not is_export_column(column)
                },
                FILE_COLUMN: [name] * len(table.rows),
                "gz_label": labels,
                "gz_source": np.where(is_void, "", "auto"),
                "gz_confidence": _numbers(probabilities.max(axis=1)),
                **{
                    f"gz_p_{each}": _numbers(probabilities[:, at]) for at, each in enumerate(self.class_names)
                },
                "gz_unfamiliar": unfamiliar,
            }
        )
        return labeled, Applied.of_batch(texts, labels, int(unfamiliar.sum()), self.labeled_texts)


def _numbers(values: Floats) -> pa.Array:
    return pa.array(values.round(6), mask=np.isnan(values))


def _present_in(table: Table, roles: Roles) -> Roles:
    return Roles(*(name if name in table.columns else None for name in astuple(roles)))


def _settled(asked: Roles, usual: Roles, pieces: list[Piece]) -> Roles:
    """The columns that the input's first rows have, so that a wrong input fails before the training."""
    for table in (table for piece in pieces for table in piece.tables(asked)):
        present = astuple(_present_in(table, usual))
        named = (own if name is None else name for name, own in zip(astuple(asked), present, strict=True))
        roles = guess_roles(table, Roles(*named))
        return Roles(require_response(table, roles), roles.prompt)
    return usual
