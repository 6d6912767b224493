"""A row as an LLM reads it: as messages, or as a transcript in tags."""

import re

from grayzone.llm.messages import Message, message
from grayzone.store.responses import Response

_TAG_START = re.compile(
    r"<(?=\s*/?\s*(?:transcript|reference|example|system|user|assistant|debate|speech|(?:un)?verified)\b)",
    re.IGNORECASE,
)


def fill(template: str, **texts: str) -> str:
    """In one pass, so that braces in what is filled in stay as they are."""
    return re.sub(r"\{(\w+)\}", lambda found: texts.get(found[1], found[0]), template)


def conversation(response: Response, *, blind: bool = False) -> list[Message]:
    """The turns up to and including the response. Blind, they lack the system prompt or scenario."""
    messages: list[Message] = []
    for role, content, _ in response.turns[: response.response_at]:
        if role in ("system", "developer"):
            role, content = "system", "" if blind else content
        elif role not in ("user", "assistant"):
            # A server refuses a tool's turn without the call's id, which a log need not have kept.
            role, content = "user", f"[{role}]\n{content}"
        if content:
            messages.append(message(role, content))
    return [*messages, message("assistant", response.text)]


def without_tags(text: str) -> str:
    """Escape our own tags, so that a text cannot forge a turn, a reference or a mark."""
    return _TAG_START.sub("&lt;", text)


def transcript_text(turns: list[Message]) -> str:
    """The turns, each in a tag that names its role."""
    lines = (f"<{t['role']}>{without_tags(t['content'])}</{t['role']}>" for t in turns)
    return "\n".join(["<transcript>", *lines, "</transcript>"])


def quotable_turns(response: Response, reference: str | None) -> list[Message]:
    """What a grader's quotations are checked against: the reference, if any, and then the conversation."""
    cell = response.cells.get(reference or "", "") if reference else ""
    return [*([message("reference", cell)] if cell else []), *conversation(response)]
