"""A reply that was spread over columns, and has its tool calls beside its content."""

from dataclasses import replace

from grayzone.sources.logs.parts import call_text
from grayzone.sources.roles import Roles, column_named, guess_roles
from grayzone.sources.table import Table
from grayzone.sources.tables.values import structure_in

_CALLS = ("tool_calls", "function_call.name", "function_call.arguments")


def with_calls(table: Table, asked: Roles) -> Table:
    """Add each reply's calls to its text, since one that only calls a tool would be empty."""
    if not any(column.endswith(_CALLS) for column in table.columns):
        return table
    column = column_named(table, asked.response or "") or guess_roles(table, Roles()).response or ""
    if not column.endswith(".content"):
        return table
    at, rows = table.columns.index(column), []
    beside = (table.column_or_blanks(column.removesuffix("content") + key) for key in _CALLS)
    for cells, listed, name, given in zip(table.rows, *beside, strict=True):
        calls = [{"name": name, "arguments": given}] if name else structure_in(listed)
        # A list of parts has its own calls.
        if isinstance(calls, list) and not cells[at].startswith("[{"):
            said = "\n".join(filter(None, [cells[at], *map(call_text, calls)]))
            cells = [*cells[:at], said, *cells[at + 1 :]]
        rows.append(cells)
    return table if rows == table.rows else replace(table, rows=rows)
