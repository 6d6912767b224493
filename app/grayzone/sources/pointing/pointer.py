"""Where a file keeps its records, and what is said in them."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from grayzone.errors import GrayzoneError


class Paths(TypedDict, total=False):
    """The paths that a call takes beside its `prompt` and `response`."""

    records: str | None
    conversation: str | None
    group: str | None
    speaker: str | None
    text: str | None


@dataclass(frozen=True)
class Pointer:
    """JSONPath paths into a file, whose leading `$.` may be left out.

    `records` starts at each document, or at the list of them all if it begins as `[*]` or `[?…]` does. The
    others start at a record, or else at the nearest object around it that has them. A record holds a
    `conversation`, or a `prompt` and a `response`. In a log of events it is one message, with a `speaker`
    and a `text`, and those with the same `group` are one conversation.
    """

    records: str | None = None
    conversation: str | None = None
    prompt: str | None = None
    response: str | None = None
    group: str | None = None
    speaker: str | None = None
    text: str | None = None

    @property
    def paths(self) -> dict[str, str]:
        """The paths that are given, by the name of their argument and option."""
        return {name: path for name, path in vars(self).items() if path}

    @property
    def is_of_events(self) -> bool:
        return bool(self.group or self.speaker or self.text)

    @property
    def finds_responses(self) -> bool:
        """Whether the paths lead to the responses. Otherwise the records' columns are left to tell."""
        return bool(self.conversation or self.response or self.is_of_events)

    @property
    def is_beyond_columns(self) -> bool:
        """Whether it has more than a `prompt` and a `response`, which may as well name columns."""
        return bool(self.records or self.conversation or self.is_of_events)

    def refuse_for_project(self, project: Path) -> None:
        if self.paths:
            raise GrayzoneError(
                f"{project} is a project, and is read already. Leave out --{min(self.paths)}."
            )
