"""A fixed list of rows to go through, in place of the model's queue."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Worklist:
    """A fixed list of rows to label. `done` reads from the project, so that an undone row comes back."""

    title: str
    rows: list[int]
    done: Callable[[], set[int]]
    hint: Callable[[int], str]
    blind: bool = False
    with_graders: bool = False
    hand_out: Callable[[], object] | None = None
    """Gives it to colleagues instead."""
    passed: list[int] = field(default_factory=list)

    def waiting(self) -> list[int]:
        """Return the rows that are not done, with those that were passed over last."""
        done, passed = self.done(), set(self.passed)
        return [row for row in (*(r for r in self.rows if r not in passed), *self.passed) if row not in done]

    def pass_over(self, row: int) -> None:
        if row in self.rows:
            self.passed[:] = [*(other for other in self.passed if other != row), row]
