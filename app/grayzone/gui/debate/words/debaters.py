"""Who debates, chosen with the cost in sight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from grayzone.debate.words.argument import USUAL_ROUNDS, Motion
from grayzone.debate.words.holding import describe_debates
from grayzone.errors import GrayzoneError
from grayzone.gui import preferences
from grayzone.gui.llm.llm_dialog import LlmDialog
from grayzone.gui.llm.llm_form import LlmForm
from grayzone.gui.llm.price_fields import PriceFields
from grayzone.gui.widgets.parts import STRETCH, named, panel, row
from grayzone.gui.widgets.text import plain_label
from grayzone.llm.address import checked_url
from grayzone.llm.settings import Llm


@dataclass(frozen=True)
class Debaters:
    """One LLM or two, with the key that was typed for each."""

    keys: dict[Llm, str]
    rounds: int

    @property
    def speakers(self) -> list[int]:
        return [0, 1] * self.rounds

    @property
    def writers(self) -> list[dict[str, Any]]:
        """The arguments of `Writer.open` for each."""
        return [{**llm._asdict(), "key": key} for llm, key in self.keys.items()]

    def __str__(self) -> str:
        return " and ".join(map(str, self.keys))


class DebatersDialog(LlmDialog):
    def __init__(self, parent: QWidget, motions: Sequence[Motion], aside: str) -> None:
        """Offer the debaters. `aside` says what else they are for, and with no `motions` nothing starts."""
        fairness = "a coin gives each its side" if motions else "they swap sides on every row"
        purpose = f"One LLM argues both sides. With two, {fairness}, so that neither goes with an answer."
        super().__init__(parent, "Debaters", purpose, LlmForm("debating"))
        self._motions, self._aside = motions, aside
        self.form.addRow("Price", PriceFields(self.form))
        self.rounds = named(QSpinBox(minimum=1, maximum=6, value=USUAL_ROUNDS), "Speeches each")
        self.rounds.valueChanged.connect(self._changed)
        self.two = QCheckBox("Another LLM argues the other side")
        self.second = LlmForm("opposing", apart=True)
        self.second.addRow("Price", PriceFields(self.second))
        self.second.setContentsMargins(0, 0, 0, 0)
        self.second.setSpacing(self.form.spacing())
        self.second.changed.connect(self._changed)
        self._second_fields = panel(self.second)
        self.form.addRow(self.two)
        self.form.addRow(self._second_fields)
        if motions:
            self.form.addRow(row(plain_label("Speeches each"), self.rounds, STRETCH))
        else:
            self.start.setText("Choose")
        self.two.setChecked(preferences.get("two debaters", "") == "yes")
        self.two.toggled.connect(self._show_second)
        self._second_fields.setVisible(self.two.isChecked())

    def choose(self, start: Callable[[Debaters], object]) -> None:
        def agreed(key: str) -> None:
            preferences.put("two debaters", "yes" if self.two.isChecked() else "")
            llms = _llms(self._named())
            keys = [key, *([self.second.commit()] if self.two.isChecked() else [])]
            # A key that was typed once serves both, where they share a server.
            by_url = {llm.url: own for llm, own in zip(llms, keys, strict=True) if own}
            start(Debaters({llm: by_url.get(llm.url, "") for llm in llms}, self.rounds.value()))

        self.ask(agreed)

    def _show_second(self, shown: bool) -> None:
        self._second_fields.setVisible(shown)
        self.form.activate()
        self.adjustSize()
        self._changed()

    def _named(self) -> list[tuple[list[str], str | None]]:
        forms = [self.form, self.second] if self.two.isChecked() else [self.form]
        return [(form.models, form.base_url) for form in forms]

    def _describer(self) -> Callable[[], str]:
        chosen, rounds = self._named(), self.rounds.value()

        def describe() -> str:
            work = describe_debates(self._motions, _llms(chosen), rounds)
            return f"{work} {self._aside}" if self._motions else self._aside

        return describe


def _llms(chosen: list[tuple[list[str], str | None]]) -> list[Llm]:
    if not all(models for models, _ in chosen):
        raise GrayzoneError("Name the second model too.")
    return [Llm(models[0], None if url is None else checked_url(url)) for models, url in chosen]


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
