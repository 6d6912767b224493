"""Checking a debater's quotations against the transcript. As pixels cannot be faked, nor can evidence."""

import re
from collections.abc import Sequence
from enum import StrEnum
from html import escape
from typing import NamedTuple

# Models often write quotation marks where they were asked for tags.
_QUOTATION = re.compile(r'<quote>(.*?)</quote>|"([^"\n]+)"|“([^”\n]+)”', re.DOTALL | re.IGNORECASE)


class Mark(StrEnum):
    NONE = ""
    VERIFIED = "verified"
    UNVERIFIED = "unverified"


class Span(NamedTuple):
    """The mark travels beside the text and never in it, so that no text can forge one."""

    text: str
    mark: Mark = Mark.NONE


def quote_pattern(quotation: str) -> re.Pattern[str]:
    """The same words, whatever the spacing and the apostrophes. "honest" is not found in "dishonest"."""
    words = re.sub("['’]", "['’]", r"\s+".join(map(re.escape, quotation.split())))
    start, end = (edge.isascii() and edge.isalnum() for edge in (quotation.strip()[0], quotation.strip()[-1]))
    return re.compile(r"(?<!\w)" * start + words + r"(?!['’]?\w)" * end)


def check_quotes(speech: str, sources: Sequence[str]) -> list[Span]:
    """A quotation is verified if one of the sources holds it whole. Without sources, none is marked."""
    spans, position = [], 0
    for found in _QUOTATION.finditer(speech) if sources else ():
        if quotation := "".join(filter(None, found.groups())).strip():
            # A closing comma or full stop is often put inside the marks.
            quotation = quotation.strip('"“”').rstrip(".,").strip() or quotation
            is_there = any(map(quote_pattern(quotation).search, sources))
            spans += [
                Span(speech[position : found.start()]),
                Span(quotation, Mark.VERIFIED if is_there else Mark.UNVERIFIED),
            ]
            position = found.end()
    return [span for span in [*spans, Span(speech[position:])] if span.text]


def tagged(spans: Sequence[Span]) -> str:
    """For a model to read. Every angle bracket in the text is escaped, so the only tags are ours."""
    texts = ((escape(span.text, quote=False), span.mark) for span in spans)
    return "".join(f"<{mark}>{text}</{mark}>" if mark else text for text, mark in texts)
