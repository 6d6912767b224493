"""One row of a project, with its transcript."""

from dataclasses import dataclass
from functools import cached_property

from grayzone.display import View, displayed, table_of
from grayzone.store.turns import RIVAL, USER, Turn, in_order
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

    @cached_property
    def _in_order(self) -> tuple[list[Turn], int]:
        return in_order(self.system, self.history, self.prompt, self.text)

    def _brief(self) -> str:
        return f"row {self.row} of {self.file}, {counted(len(self.turns), 'turn')}: {self.text[:200]!r}"

    def _view(self) -> View:
        return View([table_of(["role", "content"], [(turn.role, turn.content) for turn in self.turns])])
