"""Adding columns to the rows that a project has."""

from collections.abc import Sequence

from grayzone.project.call_group import CallGroup
from grayzone.project.imports import listed
from grayzone.sources.column_roles import add_column_grader, set_reference
from grayzone.sources.grader_columns import possible_graders
from grayzone.sources.join_keys import ROW_COLUMN, Keys, On, named_keys, our_column, usual_keys
from grayzone.sources.joining import ColumnSource, Join, Joined, read_columns
from grayzone.sources.revisiting import record_no_logs
from grayzone.sources.table import Table
from grayzone.store.kinds import Tags
from grayzone.store.responses import Responses
from grayzone.subsets.subset import Rows, Subset


class ColumnCalls(CallGroup):
    def add_columns(
        self,
        table: ColumnSource,
        on: On = None,
        *,
        columns: On = None,
        rows: Rows | None = None,
        graders: str | Sequence[str] = (),
        reference: str | None = None,
        overwrite: bool = False,
        preview: bool = False,
        records: str | None = None,
        encoding: str | None = None,
    ) -> Joined:
        """Join the columns of a file, a DataFrame or a Series to the rows, and return how many matched.

        `on` is the column or columns to match by: by default the id, or a Series' index of row numbers.
        `columns` and `rows` take only some. For `on` and `columns`, a dict gives the table's name for each of
        the project's. A column that the project has is filled in, and its values are replaced only with
        `overwrite`. `graders` and `reference` are as for `create`. A `preview` stores nothing.
        """
        database, responses = self._contents.database, self._contents.responses
        read, keys = read_columns(table, responses, named_keys(on), records, encoding)
        if preview:
            return Join(responses, read, keys, Subset.of(responses, rows), named_keys(columns)).result
        with database.transaction():
            # Another program may have filled the same cells meanwhile.
            responses = Responses(database) if responses.outgrown else responses
            join = Join(responses, read, keys, Subset.of(responses, rows), named_keys(columns))
            join.carry_out(database, overwrite=overwrite)
            record_no_logs(database, [read.path])
            if graders or reference:
                wider = Responses(database)
                for name in listed(graders):
                    add_column_grader(wider, self._contents.scores, self._question, name)
                set_reference(wider, self._question, reference or self._question.reference)
        return join.result

    def offer_to_join(self, source: ColumnSource) -> tuple[Table, Keys, list[str]]:
        """Read a table. Return it with the columns to match by, and those that could be graders."""
        responses = self._contents.responses
        table, _ = read_columns(source, responses, {})
        keys = usual_keys(responses, table)
        known = {*keys.values(), ROW_COLUMN}
        new = [x for x in table.columns if x not in known and not x.startswith("gz_")]
        new = [x for x in new if our_column(responses, x) in (None, *responses.joins.columns)]
        return table, keys, possible_graders(new, table.column, of_tags=self._question.kind == Tags())
