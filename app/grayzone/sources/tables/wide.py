"""Wide tables, which have a column of responses for each model."""

import re
from dataclasses import replace

from grayzone.errors import GrayzoneError
from grayzone.sources.limits import check_table
from grayzone.sources.numbers import as_numbers
from grayzone.sources.roles import find_column
from grayzone.sources.table import Table, distinct_names

_WORDS = ("response", "completion", "output", "reply", "generation", "answer")
# `output.text` is a field of one response, where `outputs.gpt4` is one of several.
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for word in _WORDS
    for pattern in (rf"{word}(?:s\.|s?[\s_:(-]+)(.+?)\)?", rf"(.+?)[\s_.-]+{word}s?")
]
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
            if match and _names_a_model(match[1]) and not _numeric([row[at] for row in table.rows[:200]])
        ]
        if len(columns) > 1:
            return columns
    return []


def _names_a_model(name: str) -> bool:
    # Only at the end, since `text-davinci-003` and `model_a` are models.
    words = re.split(r"[\s_.-]+", name.casefold())
    return words[-1] not in _NOT_A_MODEL and words[0] not in ("is", "has")


def _numeric(cells: list[str]) -> bool:
    return any(cells) and as_numbers(cells) is not None


def stack_responses(table: Table, columns: list[str]) -> Table:
    """A row for each row and each of `columns`, with `response`, `model` and all the other cells."""
    columns = list(dict.fromkeys(find_column(table, name) for name in columns))
    if not columns:
        raise GrayzoneError(f"Choose at least one column of responses in {table.path}.")
    places = [table.columns.index(column) for column in columns]
    kept = [at for at in range(len(table.columns)) if at not in places]
    check_table(table.path, len(table.rows) * len(places), len(kept) + 2)
    models = _models(columns)
    rows = [
        [cells[place], model, *(cells[at] for at in kept)]
        for cells in table.rows
        for place, model in zip(places, models, strict=True)
    ]
    return replace(
        table,
        columns=distinct_names(["response", "model", *(table.columns[at] for at in kept)]),
        rows=rows,
        remarks=[*table.remarks, f"Made a row for each response in {', '.join(map(repr, columns))}."],
    )


def _models(columns: list[str]) -> list[str]:
    for pattern in _PATTERNS:
        models = [match[1] for column in columns if (match := pattern.fullmatch(column.strip()))]
        if len(set(models)) == len(columns):
            return models
    return columns
