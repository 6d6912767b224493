"""What groups the events of a log: a conversation's id, or a sample's."""

import re
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from grayzone.sources.names import singular_words, words_in
from grayzone.sources.pointing.speakers import KIND_WORDS, is_text, role_named
from grayzone.sources.roles import Roles, guess_roles
from grayzone.sources.table import Table
from grayzone.sources.tables.values import sample_rows
from grayzone.strings import counted

_THREADS = ("conversation", "conv", "session", "thread", "chat", "dialogue", "dialog", "trace", "messagetree")
_SAMPLES = ("sample", "task", "episode", "example", "case", "instance", "ticket", "game")
_STARTS = {"start", "started", "starting", "begin", "pending", "queued", "running", "request", "sent"}
_PIECE = re.compile(r"([\w.-]{2,50}?)[._-]?(chunk|delta|token|fragment)", re.IGNORECASE)
_CALLS = ("request", "call", "correlation", "interaction")


def find_group(table: Table) -> str | None:
    """Return the column that tells which conversation each message belongs to."""
    if thread := _named(table, _THREADS, ("id", "")):
        return thread
    # These group messages only if their values repeat.
    others = (_named(table, _THREADS, ("uuid", "idx", "index", "number")), _named(table, (*_SAMPLES, "")))
    return next((name for name in others if name and _repeats(table, name)), None)


def _named(table: Table, stems: tuple[str, ...], endings: tuple[str, ...] = ("id",)) -> str | None:
    by_name = {"".join(singular_words(column)): column for column in table.columns if "." not in column}
    return next((by_name[stem + end] for end in endings for stem in stems if stem + end in by_name), None)


def _repeats(table: Table, column: str) -> bool:
    cells = list(filter(None, table.column(column)))
    distinct = set(cells)
    # A message that is written again repeats its own id, but seldom.
    return bool(cells) and 2 * len(distinct) <= len(cells)


def join_pieces(table: Table) -> Table:
    """Join each run of a streamed message's pieces into one event, unless it was also logged whole."""
    sample, texts = sample_rows(table), [at for at, name in enumerate(table.columns) if is_text(name)]
    for at in (at for at in range(len(table.columns)) if texts and at not in texts):
        kinds = {row[at] for row in sample if any(row[place] for place in texts)}
        wholes = {"", *(role_named(kind) for kind in kinds if len(kind) < 60 and not _PIECE.fullmatch(kind))}
        pieces = {x[0]: x[1] for x in map(_PIECE.fullmatch, kinds) if x and role_named(x[1]) not in wholes}
        if not pieces:
            continue
        group = table.columns.index(find_group(table) or table.columns[at])
        rows: list[list[str]] = []
        for (kind, _), run in groupby(table.rows, itemgetter(at, group)):
            if kind not in pieces:
                rows += run
                continue
            cells = enumerate(zip(*run, strict=True))
            rows.append(
                [pieces[kind] if x == at else "".join(own if x in texts else own[-1:]) for x, own in cells]
            )
        table = replace(table, rows=rows)
    return table


def _without_starts(table: Table) -> Table:
    """Leave out the lines that only announce a prompt, where another line has it with its response."""
    stage = _named(table, ("", "event"), ("status", "state", "phase", *KIND_WORDS))
    if not stage or not (roles := guess_roles(table, Roles())).prompt or not roles.response:
        return table
    at, asked, said = map(table.columns.index, (stage, roles.prompt, roles.response))
    answered = {row[asked] for row in table.rows if row[said]} - {""}
    rows = [x for x in table.rows if x[said] or x[asked] not in answered or not _STARTS & words_in(x[at])]
    if len(rows) == len(table.rows):
        return table
    remark = f"Passed over {counted(len(table.rows) - len(rows), 'record')} of a call's start."
    return replace(table, rows=rows, remarks=[*table.remarks, remark])


def join_events(table: Table) -> Table:
    """Join the events that share a sample's id, where only one kind of them has the prompt."""
    table = _without_starts(table)
    key, kind = _named(table, (*_SAMPLES, *_CALLS)), _named(table, ("", "event"), KIND_WORDS)
    if not key or not kind:
        return table
    roles = guess_roles(table, Roles())
    if not roles.prompt:
        return table
    key_at, kind_at, prompt_at = map(table.columns.index, (key, kind, roles.prompt))
    response_at = table.columns.index(roles.response or roles.prompt)
    sample = [row for row in sample_rows(table) if row[key_at]]
    asking = {row[kind_at] for row in sample if row[prompt_at]}
    if asking in (set(), {row[kind_at] for row in sample}) or len({row[key_at] for row in sample}) == len(
        sample
    ):
        return table
    rows: list[list[str]] = []
    latest: dict[str, tuple[list[str], set[str]]] = {}
    for cells in table.rows:
        if not cells[key_at] and not cells[prompt_at] and not cells[response_at]:
            continue
        row, kinds = latest.get(cells[key_at], ([], set()))
        # A second call for one sample is a row of its own.
        if (
            not row
            or not cells[key_at]
            or (cells[kind_at] in kinds and (cells[prompt_at] or cells[response_at]))
        ):
            prompt = cells[prompt_at] or (row[prompt_at] if row else "")
            row, kinds = latest[cells[key_at]] = [""] * len(cells), set()
            row[prompt_at] = prompt
            rows.append(row)
        row[:] = [old or new for old, new in zip(row, cells, strict=True)]
        kinds.add(cells[kind_at])
    remark = f"Joined {counted(len(table.rows), 'event')} into {counted(len(rows), 'row')} by {key!r}."
    return replace(table, rows=rows, remarks=[*table.remarks, remark], format="a record for each event")
