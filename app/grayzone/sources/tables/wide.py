"""Wide tables, which have a column of responses for each model."""

import re
from dataclasses import replace

from grayzone.errors import GrayzoneError
from grayzone.sources.limits import check_table
from grayzone.sources.names import names_a_model
from grayzone.sources.numbers import as_numbers
from grayzone.sources.roles import find_column
from grayzone.sources.sides import TAGS, are_swapped, flag_columns, model_columns, name_words, tags_of
from grayzone.sources.table import Table, distinct_names
from grayzone.sources.tables.values import sample_rows
from grayzone.sources.winners import Winners, named_like_winners, read_winners
from grayzone.store.kinds import TIE, A, B

_WORDS = ("response", "completion", "output", "reply", "generation", "answer")
_MOST_COPIED = 300
_OUTCOMES = {A: ("won", "lost"), B: ("lost", "won"), TIE: (TIE, TIE), "": ("", "")}
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for word in _WORDS
    for pattern in (rf"{word}(?:s\.|s?[\s_:(-]+|(?=\d))(.+?)\)?", rf"(.+?)[\s_.-]+{word}s?")
] + [re.compile(x, re.I) for x in (r"(?:prediction|candidate)[\s_-]?(\d+)", rf"(?:{'|'.join(_WORDS)})\.(.+)")]
# Words that mark a column as metadata or a reference answer, as in `response_id` and `gold_answer`.
_NOT_A_MODEL = {
    "id", "ids", "len", "length", "tokens", "time", "date", "count", "score", "label", "rating", "type",
    "format", "status", "code", "reason", "error", "language", "lang", "category", "file", "path", "text",
    "raw", "clean", "cleaned", "parsed", "prefix", "notes", "gold", "reference", "expected", "correct",
    "incorrect", "target", "true", "truth", "ideal", "is", "has", "model", "name",
}  # fmt: skip


def likely_response_columns(table: Table) -> list[str]:
    """Return the columns of text that are named alike, such as `response_gpt4` and `response_llama`."""
    for pattern in _PATTERNS:
        matches = (pattern.fullmatch(column.strip()) for column in table.columns)
        columns = [
            table.columns[at]
            for at, match in enumerate(matches)
            if match and _may_be_a_model(match[1]) and not _numeric([row[at] for row in table.rows[:200]])
        ]
        # `answer_log.query` and `answer_log.status` are fields of one object.
        steps = [re.split(r"\.(?=[^\W\d])", name) for name in columns]
        wholes = {own[0] for own in steps}
        # So are `answers.gpt4.claims` and `answers.gpt4.sources`, or `output.title` and `output.body`.
        is_one = len({tuple(own[:2]) for own in steps}) < len(steps) or any(map(pattern.fullmatch, wholes))
        are_fields = all(x.casefold() in _WORDS for x in wholes) and not any(map(names_a_model, columns))
        if len(columns) > 1 and not are_fields and (len(wholes) > 1 or not is_one):
            return columns
    return []


def _may_be_a_model(name: str) -> bool:
    # Only at the end, since `text-davinci-003` and `model_a` are models.
    words = re.split(r"[\s_.-]+", name.casefold())
    return words[-1] not in _NOT_A_MODEL and words[0] not in ("is", "has")


def _numeric(cells: list[str]) -> bool:
    return any(cells) and as_numbers(cells) is not None


def stack_responses(table: Table, columns: list[str]) -> Table:
    """Return a row for each row and each of `columns`, with `response`, `model` and all the other cells.

    A column that names the winner of two becomes each row's own `won`, `lost` or `tie`.
    """
    present = set(table.columns)
    columns = list(dict.fromkeys(name if name in present else find_column(table, name) for name in columns))
    if not columns:
        raise GrayzoneError(f"Choose at least one column of responses in {table.path}.")
    place_of = {column: at for at, column in enumerate(table.columns)}
    places = [place_of.pop(column) for column in columns]
    kept = list(place_of.values())
    if min(len(places), len(kept)) > _MOST_COPIED:
        raise GrayzoneError(
            f"{table.path} has {len(places):,} columns of responses, as {columns[0]!r}, and {len(kept):,} "
            "others to copy beside each. Point at its parts with --records and --response."
        )
    check_table(table.path, len(table.rows) * len(places), len(kept) + 2)
    models = _models(columns)
    named = _name_columns(table, columns)
    rows = [
        [cells[place], model if name is None else cells[name] or model, *(cells[at] for at in kept)]
        for cells in table.rows
        for place, model, name in zip(places, models, named, strict=True)
    ]
    remarks = [f"Made a row for each response in {', '.join(map(repr, columns))}."]
    winners, copied = _winners(table, columns) if len(columns) == 2 else ({}, ())
    for name, names in winners.items():
        at = 2 + kept.index(table.columns.index(name))
        for cells, outcome in zip(rows, (x for side in names for x in _OUTCOMES[side]), strict=True):
            cells[at] = outcome
    if winners:
        remarks.append(
            f"Gave each row its own won, lost or tie in {', '.join(map(repr, winners))}. For win rates, ask "
            "“pair: Which is better?” instead."
        )
    return replace(
        table,
        columns=distinct_names(["response", "model", *(table.columns[at] for at in kept)]),
        rows=rows,
        remarks=[*table.remarks, *remarks],
        is_split=len(columns) == 2,
        copied_winners=copied,
    )


def _winners(table: Table, sides: list[str]) -> tuple[dict[str, list[str]], tuple[str, ...]]:
    """Return the columns that surely name the winner, with each row's, and those that only may."""
    models, sample = model_columns(table.columns, sides), replace(table, rows=sample_rows(table))
    others = [name for name in table.columns if name not in (*sides, *models)]
    named, sure, doubtful = named_like_winners(others), {}, flag_columns(others)

    def read(part: Table, name: str) -> Winners:
        return read_winners(part.column(name), sides, [part.column(each) for each in models])

    # Beside columns that are named for models, a `truth` of A or B may answer a question of multiple choice.
    if tags_of(sides) not in TAGS and not are_swapped(sides):
        named = [name for name in named if {"winner", "preference", "preferred"} & set(name_words(name))]
    for name in [each for each in others if each not in doubtful]:
        first = read(sample, name)
        if name in named and first.are_clear and (whole := read(table, name)).are_clear:
            sure[name] = whole.names
        elif first.are_clear or (name in named and (first.doubt or 2 * first.count > len(sample.rows))):
            doubtful.append(name)
    return sure, tuple(doubtful)


def _name_columns(table: Table, columns: list[str]) -> list[int | None]:
    """Return the place of the column that names each LLM, as `model_1` does beside `response_1`."""
    words = [set(name_words(name)) for name in columns]
    shared, found, stacked = set.intersection(*words), [], set(columns)
    others = ((at, set(name_words(name))) for at, name in enumerate(table.columns) if name not in stacked)
    naming = [(at, parts) for at, parts in others if parts & {"model", "generator", "llm"}]
    for own in words:
        mark = own - shared
        fitting = (
            at
            for at, parts in naming
            if mark and mark <= parts
            if parts - mark - {"name", "id"} in ({"model"}, {"generator"}, {"llm"})
        )
        found.append(next(fitting, None))
    return found


def _models(columns: list[str]) -> list[str]:
    for pattern in _PATTERNS:
        models = [match[1] for column in columns if (match := pattern.fullmatch(column.strip()))]
        if len(set(models)) == len(columns):
            return models
    return columns
