"""Which LLMs a run asks, and where. Light enough for `grayzone --help`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from grayzone.errors import GrayzoneError

USUAL_CONCURRENCY = 96

# Called before a run with what it will ask, in words, and whether any text goes to a server. To stop the
# run, it raises.
Confirm: TypeAlias = Callable[[str, bool], None]


def no_confirm(description: str, sends_text: bool) -> None:
    """For a script, whose call is itself the request to send."""


@dataclass(frozen=True)
class LlmSettings:
    """It fits in JSON, and holds no key. With a `limit`, only that many of the first rows are asked about."""

    models: str | Sequence[str]
    base_url: str | None = None
    local: bool = False
    concurrency: int = USUAL_CONCURRENCY
    limit: int | None = None

    def checked_models(self) -> list[str]:
        """The distinct names. Settings that no run could follow are refused."""
        names = [self.models] if isinstance(self.models, str) else list(dict.fromkeys(self.models))
        if not names or not all(map(str.strip, names)):
            raise GrayzoneError("A run needs a model's name.")
        if self.local and self.base_url:
            raise GrayzoneError("A model runs either on this machine or on a server, not on both.")
        if self.concurrency < 1 or (self.limit is not None and self.limit < 1):
            raise GrayzoneError("The concurrency and the limit must be whole numbers from 1 up.")
        return names
