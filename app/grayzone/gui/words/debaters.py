"""Who debates, chosen with the cost in sight."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtWidgets import QSpinBox, QWidget

from grayzone.errors import GrayzoneError
from grayzone.grading.argument import USUAL_ROUNDS, Motion
from grayzone.grading.plan import describe_work
from grayzone.gui import dialogs
from grayzone.gui.runs.model_form import ModelForm
from grayzone.gui.widgets import Notice, named
from grayzone.llm.address import checked_url


@dataclass(frozen=True)
class Debaters:
    """`model` holds the arguments of `Writer.open`."""

    model: dict[str, Any]
    rounds: int

    @property
    def speakers(self) -> list[int]:
        return [0, 1] * self.rounds


def choose_debaters(parent: QWidget, motions: Sequence[Motion], aside: str = "") -> Debaters | None:
    """`aside` says what else the choice will be used for."""
    form, rounds, cost = (
        ModelForm(),
        named(QSpinBox(minimum=1, maximum=6, value=USUAL_ROUNDS), "Rounds"),
        Notice(),
    )
    form.addRow("Speeches each", rounds)
    cost.setMinimumSize(560, 4 * parent.fontMetrics().height())

    def show_cost() -> None:
        count = 2 * rounds.value()
        try:
            url = None if form.local else checked_url(form.base_url)
            tokens = sum(motion.input_tokens(count) for motion in motions)
            cost.say(f"{describe_work(url, count * len(motions), tokens)} {aside}")
        except GrayzoneError as error:
            cost.say(str(error))

    form.changed.connect(show_cost)
    rounds.valueChanged.connect(show_cost)
    show_cost()
    if not dialogs.ask_form(parent, "Debaters", "Start", form, cost):
        return None
    if len(form.models) != 1:
        raise GrayzoneError("Name one model. It argues both sides, so that neither has the better debater.")
    url = None if form.local else checked_url(form.base_url)
    return Debaters({"model": form.models[0], "url": url, "key": form.commit()}, rounds.value())
