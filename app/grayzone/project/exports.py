"""The labeled rows, as a DataFrame or a file."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from grayzone.project.call_group import AnyPath, CallGroup
from grayzone.project.predictions import Predictions
from grayzone.project.team_views import TeamViews
from grayzone.sources.exports.labeler_columns import ORIGIN_COLUMN
from grayzone.sources.exports.writing import Exported, check_export_path, write_table
from grayzone.store.columns import read_column
from grayzone.store.series import typed_values
from grayzone.subsets.subset import Rows, Subset

if TYPE_CHECKING:
    import pandas as pd

    from grayzone.sources.exports.labeled_table import LabeledTable


class Exports(CallGroup):
    def to_frame(
        self, *, rows: Rows | None = None, all_questions: bool = False, typed: bool = False
    ) -> "pd.DataFrame":
        """Return a row for each response: its input columns, then the `gz_` columns.

        With `all_questions`, each question has columns of its own, such as `gz_q2_what_went_wrong__label`.
        The index is the row. With `typed`, input columns hold numbers, truths, times and lists, not text.
        """
        responses, table = self._contents.responses, self._table(all_questions)
        chosen = table.rows[Subset.of(responses, rows).mask[: len(table.rows)]]
        frame = replace(table, rows=chosen).to_frame()
        if rows is not None:
            frame.index = chosen
        for name in responses.other_columns if typed else ():
            if name not in table.added and (values := typed_values(read_column(responses, name))) is not None:
                frame[name] = values[chosen]
        return frame

    def export(
        self,
        path: AnyPath,
        *,
        rows: Rows | None = None,
        all_questions: bool = False,
        exact: bool = False,
        bom: bool = False,
    ) -> Exported:
        """Write `to_frame`, or some rows of it, as .csv, .xlsx, .jsonl or .parquet.

        Unless `exact`, a CSV cell that a spreadsheet would run as a formula gets an apostrophe.
        `bom` starts a CSV with the byte-order mark by which Excel knows UTF-8.
        """
        target = self.check_output(check_export_path(Path(path)))
        table = self._table(all_questions)
        subset = Subset.of(self._contents.responses, rows)
        chosen = replace(table, rows=table.rows[subset.mask[: len(table.rows)]])
        return write_table(chosen, target, exact=exact, bom=bom, covers=str(subset))

    def check_output(self, path: Path) -> Path:
        return self._contents.check_output(path)

    def _table(self, all_questions: bool) -> "LabeledTable":
        from grayzone.sources.exports.added_columns import all_in_one

        if not all_questions:
            return self._labeled_table()
        groups = (Exports(self._file, self._contents, each) for each in self._every_question())
        return all_in_one([each._labeled_table() for each in groups])

    def _labeled_table(self) -> "LabeledTable":
        from grayzone.estimating.audit_columns import audit_columns
        from grayzone.sources.exports.added_columns import labeled_table

        contents, question = self._contents, self._question
        row_labels, xy = self._group(Predictions).row_labels(), contents.maps.behavior_map().xy
        more = audit_columns(row_labels, question, contents.responses)
        if (hand_out := self._group(TeamViews).handed_out) and len(hand_out.rows) == len(contents.responses):
            more[ORIGIN_COLUMN] = hand_out.rows
        return labeled_table(contents.responses, question, contents.scores, row_labels, xy, more)
