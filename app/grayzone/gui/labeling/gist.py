"""A whole run in a line or two. Its last exchange is often only thanks and a goodbye."""

from collections import Counter

from grayzone.gui.widgets.text import excerpt
from grayzone.store.responses import Response
from grayzone.store.turns import is_split_by_turn, parts_of


def is_whole_run(response: Response) -> bool:
    """Say whether a row is a whole run.

    A row that is one turn of a conversation is known by that turn instead.
    """
    return bool(response.history) and not is_split_by_turn(response.cells)


def tools_called(response: Response) -> str:
    """Return the tools that were called, the latest first, since most runs begin with the same look-ups."""
    parts = [part for turn in response.turns for part in parts_of(turn)]
    calls = Counter(part.name for part in reversed(parts) if part.name)
    return ", ".join(f"{name} ×{count}" if count > 1 else name for name, count in calls.items())


def what_was_done(response: Response) -> str:
    """Return a run's tools and then its last reply, or any other row's response."""
    if not is_whole_run(response):
        return response.text
    tools = excerpt(tools_called(response), 110)
    return (f"Latest tools: {tools}\n" if tools else "") + f"Last reply: {response.text}"


def known_by(response: Response) -> str:
    """Return the text that stands for a row in a list: a run's first request, or else the response."""
    return (is_whole_run(response) and response.first_request) or response.text
