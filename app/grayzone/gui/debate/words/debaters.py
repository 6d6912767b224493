"""Who debates, chosen with the cost in sight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtWidgets import QSpinBox, QWidget

from grayzone.debate.words.argument import USUAL_ROUNDS, Motion
from grayzone.gui.llm.llm_dialog import LlmDialog
from grayzone.gui.llm.llm_form import LlmForm
from grayzone.gui.widgets.parts import STRETCH, named, row
from grayzone.llm.address import checked_url
from grayzone.llm.cost import Size, describe_work


@dataclass(frozen=True)
class Debaters:
    """`model` holds the arguments of `Writer.open`."""

    model: dict[str, Any]
    rounds: int

    @property
    def speakers(self) -> list[int]:
        return [0, 1] * self.rounds

    def __str__(self) -> str:
        return (
            f"{self.model['model']}, {'at ' + self.model['url'] if self.model['url'] else 'on this machine'}"
        )


class DebatersDialog(LlmDialog):
    def __init__(self, parent: QWidget, motions: Sequence[Motion], aside: str) -> None:
        """`aside` says what else the choice will be used for."""
        purpose = "One model argues both sides, so that neither has the better debater."
        super().__init__(parent, "Debaters", purpose, LlmForm("debating"))
        self._motions, self._aside = motions, aside
        self.rounds = named(QSpinBox(minimum=1, maximum=6, value=USUAL_ROUNDS), "Speeches each")
        self.rounds.valueChanged.connect(self._changed)
        self.form.addRow("Speeches each", row(self.rounds, STRETCH))

    def choose(self, start: Callable[[Debaters], object]) -> None:
        def agreed(key: str) -> None:
            url = None if self.form.local else checked_url(self.form.base_url)
            start(Debaters({"model": self.form.models[0], "url": url, "key": key}, self.rounds.value()))

        self.ask(agreed)

    def _describer(self) -> Callable[[], str]:
        local, url, speeches = self.form.local, self.form.base_url, 2 * self.rounds.value()
        size = Size.together(motion.size(speeches) for motion in self._motions)
        return lambda: f"{describe_work(None if local else checked_url(url), size)} {self._aside}"


class Consent:
    """Asks the user to approve the debaters: once for each opening, and again before they get its text."""

    def __init__(self) -> None:
        self._chosen: Debaters | None = None
        self._covers_responses = False

    def obtain(self, parent: QWidget, motion: Motion, start: Callable[[Debaters], object]) -> None:
        def agreed(chosen: Debaters) -> None:
            self._chosen, self._covers_responses = chosen, bool(motion.turns)
            start(chosen)

        if self._chosen and (self._covers_responses or not motion.turns):
            start(self._chosen)
        else:
            later = "Later debates go" if motion.turns else "Later questions go"
            DebatersDialog(parent, [motion], f"{later} the same way, until the project is closed.").choose(
                agreed
            )

    def withdraw(self) -> None:
        self._chosen = None
