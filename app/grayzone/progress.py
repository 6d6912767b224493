"""How long work tells its caller where it stands."""

from collections.abc import Callable
from typing import TypeAlias

# Called with the stage in words, the units done and the units in all (0 where that is not known).
Progress: TypeAlias = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    """Ignore the progress, for callers that do not watch."""
