"""A fixed list of rows to go through, in place of the model's queue."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Worklist:
    """`done` gives the rows that need no more work, as the project has it, so that undo is followed."""

    title: str
    rows: list[int]
    done: Callable[[], set[int]]
    hint: Callable[[int], str]
    blind: bool = False
    passed: list[int] = field(default_factory=list)

    def waiting(self) -> list[int]:
        """In order, but with the rows that were passed over last."""
        done, passed = self.done(), set(self.passed)
        return [row for row in (*(r for r in self.rows if r not in passed), *self.passed) if row not in done]

    def pass_over(self, row: int) -> None:
        if row in self.rows:
            self.passed[:] = [*(other for other in self.passed if other != row), row]
