"""A whole run in a line or two. Its last exchange is often only thanks and a goodbye."""

from grayzone.gui.widgets.text import excerpt, one_line
from grayzone.store.response import Response

NO_TEXT = "This vote came without text"


def is_bare_vote(response: Response) -> bool:
    return response.rival is not None and not any(turn.content for turn in response.turns)


def is_conversation(response: Response) -> bool:
    """Say whether a row has turns besides its prompt and its response, or a pair's two."""
    return len(response.history) > (response.rival is not None)


def what_was_done(response: Response) -> str:
    """Return a run's tools and then its last reply, a pair's two responses, or else the response."""
    if is_bare_vote(response):
        return NO_TEXT
    if response.rival is not None:
        return f"A: {one_line(response.text, 130)}\n\nB: {one_line(response.rival, 130)}"
    if not response.is_whole_run:
        return response.text
    tools = excerpt(response.tools_called, 110)
    return (f"Latest tools: {tools}\n" if tools else "") + f"Last reply: {response.text}"


def known_by(response: Response) -> str:
    """Return the text that stands for a row in a list: a run's or a pair's request, or else the response."""
    if response.rival is not None:
        return response.first_request or what_was_done(response)
    return (response.is_whole_run and response.first_request) or response.text
