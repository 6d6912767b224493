"""One row of a project, with its transcript."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from grayzone.display import View, displayed, table_of
from grayzone.store.turns import RIVAL, USER, Turn, in_order, is_split_by_turn, parts_of
from grayzone.strings import counted


@displayed
@dataclass(frozen=True)
class Response:
    """One row of a project. `cells` holds every column of its input file and every joined one, as text.

    `system` is the system prompt or scenario, and `history` all other turns.
    """

    row: int
    text: str
    prompt: str
    id: str
    file: str
    cells: dict[str, str]
    system: str = ""
    history: tuple[Turn, ...] = ()

    @property
    def turns(self) -> list[Turn]:
        """The whole transcript in order, the system prompt and the response included."""
        return self._in_order[0]

    @property
    def response_at(self) -> int:
        """The response's place in `turns`."""
        return self._in_order[1]

    @property
    def rival(self) -> str | None:
        """A pair's response B, which is the last of `turns`. `text` is its response A."""
        return next((turn.content for turn in self.history if turn.after == RIVAL), None)

    @property
    def first_request(self) -> str:
        return next((turn.content for turn in self.turns if turn.role == USER), "")

    @property
    def is_whole_run(self) -> bool:
        """Whether the row has several turns, and is neither a pair nor one turn of a split conversation."""
        return bool(self.history) and self.rival is None and not is_split_by_turn(self.cells)

    @property
    def tools_called(self) -> str:
        """The tools that were called, the latest first, since most runs begin with the same look-ups."""
        parts = [part for turn in self.turns for part in parts_of(turn)]
        calls = Counter(part.name for part in reversed(parts) if part.name)
        return ", ".join(f"{name} ×{count}" if count > 1 else name for name, count in calls.items())

    @cached_property
    def _in_order(self) -> tuple[list[Turn], int]:
        return in_order(self.system, self.history, self.prompt, self.text)

    def _brief(self) -> str:
        said = (
            repr(self.text[:200]) if self.rival is None else f"A {self.text[:150]!r}, B {self.rival[:150]!r}"
        )
        return f"row {self.row} of {self.file}, {counted(len(self.turns), 'turn')}: {said}"

    def _view(self) -> View:
        sides = {} if self.rival is None else {self.response_at: " A", len(self.turns) - 1: " B"}
        lines = [(turn.role + sides.get(at, ""), turn.content) for at, turn in enumerate(self.turns)]
        return View([table_of(["role", "content"], lines)])
