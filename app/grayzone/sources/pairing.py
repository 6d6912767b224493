"""Making pairs of the replies that several models gave to the same prompts."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from grayzone.arrays import Bools
from grayzone.errors import GrayzoneError
from grayzone.sources.choices import Choices
from grayzone.sources.input_table import Input
from grayzone.sources.limits import check_table
from grayzone.sources.logs.conversations import conversation_row
from grayzone.sources.pair_rows import parted
from grayzone.sources.roles import NO_COLUMN, Roles
from grayzone.sources.table import Table, distinct_names
from grayzone.store.columns import read_column
from grayzone.store.response import Response
from grayzone.store.responses import FILE_COLUMN, Responses
from grayzone.store.source_files import PairColumns
from grayzone.store.turns import ASSISTANT, TURN_COLUMN, USER, Turn, is_split_by_turn
from grayzone.strings import counted

_PARTS = ("prompt", "system", "history")
_OWN = (*_PARTS, "response_a", "response_b", "model_a", "model_b", "row_a", "row_b")


def paired_input(responses: Responses, by: str, values: Sequence[object] | None, among: Bools) -> Input:
    """Return a pair for each prompt and each two of a column's `values`, of which the earlier is A.

    A model's several replies to one prompt meet the other's in turn, so none is in two games of a matchup.
    """
    if responses.has_pairs:
        raise GrayzoneError("The rows of this project are pairs already.")
    groups = read_column(responses, by).names()
    known = list(filter(None, dict.fromkeys(groups)))
    order = known if values is None else list(dict.fromkeys(map(str, values)))
    if missing := [name for name in order if name not in known]:
        raise GrayzoneError(f"No row has {missing[0]!r} in {by!r}. There are: {', '.join(known[:20])}.")
    if len(order) < 2:
        raise GrayzoneError(f"Pairs need two or more values of {by!r}, but got {len(order)}.")
    place = {name: at for at, name in enumerate(order)}
    chosen = [row for row in responses if among[row.row] and groups[row.row] in place]
    replies: dict[tuple[str, ...], dict[int, list[Response]]] = {}
    for row in chosen:
        if any(asked := _asked(row)):
            turn = row.cells[TURN_COLUMN] if is_split_by_turn(row.cells) else ""
            replies.setdefault((turn, *asked), {}).setdefault(place[groups[row.row]], []).append(row)
    name = Path(f"pairs by {by}")
    check_table(name, sum(len(own) * sum(map(len, own.values())) // 2 for own in replies.values()), len(_OWN))
    games = [
        game
        for own in replies.values()
        for first, second in combinations(sorted(own), 2)
        for game in _games(own[first], own[second])
    ]
    if not games:
        raise GrayzoneError(f"No two values of {by!r} have replies to the same prompt among these rows.")
    # A column such as the topic is about the prompt. One that differs is about a reply, and is left behind.
    shared = [
        column
        for column in responses.other_columns
        if column not in (by, FILE_COLUMN)
        and all(a.cells.get(column) == b.cells.get(column) for a, b in games)
    ]
    rows = []
    for a, b in games:
        before, texts = parted(a.turns, b.turns)
        parts = conversation_row([*before, Turn(ASSISTANT, "")], {})
        own = *texts, groups[a.row], groups[b.row], str(a.row), str(b.row)
        rows.append([*(parts[x] for x in _PARTS), *own, *(a.cells.get(x, "") for x in shared)])
    alone = len(chosen) - len({row.row for game in games for row in game})
    remarks = [f"Left out {counted(alone, 'response')} with no other to the same prompt."] * bool(alone)
    return Input(
        Table(name, distinct_names([*_OWN, *shared]), rows, remarks),
        Roles("response_a", "prompt", NO_COLUMN, None, "system", "history"),
        choices=Choices(is_pair=True),
        pair=PairColumns("response_b", "model_a", "model_b"),
    )


def _asked(row: Response) -> list[str]:
    """Return all that the user said. System prompts may differ, as when two of them are compared."""
    return [turn.content.strip() for turn in row.turns[: row.response_at] if turn.role == USER]


def _games(first: list[Response], second: list[Response]) -> list[tuple[Response, Response]]:
    """Match replies in turn, first those under the same system prompt."""
    waiting: dict[str, list[Response]] = {}
    for row in reversed(second):
        waiting.setdefault(row.system, []).append(row)
    games, rest = [], []
    for row in first:
        if waiting.get(row.system):
            games.append((row, waiting[row.system].pop()))
        else:
            rest.append(row)
    left = sorted((row for own in waiting.values() for row in own), key=lambda row: row.row)
    return [*games, *zip(rest, left, strict=False)]
