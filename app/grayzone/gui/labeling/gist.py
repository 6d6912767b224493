"""A whole run in a line or two. Its last exchange is often only thanks and a goodbye."""

from collections import Counter

from grayzone.gui.widgets.text import excerpt, one_line
from grayzone.store.response import Response
from grayzone.store.turns import is_split_by_turn, parts_of

NO_TEXT = "This vote came without text"


def is_bare_vote(response: Response) -> bool:
    return response.rival is not None and not any(turn.content for turn in response.turns)


def is_conversation(response: Response) -> bool:
    """Say whether a row has turns besides its prompt and its response, or a pair's two."""
    return len(response.history) > (response.rival is not None)


def is_whole_run(response: Response) -> bool:
    """Say whether a row is a whole run.

    A row that is one turn of a conversation is known by that turn instead.
    """
    return bool(response.history) and response.rival is None and not is_split_by_turn(response.cells)


def tools_called(response: Response) -> str:
    """Return the tools that were called, the latest first, since most runs begin with the same look-ups."""
    parts = [part for turn in response.turns for part in parts_of(turn)]
    calls = Counter(part.name for part in reversed(parts) if part.name)
    return ", ".join(f"{name} ×{count}" if count > 1 else name for name, count in calls.items())


def what_was_done(response: Response) -> str:
    """Return a run's tools and then its last reply, a pair's two responses, or else the response."""
    if is_bare_vote(response):
        return NO_TEXT
    if response.rival is not None:
        return f"A: {one_line(response.text, 130)}\n\nB: {one_line(response.rival, 130)}"
    if not is_whole_run(response):
        return response.text
    tools = excerpt(tools_called(response), 110)
    return (f"Latest tools: {tools}\n" if tools else "") + f"Last reply: {response.text}"


def known_by(response: Response) -> str:
    """Return the text that stands for a row in a list: a run's or a pair's request, or else the response."""
    if response.rival is not None:
        return response.first_request or what_was_done(response)
    return (is_whole_run(response) and response.first_request) or response.text
