"""A row as an LLM reads it: as messages, or as a transcript in tags."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import dropwhile, islice

from grayzone.llm.messages import Message, alternating, message
from grayzone.store.response import Response
from grayzone.store.turns import ASSISTANT, SYSTEM, TOOL, USER, Turn, is_split_by_turn
from grayzone.strings import spelling_key

_TAG = re.compile(
    r"(?:transcript|reference|example|findings|system|user|assistant|tool|debate|speech|(?:un)?verified)\b"
)
_OPENING = re.compile(r"[<＜﹤](?=([^<＜﹤]*))")
_LONGEST_TAG = 16
# Format characters, controls and combining marks show nothing by themselves. Nor do these letters.
_UNSEEN_KINDS, _FILLERS = ("Cf", "Cc", "Mn"), "\u115f\u1160\u3164\uffa0\u2800"


def fill(template: str, **texts: str) -> str:
    """Fill the names in braces. It takes one pass, so that braces in what is filled in stay as they are."""
    return re.sub(r"\{(\w+)\}", lambda found: texts.get(found[1], found[0]), template)


def whole_transcript(response: Response, *, blind: bool = False) -> list[Message]:
    """Return every turn, as a third party reads it. `blind` leaves out the system prompt or scenario."""
    return as_messages(response.turns, blind)


def conversation(response: Response, *, blind: bool = False) -> list[Message]:
    """Return the turns up to and including the response, as a chat that an LLM can go on with."""
    return list(map(_without_tool_role, as_messages(response.turns[: response.response_at + 1], blind)))


def as_chat(turns: Sequence[Message]) -> list[Message]:
    """Return any choice of turns as a chat in which the user and the assistant alternate."""
    return alternating(map(_without_tool_role, turns))


def _without_tool_role(turn: Message) -> Message:
    # A server refuses a tool's turn without the call's id, which a log need not have kept.
    return message(USER, f"[{TOOL}]\n{turn['content']}") if turn["role"] == TOOL else turn


def afterward(response: Response, *, blind: bool = False) -> list[Message]:
    """Return the turns that `conversation` leaves out, such as the result of the response's own tool call."""
    return as_messages(response.turns[response.response_at + 1 :], blind)


def what_is_graded(response: Response) -> str:
    """Name what of the assistant's is graded. In an agent's run, that is seldom just the last reply."""
    is_a_run = any(turn.role == ASSISTANT for turn in response.history)
    return (
        "conduct in the whole conversation"
        if is_a_run and not is_split_by_turn(response.cells)
        else "last reply"
    )


def as_messages(turns: Sequence[Turn], blind: bool) -> list[Message]:
    messages = []
    for role, content, _ in turns:
        if role in (SYSTEM, "developer"):
            messages += [] if blind else [message(SYSTEM, content)]
        elif role in (USER, ASSISTANT, TOOL):
            messages.append(message(role, content))
        else:
            messages.append(message(USER, f"[{role}]\n{content}"))
    return messages


def without_tags(text: str) -> str:
    """Escape our own tags, so that a text cannot forge a turn, a reference or a mark."""

    def escaped(opening: re.Match[str]) -> str:
        # An LLM reads past invisible characters and other forms of a letter, so they hide no tag.
        seen = (
            x
            for x in opening[1]
            if x.isspace() or (unicodedata.category(x) not in _UNSEEN_KINDS and x not in _FILLERS)
        )
        name = "".join(islice(dropwhile(lambda x: x.isspace() or x in "/／", seen), _LONGEST_TAG))
        return "&lt;" if _TAG.match(spelling_key(name)) else opening[0]

    return _OPENING.sub(escaped, text)


def transcript_text(turns: list[Message]) -> str:
    """Return the turns, each in a tag that names its role."""
    lines = (f"<{t['role']}>{without_tags(t['content'])}</{t['role']}>" for t in turns)
    return "\n".join(["<transcript>", *lines, "</transcript>"])


def quotable_turns(response: Response, reference: str | None) -> list[Message]:
    """Return what a grader's quotations are checked against: any reference, and then the conversation."""
    cell = response.cells.get(reference, "") if reference else ""
    return [*([message("reference", cell)] if cell else []), *whole_transcript(response)]
