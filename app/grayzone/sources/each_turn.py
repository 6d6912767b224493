"""Making a row of each assistant turn, with what came before it."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from grayzone.errors import GrayzoneError
from grayzone.sources.exports.writing import has_export_columns
from grayzone.sources.limits import check_size, check_table
from grayzone.sources.logs.conversations import conversation_row
from grayzone.sources.roles import NO_COLUMN, Roles, require_response
from grayzone.sources.table import Table, distinct_names
from grayzone.store.points import TRANSCRIPT_PARTS
from grayzone.store.turns import ASSISTANT, CONVERSATION_COLUMN, TURN_COLUMN, Turn, in_order, parse_history

_ROLES = Roles(**{part: part for part in TRANSCRIPT_PARTS})
# The JSON around a turn in a history.
_BYTES_PER_TURN = 60


def count_turns(table: Table, roles: Roles) -> int:
    """Return how many rows `split_turns` gives."""
    histories = table.column(roles.history) if roles.history and not has_export_columns(table) else []
    others = (turn for cell in histories if cell for turn in parse_history(cell))
    return len(table.rows) + sum(turn.role == ASSISTANT and bool(turn.content) for turn in others)


def split_turns(table: Table, roles: Roles, project_rows: int, *, anew: bool) -> tuple[Table, Roles]:
    """Return a row for each assistant turn, and the roles of its columns. `roles` are settled already.

    `anew` gives new codes even to conversations that the project has from this file.
    """
    # An export's rows may be turns already, and carry their own labels.
    if has_export_columns(table):
        return table.with_remarks(["Kept the rows as they are, since it is an export."]), roles
    spoken = require_response(table, roles), roles.prompt, roles.system, roles.history
    kept = [at for at, name in enumerate(table.columns) if name not in spoken]
    own = [*TRANSCRIPT_PARTS, CONVERSATION_COLUMN, TURN_COLUMN]
    columns = distinct_names([*own, *(table.columns[at] for at in kept)])
    transcripts = [_transcript(cells, roles) for cells in table.records()]
    _check_room(table, transcripts, kept)
    # DataFrames share their names, so a name does not say that one was added before.
    rows, names = [], _names(table, roles, project_rows if anew or not table.path.is_file() else None)
    for cells, turns, name in zip(table.rows, transcripts, names, strict=True):
        others = [cells[at] for at in kept]
        for number, at in enumerate(_replies(turns), 1):
            parts = conversation_row(turns[: at + 1], {})
            rows.append([*(parts[part] for part in TRANSCRIPT_PARTS), name, str(number), *others])
    renamed = {table.columns[at]: name for at, name in zip(kept, columns[len(own) :], strict=True)}
    remarks = [
        "Made a row of each assistant turn. Other columns, such as labels or a reward, are repeated for each "
        "turn, though they may be about the whole conversation."
    ]
    if any(turns[-1].role != ASSISTANT for turns in transcripts):
        remarks.append("Left out what came after a conversation's last assistant turn.")
    remarks += [f"Renamed the column {old!r} to {new!r}." for old, new in renamed.items() if old != new]
    ids, labels = (renamed.get(name or NO_COLUMN) for name in (roles.id, roles.labels))
    return (
        replace(table, columns=columns, rows=rows, remarks=[*table.remarks, *remarks]),
        replace(_ROLES, id=ids, labels=labels),
    )


def first_turn(cells: dict[str, str], roles: Roles) -> tuple[dict[str, str], Roles]:
    """Return the first row that `split_turns` makes of this one, without making the others."""
    turns = _transcript(cells, roles)
    return conversation_row(turns[: _replies(turns)[0] + 1], {}), _ROLES


def _transcript(cells: dict[str, str], roles: Roles) -> list[Turn]:
    system, history, prompt, response = (
        cells[name] if name else "" for name in (roles.system, roles.history, roles.prompt, roles.response)
    )
    return in_order(system, parse_history(history), prompt, response)[0]


def _replies(turns: list[Turn]) -> list[int]:
    return [at for at, turn in enumerate(turns) if turn.role == ASSISTANT]


def _names(table: Table, roles: Roles, salt: int | None) -> Iterator[str]:
    """Yield a digest for each conversation, by which it is known when its file is added again.

    A count would start anew in each project, and clash where their exports meet.
    """
    origin = [str(table.path.resolve()), roles.response, salt]
    seen: Counter[bytes] = Counter()
    for cells in table.rows:
        # Without empty cells, since a file gains a column when a later record brings a new field.
        filled = sorted(pair for pair in zip(table.columns, cells, strict=True) if pair[1])
        digest = hashlib.sha256(json.dumps([origin, filled]).encode()).digest()
        seen[digest] += 1
        yield hashlib.sha256(digest + str(seen[digest]).encode()).hexdigest()[:16]


def _check_room(table: Table, transcripts: list[list[Turn]], kept: list[int]) -> None:
    """Refuse turns that would not fit. Each row holds all earlier ones, so the text grows as a square."""
    rows = size = in_memory = 0
    for cells, turns in zip(table.rows, transcripts, strict=True):
        so_far = list(accumulate(len(turn.content) + _BYTES_PER_TURN for turn in turns))
        replies = _replies(turns)
        own = sum(so_far[at] for at in replies) + len(replies) * sum(len(cells[at]) for at in kept)
        rows, size = rows + len(replies), size + own
        # It is held as cells and again as it is stored, at up to four bytes a character.
        in_memory += 2 * own * (1 if all(turn.content.isascii() for turn in turns) else 4)
    try:
        check_size(table.path, size)
        check_table(table.path, rows, len(table.columns), in_memory)
    except GrayzoneError as error:
        raise GrayzoneError(f"With a row for each of its {rows:,} assistant turns, {error}") from error
