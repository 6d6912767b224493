"""Which rows are identical, and so share a point."""

from collections.abc import Hashable
from typing import NamedTuple

from grayzone.store.turns import Turn, in_order, parse_history

# The history cells of a single exchange.
NO_TURNS = ("", "[]")


class Transcript(NamedTuple):
    """A row's conversation as its cells have it, in a project or outside one."""

    response: str
    prompt: str = ""
    system: str = ""
    history: str = ""

    @property
    def has_turns(self) -> bool:
        """Whether it is more than a single exchange."""
        return self.history not in NO_TURNS

    @property
    def turns(self) -> list[Turn]:
        return in_order(self.system, parse_history(self.history), self.prompt, self.response)[0]

    @property
    def identity(self) -> Hashable:
        """Single exchanges are identical if their responses are, and longer ones only if all turns are."""
        return self if self.has_turns else self.response


TRANSCRIPT_PARTS = Transcript._fields
