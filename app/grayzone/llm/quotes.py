"""Checking the quotations of a debater or a grader against the transcript, so that none can be made up."""

import re
from collections.abc import Sequence
from enum import StrEnum
from html import escape
from typing import NamedTuple

from grayzone.llm.messages import Message
from grayzone.strings import MARKS, UNSPACED

# Models often write quotation marks where they were asked for tags, and may be cut off within a tag.
_QUOTATION = re.compile(r'<quote>(.*?)(?:</quote>|(\Z))|"([^"]+)"|“([^”]+)”', re.DOTALL | re.IGNORECASE)
_LETTER = rf"(?:[^\W{UNSPACED}]|[{MARKS}])"
# Cut at a hyphen, an apostrophe, a sign or a decimal mark, a word or a number means something else.
_WORD_START = rf"(?<!{_LETTER})(?<!{_LETTER}[-‐‑'’])(?!(?<=[-−.,])\d)"
_WORD_END = rf"(?![-‐‑'’]?{_LETTER})(?!(?<=\d)[.,]\d)"
_PLACES = {
    "system": "system prompt",
    "user": "prompt",
    "assistant": "earlier reply",
    "tool": "tool result",
    "reference": "reference",
}


class Mark(StrEnum):
    NONE = ""
    VERIFIED = "verified"
    UNVERIFIED = "unverified"


class Span(NamedTuple):
    """A stretch of text and its mark, which is kept apart so that no text can forge one.

    `place` says where a verified quotation stands, so that the user's words cannot pass for the model's.
    """

    text: str
    mark: Mark = Mark.NONE
    place: str = ""


def quote_pattern(quotation: str) -> re.Pattern[str]:
    """Match the same whole words, whatever the spacing and apostrophes: "honest" is not in "dishonest"."""
    return re.compile("".join(_pattern_parts(quotation)))


def _pattern_parts(quotation: str) -> tuple[str, str, str]:
    """Return the patterns for what precedes a quotation, for its words, and for what follows it."""
    words = re.sub("['’]", "['’]", r"\s+".join(map(re.escape, quotation.split())))
    start = _WORD_START if re.match(_LETTER, quotation.strip()[0]) else ""
    end = _WORD_END if re.match(_LETTER, quotation.strip()[-1]) else ""
    return start, words, end


def _search(quotation: str, text: str, flags: int) -> str:
    """Return the text's own words for a quotation. The edges are slow to compile, so they are kept apart."""
    start, words, end = _pattern_parts(quotation)
    for found in re.finditer(f"(?=({words}))", text, flags):
        if re.compile(start).match(text, found.start(1)) and re.compile(end).match(text, found.end(1)):
            return found[1]
    return ""


def check_quotes(speech: str, turns: Sequence[Message]) -> list[Span]:
    """Split a speech into spans, and verify each quotation that one turn holds whole.

    The assistant's last turn is the response. A quotation that differs only in capitals gets the turn's own,
    so that nobody can add stress or turn "us" into "US".
    """
    spans, position = [], 0
    for found in _QUOTATION.finditer(speech) if turns else ():
        if quotation := "".join(filter(None, found.groups())).strip():
            # A closing comma or full stop is often put inside the marks.
            quotation = quotation.strip('"“”').rstrip(".,").strip() or quotation
            spans.append(Span(speech[position : found.start()]))
            spans.append(_checked(quotation, turns) if found[2] is None else Span(quotation, Mark.UNVERIFIED))
            position = found.end()
    return [span for span in [*spans, Span(speech[position:])] if span.text]


def without_open_quote(speech: str) -> str:
    """Cut an unfinished quotation off a speech that is still arriving, since it cannot be checked yet."""
    return re.sub(r"<quote>(?!.*</quote>).*|<[/a-z]*\Z", "", speech, flags=re.DOTALL | re.IGNORECASE)


def tagged(spans: Sequence[Span]) -> str:
    """Write spans in tags for an LLM. The text's angle brackets are escaped, so the only tags are ours."""
    parts = []
    for text, mark, place in spans:
        where, safe = f' in="{place}"' if place else "", escape(text, quote=False)
        parts.append(f"<{mark}{where}>{safe}</{mark}>" if mark else safe)
    return "".join(parts)


def _checked(quotation: str, turns: Sequence[Message]) -> Span:
    last = max((at for at, turn in enumerate(turns) if turn["role"] == "assistant"), default=len(turns) - 1)
    for flags in (0, re.IGNORECASE):
        for at in (last, *reversed(range(len(turns)))):
            if found := _search(quotation, turns[at]["content"], flags):
                role = turns[at]["role"]
                place = "user's answer" if at > last and role == "user" else _PLACES[role]
                words = " ".join(found.split()) if flags else quotation
                return Span(words, Mark.VERIFIED, "response" if at == last else place)
    return Span(quotation, Mark.UNVERIFIED)


def verified_in(speeches: Sequence[tuple[int, str, str]], turns: Sequence[Message]) -> list[tuple[int, Span]]:
    """Return each verified quotation once, with who first gave it."""
    found: dict[Span, int] = {}
    for speaker, text, _ in speeches:
        for span in check_quotes(text, turns):
            if span.mark is Mark.VERIFIED:
                found.setdefault(span, speaker)
    return [(speaker, span) for span, speaker in found.items()]
