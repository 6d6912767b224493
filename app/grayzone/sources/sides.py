"""Finding the columns that come in twos: a pair's responses and the models that gave them."""

import re
from collections.abc import Collection, Iterator, Sequence

from grayzone.sources.roles import plain_name
from grayzone.sources.table import Table
from grayzone.sources.tables.values import holds_flags

CHOSEN, REJECTED = "chosen", "rejected"
# What tells two like-named columns apart, A's first.
TAGS = (("a", "b"), ("1", "2"), ("0", "1"), ("left", "right"), ("first", "second"), (CHOSEN, REJECTED))
_RESPONSE_WORDS = {
    "response", "completion", "output", "reply", "generation", "answer", "conversation", "messages", "text",
    "summary", "candidate", "content", "value", "assistant",
}  # fmt: skip
_MODEL_WORDS = {"model", "generator", "llm", "system", "player"}


def name_words(name: str) -> list[str]:
    """Return the words and numbers of a name, so that `Output (a)`, `outputA` and `output_a` are alike."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def tags_of(columns: Sequence[str]) -> tuple[str, str]:
    """Return the one word in which two columns' names differ, for each. Empty if they differ otherwise."""
    first, second = map(name_words, columns)
    differing = [(a, b) for a, b in zip(first, second, strict=False) if a != b]
    return differing[0] if len(first) == len(second) and len(differing) == 1 else ("", "")


def are_swapped(columns: Sequence[str]) -> bool:
    """Return whether the columns were named in the other order than the file's, as `b` before `a`."""
    return tags_of(columns)[::-1] in TAGS


def response_columns(table: Table) -> list[str]:
    """Return the two columns of responses, or none."""
    for columns, stem in _twos(table.columns):
        is_named = stem <= _RESPONSE_WORDS | _MODEL_WORDS and stem & _RESPONSE_WORDS
        is_flag = columns[0].casefold() == CHOSEN and holds_flags(table, table.columns.index(columns[0]))
        if (is_named or (not stem and tags_of(columns)[0] == CHOSEN)) and not is_flag:
            return columns
    return []


def model_columns(columns: Sequence[str], responses: Sequence[str] = ()) -> list[str]:
    """Return the two columns that name the models, in the order of `responses`, or none."""
    for found, stem in _twos([name for name in columns if name not in responses]):
        if stem & _MODEL_WORDS and stem <= _MODEL_WORDS | {"name", "id"}:
            return found[::-1] if responses and are_swapped(responses) else found
    return []


def flag_columns(columns: Sequence[str]) -> list[str]:
    """Return the columns that flag a win of A, a win of B and any tie, as `winner_model_a` does."""
    for found, stem in _twos(columns):
        if stem & {"winner", "wins", "won"}:
            return [*found, *(x for x in columns if plain_name(x) in ("winner_tie", "tie", "is_tie"))][:3]
    return []


def _twos(columns: Collection[str]) -> Iterator[tuple[list[str], set[str]]]:
    """Yield the columns that differ only by their tags, with the words that they share."""
    by_words = {tuple(name_words(name)): name for name in columns}
    for first, second in TAGS:
        for words, name in by_words.items():
            other = by_words.get(tuple(second if word == first else word for word in words))
            # Of three numbered columns, no two are the pair.
            thirds = (tuple(tag if word == first else word for word in words) for tag in ("c", "3", "0", "2"))
            if other and other != name and all(by_words.get(x) in (None, name, other) for x in thirds):
                yield [name, other], set(words) - {first}
