"""Conversations that a cell holds as plain text, with a speaker's name at the start of each turn."""

import re
from dataclasses import replace

from grayzone.sources.logs.turns import ROLES
from grayzone.sources.roles import Roles, guess_roles, prose_length
from grayzone.sources.table import Table
from grayzone.sources.tables.documents import as_text
from grayzone.sources.tables.values import filled_sample
from grayzone.sources.tables.wide import likely_response_columns
from grayzone.store.turns import ASSISTANT, TOOL, USER

_SPEAKER = re.compile(r"^(system|user|human|assistant|tool): ?", re.IGNORECASE | re.MULTILINE)


def open_transcripts(table: Table, asked: Roles) -> Table:
    """Rewrite a column of transcripts as lists of messages, if the table has no other responses."""
    if asked.response or asked.prompt or "messages" in table.columns:
        return table
    found = [at for at in range(len(table.columns)) if any(map(_messages, filled_sample(table, at)))]
    # Two transcripts in a row are a pair.
    if len(found) != 1:
        return table
    (at,), roles = found, guess_roles(table, Roles())
    if roles.response not in (None, table.columns[at]) or roles.prompt or likely_response_columns(table):
        return table
    talks = [_messages(row[at]) for row in table.rows]
    before, after = table.columns[:at], table.columns[at + 1 :]
    # The reply to an open question may lie in another column.
    may_go_on = any(prose_length(table, name) for name in (*before, *after))
    if not all(talks) or (may_go_on and any(talk[-1]["role"] == USER for talk in talks)):
        return table
    rows = [[*x[:at], as_text(talk), *x[at + 1 :]] for x, talk in zip(table.rows, talks, strict=True)]
    return replace(table, columns=[*before, "messages", *after], rows=rows)


def _messages(cell: str) -> list[dict[str, str]]:
    if not _SPEAKER.match(cell := cell.lstrip()):
        return []
    _, *pieces = _SPEAKER.split(cell)
    roles = [ROLES[name.casefold()] for name in pieces[::2] if name.casefold() in ROLES]
    if not {USER, ASSISTANT} <= set(roles) or 2 * len(roles) != len(pieces):
        return []
    turns = zip(roles, map(str.strip, pieces[1::2]), [*roles[1:], ""], strict=True)
    # Python prints the missing text of a tool call as None.
    return [{"role": role, "content": text} for role, text, then in turns if (text, then) != ("None", TOOL)]
