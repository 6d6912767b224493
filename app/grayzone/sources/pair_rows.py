"""Bringing a table as it was read into rows of two responses each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile, zip_longest

from grayzone.errors import GrayzoneError
from grayzone.sources.choices import Choices
from grayzone.sources.input_table import Input
from grayzone.sources.logs.conversations import conversation_row, joined
from grayzone.sources.logs.shapes import conversation_in
from grayzone.sources.logs.turns import speaker_of, turns_of
from grayzone.sources.roles import Roles, find_column, guess_roles, is_export, listing, recorded_pair
from grayzone.sources.sides import CHOSEN, REJECTED, flag_columns, model_columns, response_columns, tags_of
from grayzone.sources.table import Table, distinct_names
from grayzone.sources.tables.documents import table_of_records
from grayzone.sources.tables.pairs import as_messages
from grayzone.sources.tables.values import filled_sample, structure_in
from grayzone.sources.tables.wide import likely_response_columns
from grayzone.sources.winners import named_like_winners, read_winners
from grayzone.store.kinds import TIE, A, B
from grayzone.store.readings.reading import truth_of
from grayzone.store.source_files import PairColumns
from grayzone.store.turns import ASSISTANT, SYSTEM, USER, Turn

PAIR_QUESTION = "pair: Which is better?"
_OPENING_NAMES = ("messages", "conversations", "conversation", "context", "history")


def pair_input(table: Table, choices: Choices) -> Input:
    """Return a table whose rows are pairs, with the columns that `choices` name or else the likely ones."""
    for part, names in (("response", choices.response), ("models", choices.models)):
        if names and len(names) != 2:
            raise GrayzoneError(
                f"A pair needs two columns for {part}=, or --{part}: one for A and one for B. Got "
                f"{', '.join(map(repr, names))}."
            )
    recorded, pair = recorded_pair(table)
    sides = _named(table, choices.response) or ([recorded.response or "", pair.rival] if pair else [])
    sides = sides or _likely_sides(table)
    table = table if is_export(table) else _with_models(table)
    if choices.models is not None:
        models = _named(table, choices.models)
    else:
        models = [x for x in pair[1:] if x] if pair else model_columns(table.columns, sides)
    if sides == models:
        sides = []
    if not sides:
        if not models or guess_roles(table, Roles()).response or likely_response_columns(table):
            raise GrayzoneError(
                f"Pairs need two responses in each row, and {table.path} does not seem to have them. Name "
                "both columns with --response twice, or response= in Python. If each row is one reply, "
                f"import it into a project of single replies, and use pair_up. {listing(table)}"
            )
        table = _with(table, {f"response_{tag}": [""] * len(table.rows) for tag in "ab"})
        sides = table.columns[-2:]
    roles, labels = replace(choices.roles, response=sides[0]), choices.labels or ()
    if not is_export(table):
        table, labels = _with_winner(table, sides, labels)
        table, roles = _with_one_request(table, replace(roles, labels=next(iter(labels), None)), sides)
    shaped = replace(table, format=table.format or "pairs")
    return Input(shaped, roles, more_labels=labels[1:], choices=choices, pair=PairColumns(sides[1], *models))


def winner_columns(given: Input) -> list[str]:
    """Return the columns of a table of pairs that are named like winners and hold them."""
    assert given.pair
    table, sides = given.table, (given.roles.response or "", given.pair.rival)
    models = [table.column(name) for name in given.pair[1:] if name]
    named = named_like_winners(x for x in table.columns if x not in (*sides, *given.pair))
    return [name for name in named if read_winners(table.column(name), sides, models).are_clear]


def _named(table: Table, names: Sequence[str] | None) -> list[str]:
    columns = [find_column(table, name) for name in names or ()]
    if len(set(columns)) < len(columns):
        raise GrayzoneError(f"A pair needs two different columns, but {columns[0]!r} is named twice.")
    return columns


def _likely_sides(table: Table) -> list[str]:
    found = response_columns(table) or likely_response_columns(table)
    return found if len(found) == 2 else []


def _with(table: Table, added: dict[str, list[str]]) -> Table:
    rows = [[*cells, *more] for cells, *more in zip(table.rows, *added.values(), strict=True)]
    return replace(table, columns=distinct_names([*table.columns, *added]), rows=rows)


def _with_models(table: Table) -> Table:
    """Add the two models of PandaLM's `cmp_key`."""
    keys = [key.split("_") for key in table.column("cmp_key")] if "cmp_key" in table.columns else []
    if {len(key) for key in keys} != {2} or model_columns(table.columns):
        return table
    return _with(table, {"model_a": [key[0] for key in keys], "model_b": [key[1] for key in keys]})


def _with_winner(table: Table, sides: list[str], labels: tuple[str, ...]) -> tuple[Table, tuple[str, ...]]:
    """Add a column `winner` where flags or the columns' names say it. Flags as `labels` then stand for it."""
    if set(tags := tags_of(sides)) == {CHOSEN, REJECTED} and "winner" not in table.columns:
        return _with(table, {"winner": [(A, B)[tags.index(CHOSEN)]] * len(table.rows)}), labels
    if not (flags := flag_columns(table.columns)):
        return table, labels
    winners = []
    for cells in zip(*map(table.column, flags), strict=True):
        raised = [name for name, cell in zip((A, B, TIE), cells, strict=False) if truth_of(cell.strip())]
        winners.append(" and ".join(raised))
    table = _with(table, {"winner": winners})
    return table, tuple(dict.fromkeys(table.columns[-1] if name in flags else name for name in labels))


def _with_one_request(table: Table, roles: Roles, sides: list[str]) -> tuple[Table, Roles]:
    """Take what both sides share out of their conversations, so that the two columns hold only replies."""
    found = guess_roles(table, replace(roles, labels=None))
    if roles.prompt is None and found.prompt == "instruction" and "input" in table.columns:
        parts = zip(table.column("instruction"), table.column("input"), strict=True)
        whole = ["\n\n".join(x for x in own if x not in ("", "NaN")) for own in parts]
        table, found = _with(table, {"prompt": whole}), replace(found, prompt="prompt")

    def holds_turns(column: str | None) -> bool:
        cells = filled_sample(table, table.columns.index(column)) if column in table.columns else []
        return any(conversation_in(as_messages(x)) or speaker_of(structure_in(x)) for x in cells)

    opening = next(filter(holds_turns, (found.prompt, *_OPENING_NAMES)), None)
    are_lists = bool(found.prompt) and all(
        _texts(cell)
        for x in (found.prompt or "", *sides)
        for cell in filled_sample(table, table.columns.index(x))
    )
    if not (opening or are_lists or any(map(holds_turns, sides))):
        return table, roles
    # MT-Bench lists a whole conversation once for each turn that was judged.
    judged = table.column("turn") if "turn" in table.columns else []
    counts_turns = bool(judged) and all(cell.isdecimal() and cell.strip("0") for cell in judged)

    def records() -> Iterator[dict[str, str]]:
        for fields in table.records():
            asked = fields.get(found.prompt or "", "")
            before = [Turn(SYSTEM, text) for text in [fields.get(found.system or "")] if text]
            before += conversation_in(as_messages(fields.pop(opening))) if opening else []
            if asked and opening != found.prompt and not are_lists and before[-1:] != [Turn(USER, asked)]:
                before.append(Turn(USER, asked))
            talks = [
                joined(before, _interleaved(asked, fields.pop(x)) if are_lists else _turns(fields.pop(x)))
                for x in sides
            ]
            if counts_turns:
                talks = [_first_turns(talk, int(fields["turn"])) for talk in talks]
            shared, replies = parted(*talks)
            fields.pop("prompt", None)
            row = conversation_row([*shared, Turn(ASSISTANT, "")], fields)
            del row["response"]
            yield dict(zip(sides, replies, strict=True)) | row

    split = table_of_records(table.path, records(), table.remarks)
    return replace(split, sha256=table.sha256), replace(roles, prompt="prompt", system="system")


def _texts(cell: str) -> list[str]:
    """Return a list's texts, as Arena's CSV has one for each turn."""
    value = structure_in(cell)
    is_plain = isinstance(value, list) and all(each is None or isinstance(each, str) for each in value)
    return [each or "" for each in value] if is_plain else []


def _interleaved(prompts: str, replies: str) -> list[Turn]:
    both = zip_longest(_texts(prompts) or [prompts], _texts(replies) or [replies], fillvalue="")
    return [turn for asked, reply in both for turn in (Turn(USER, asked), Turn(ASSISTANT, reply))]


def _turns(cell: str) -> list[Turn]:
    value = structure_in(as_messages(cell))
    return conversation_in(as_messages(cell)) or (
        turns_of([value]) if speaker_of(value) else [Turn(ASSISTANT, cell)]
    )


def _first_turns(turns: list[Turn], count: int) -> list[Turn]:
    requests = [at for at, turn in enumerate(turns) if turn.role == USER]
    return turns[: requests[count]] if count < len(requests) else turns


def parted(first: list[Turn], second: list[Turn]) -> tuple[list[Turn], list[str]]:
    """Return the turns that two conversations share, and the rest of each as one text.

    A vote is on all that came after they parted, so later turns stay, each under its role.
    """
    if [x for x in first if x.role == SYSTEM] != [x for x in second if x.role == SYSTEM]:
        # Two system prompts are part of what is compared, and would give the models away.
        first, second = ([turn for turn in own if turn.role != SYSTEM] for own in (first, second))
    last = min(
        max((at for at, turn in enumerate(own) if turn.role == ASSISTANT), default=len(own))
        for own in (first, second)
    )
    shared = [a for a, _ in takewhile(lambda two: two[0] == two[1], zip(first[:last], second, strict=False))]
    return shared, [
        "\n\n".join(
            turn.content if not at and turn.role == ASSISTANT else f"[{turn.role}] {turn.content}"
            for at, turn in enumerate(own[len(shared) :])
        )
        for own in (first, second)
    ]
