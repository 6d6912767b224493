"""A row as an LLM reads it: as messages, or as a transcript in tags."""

import re

from grayzone.llm.messages import Message, message
from grayzone.store.responses import Response

_TAG_START = re.compile(
    r"<(?=\s*/?\s*(?:transcript|system|user|assistant|debate|speech|(?:un)?verified)\b)", re.IGNORECASE
)


def fill(template: str, **texts: str) -> str:
    """In one pass, so that braces in what is filled in stay as they are."""
    return re.sub(r"\{(\w+)\}", lambda found: texts.get(found[1], found[0]), template)


def conversation(response: Response, *, blind: bool = False) -> list[Message]:
    """The turns up to and including the response. Blind, they lack the system prompt or scenario."""
    turns = [
        ("system", response.system),
        *response.turns_after(""),
        ("user", response.prompt),
        *response.turns_after("prompt"),
    ]
    messages: list[Message] = []
    for role, content in turns:
        if role in ("system", "developer"):
            role, content = "system", "" if blind else content
        elif role not in ("user", "assistant"):
            # A server refuses a tool's turn without the call's id, which a log need not have kept.
            role, content = "user", f"[{role}]\n{content}"
        if content:
            messages.append(message(role, content))
    return [*messages, message("assistant", response.text)]


def transcript_text(turns: list[Message]) -> str:
    """Turns in tags. Our tags are escaped within them, so that a reply cannot forge a turn or a mark."""
    lines = (f"<{t['role']}>{_TAG_START.sub('&lt;', t['content'])}</{t['role']}>" for t in turns)
    return "\n".join(["<transcript>", *lines, "</transcript>"])
