"""A list of rows to go through, in place of the model's queue."""

from collections.abc import Callable
from dataclasses import dataclass, field

from grayzone.gui.session import Session


@dataclass(frozen=True)
class Worklist:
    """A list of rows to label. `done` reads from the project, so that an undone row comes back."""

    title: str
    rows: list[int]
    done: Callable[[], set[int]]
    hint: Callable[[int], str]
    blind: bool = False
    with_graders: bool = False
    offers: Callable[[], dict[str, Callable[[], object]]] = dict
    """Gives the captions and commands of its buttons."""
    progress: Callable[[], str] | None = None
    """Says how far it is, in place of a count of the rows that are done."""
    ran_out: Callable[[], object] | None = None
    """Adds rows and goes to one, or ends the worklist. Without it, the last row ends it."""
    passed: list[int] = field(default_factory=list)

    @classmethod
    def to_read(
        cls, session: Session, title: str, rows: list[int], hint: str, *, blind: bool = False
    ) -> "Worklist":
        """Make a worklist whose rows are done once they are read."""
        return cls(title, rows, lambda: session.answers.read_among(rows), lambda _: hint, blind)

    def waiting(self) -> list[int]:
        """Return the rows that are not done, with those that were passed over last."""
        done, passed = self.done(), set(self.passed)
        return [row for row in (*(r for r in self.rows if r not in passed), *self.passed) if row not in done]

    def pass_over(self, row: int) -> None:
        if row in self.rows:
            self.passed[:] = [*(other for other in self.passed if other != row), row]
