"""Bringing a table as it was read into rows of one response each."""

from grayzone.sources.logs.batch_files import convert_batch
from grayzone.sources.logs.conversations import split_conversations
from grayzone.sources.logs.lm_eval import convert_samples
from grayzone.sources.roles import Roles, guess_roles
from grayzone.sources.table import Table
from grayzone.sources.tables.pairs import split_pairs
from grayzone.sources.tables.wide import likely_response_columns, stack_responses


def converted(table: Table, asked: Roles) -> Table:
    """Convert conversations, pairs or a wide table to one response a row."""
    # Our own exports were converted when they first came in.
    if not table.rows or any(column.startswith("gz_") for column in table.columns):
        return table
    table = convert_batch(table) or convert_samples(table) or split_conversations(split_pairs(table), asked)
    if asked.response is None and not guess_roles(table, Roles()).response:
        taken = (asked.prompt, asked.id, asked.labels, asked.system, asked.history)
        if len(columns := [name for name in likely_response_columns(table) if name not in taken]) > 1:
            return stack_responses(table, columns)
    return table
