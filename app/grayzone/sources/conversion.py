"""Bringing a table as it was read into rows of one response each."""

from grayzone.sources.logs.conversations import split_conversations
from grayzone.sources.logs.indexed import gather_indexed
from grayzone.sources.logs.message_lines import gather_messages
from grayzone.sources.logs.tools import converted_by_tool
from grayzone.sources.names import is_counterpart, names_a_model
from grayzone.sources.pointing.calls import with_calls
from grayzone.sources.pointing.groups import join_events, join_pieces
from grayzone.sources.pointing.spans import only_llm_spans
from grayzone.sources.pointing.transcripts import open_transcripts
from grayzone.sources.pointing.turn_lists import open_turn_lists
from grayzone.sources.roles import Roles, doubt_about, guess_roles, is_export
from grayzone.sources.table import FileKind, Table
from grayzone.sources.tables.pairs import split_pairs, split_preferences
from grayzone.sources.tables.wide import likely_response_columns, stack_responses


def converted(table: Table, asked: Roles) -> Table:
    """Convert logs, conversations, pairs or a wide table to one response a row."""
    # Our own exports were converted when they first came in.
    if not table.rows or is_export(table):
        return table
    if (known := converted_by_tool(table)) and known.kind is not FileKind.PLAIN:
        return known
    table = only_llm_spans(gather_indexed(table, asked))
    table = known or split_preferences(split_pairs(_gathered(table, asked)), asked)
    table = split_conversations(with_calls(table, asked), asked)
    if asked.response is not None:
        return table
    response = guess_roles(table, Roles()).response
    # A column does not win over the others of its kind just because its LLM's name is known.
    alike = likely_response_columns(table) if not response or names_a_model(response) else []
    columns = [x for x in alike if not response or x == response or is_counterpart(response, x)]
    if len(columns := [name for name in columns if name not in vars(asked).values()]) > 1:
        return stack_responses(table, columns)
    return table.with_remarks([doubt]) if response and (doubt := doubt_about(table, response)) else table


def _gathered(table: Table, asked: Roles) -> Table:
    """Return a table whose messages and events, in rows or in cells, are gathered into conversations."""
    whole = join_pieces(table)
    if (gathered := gather_messages(whole, asked)) is not whole:
        return gathered
    return open_turn_lists(open_transcripts(join_events(table), asked), asked)
