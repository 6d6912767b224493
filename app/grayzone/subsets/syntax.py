"""Reading a query into terms, and spelling names and values so that they read back."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple

from grayzone.errors import GrayzoneError
from grayzone.subsets.spellings import plain_spelling

_QUOTED = r'"(?:\\.|[^"\\])*+"|“[^”]*+”'
_NAME = re.compile(rf'({_QUOTED}|[^\s:："“]+)[:：](?=\S)', re.DOTALL)
_PHRASE = re.compile(_QUOTED, re.DOTALL)
# With more after its second slash, as in /usr/bin, it is a path.
_PATTERN = re.compile(r"/((?:\\.|\[(?:\\.|[^\]\\])*+\]|[^/\\])++)/i?(?=[\s,]|$)", re.DOTALL)
_WORD, _LISTED_WORD = re.compile(r"\S+"), re.compile(r"[^\s,]+")
_NEEDS_NO_QUOTES = re.compile(r"\w(?:[\w+/-]|\.(?!\.))*")


class Value(NamedTuple):
    """What a term asks for. Only a bare value can be a wildcard or a bound."""

    text: str
    kind: Literal["bare", "quoted", "pattern"] = "bare"


class Field(NamedTuple):
    """What the name before a colon stands for. Text is searched within; all else is matched whole."""

    key: str
    is_text: bool = False


ANYWHERE = Field("anywhere", is_text=True)


class Term(NamedTuple):
    """One condition of a query.

    `typed` is as it stands in the query. `unknown` is a name before a colon that names nothing.
    """

    typed: str
    field: Field
    values: tuple[Value, ...]
    negated: bool = False
    unknown: str = ""


def parse(query: str, field_named: Callable[[Value], Field | None]) -> list[Term]:
    terms, at = [], 0
    while word := _WORD.search(query, at):
        terms.append(_term(query, word, field_named))
        at = word.start() + len(terms[-1].typed)
    return terms


def name_in(term: Term) -> str:
    """Return what was typed before the colon of a term that names a field."""
    name = _NAME.match(term.typed, term.negated)
    assert name is not None
    return name[1]


def renamed(term: Term, name: str, values: Mapping[str, str]) -> str:
    """Return a term's text under this name, as it is typed, with new words for some of its whole values."""
    new = {folded(old): word for old, word in values.items() if old != word}

    def typed(value: Value) -> str:
        if value.kind == "pattern":
            return f"/{value.text}/"
        if folded(value.text) in new:
            return spelled(new[folded(value.text)])
        return value.text if value.kind == "bare" else quoted(value.text)

    return f"{'-' * term.negated}{name}:{','.join(map(typed, term.values))}"


def quoted(text: str) -> str:
    """Put text in quotes, on one line, since white space does not count in a name or a whole value."""
    return '"' + re.sub(r'["\\]', r"\\\g<0>", " ".join(text.split())) + '"'


def spelled(text: str) -> str:
    """Return a name or a whole value, in quotes if it needs them."""
    return text if _NEEDS_NO_QUOTES.fullmatch(text) else quoted(text)


def folded(text: str) -> str:
    """Return what is compared of a name or a whole value: not its case, spacing or spelling."""
    return " ".join(plain_spelling(plain_spelling(text).casefold()).split())


def _term(query: str, word: re.Match[str], field_named: Callable[[Value], Field | None]) -> Term:
    # An option such as --force is text.
    negated = word[0].startswith("-") and word[0][1:2] not in ("", "-")
    start = word.start() + negated
    name = None if _PATTERN.match(query, start) else _NAME.match(query, start)
    field = field_named(_unquoted(name[1])) if name else ANYWHERE
    if name and field is None:
        end = _value(query, name.end(), _WORD)[1] if _PHRASE.match(query, name.end()) else name.end()
        end += len(re.split(r"\s", query[end:], maxsplit=1)[0])
        # A full-width colon is common in prose, which has no space after it.
        is_text = query.startswith("//", name.end()) or name[0].endswith("：")
        unknown = "" if is_text else _unquoted(name[1]).text
        return Term(query[word.start() : end], ANYWHERE, (Value(query[start:end]),), negated, unknown)
    assert field is not None
    values, ends = zip(*_values(query, name.end() if name else start, field), strict=True)
    if rest := _WORD.match(query, ends[-1]):
        if rest[0] != ",":
            raise GrayzoneError(f"Put a space after {query[word.start() : ends[-1]]}, before {rest[0]}")
        ends = (rest.end(),)
    return Term(query[word.start() : ends[-1]], field, values, negated)


def _values(query: str, at: int, field: Field) -> Iterator[tuple[Value, int]]:
    """Yield each value with its end. In bare text, a comma is a comma."""
    bare = _WORD if field.is_text else _LISTED_WORD
    while True:
        value, at = _value(query, at, bare)
        yield value, at
        if not (query.startswith(",", at) and _WORD.match(query, at + 1)):
            return
        at += 1


def _value(query: str, at: int, bare: re.Pattern[str]) -> tuple[Value, int]:
    if phrase := _PHRASE.match(query, at):
        return _unquoted(phrase[0]), phrase.end()
    if query[at] in '"“':
        raise GrayzoneError(f"A quotation mark is not closed: {query[at : at + 40]}")
    if pattern := _PATTERN.match(query, at):
        return Value(pattern[1], "pattern"), pattern.end()
    if word := bare.match(query, at):
        return Value(word[0]), word.end()
    raise GrayzoneError(
        f'A value is missing before the comma in {query[: at + 1]} An empty one is written "".'
    )


def _unquoted(text: str) -> Value:
    if text[0] == '"':
        return Value(re.sub(r'\\(["\\])', r"\1", text[1:-1]), "quoted")
    return Value(text[1:-1], "quoted") if text[0] == "“" else Value(text)
