"""Which LLMs a run asks, and where. Light enough for `grayzone --help`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from grayzone.errors import GrayzoneError
from grayzone.llm.address import checked_url

USUAL_CONCURRENCY = 96

# Called before a run with what it will ask, in words, and whether any text goes to a server. To stop the
# run, it raises.
Confirm: TypeAlias = Callable[[str, bool], None]


def no_confirm(description: str, sends_text: bool) -> None:
    """Let any run go ahead, since a script's call is itself the request to send."""


class Llm(NamedTuple):
    """A model and its server. With no `url`, it runs on this machine."""

    model: str
    url: str | None

    @classmethod
    def parse(cls, text: str, usual_url: str | None) -> "Llm":
        """Read NAME, NAME@URL or NAME@local. Any other @ is part of the name, as some services have it."""
        placed = re.fullmatch(r"(.*?)@(local|\w+://.*|localhost.*|[\w.-]+:\d+(?:/.*)?)", text.strip())
        if not (model := (placed[1] if placed else text).strip()):
            raise GrayzoneError("A debater needs a model's name, as in NAME, NAME@URL or NAME@local.")
        if not placed:
            return cls(model, usual_url)
        return cls(model, None if placed[2] == "local" else checked_url(placed[2]))

    @property
    def address(self) -> str:
        """The model and its server, in the form that `parse` reads."""
        return f"{self.model}@{self.url or 'local'}"

    def __str__(self) -> str:
        return f"{self.model} {f'at {self.url}' if self.url else 'on this machine'}"


@dataclass(frozen=True)
class LlmSettings:
    """A run's LLMs and their server. It fits in JSON, and holds no key. `limit` keeps the first rows only."""

    models: str | Sequence[str]
    base_url: str | None = None
    local: bool = False
    concurrency: int = USUAL_CONCURRENCY
    limit: int | None = None

    def checked_models(self) -> list[str]:
        """Return the distinct names. Settings that no run could follow are refused."""
        names = [self.models] if isinstance(self.models, str) else list(dict.fromkeys(self.models))
        if not names or not all(map(str.strip, names)):
            raise GrayzoneError("A run needs a model's name.")
        if self.local and self.base_url:
            raise GrayzoneError("A model runs either on this machine or on a server, not on both.")
        if self.concurrency < 1 or (self.limit is not None and self.limit < 1):
            raise GrayzoneError("The concurrency and the limit must be whole numbers from 1 up.")
        return names
