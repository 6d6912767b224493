"""The rules of the next round."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QFrame

from grayzone.debate.pixels.judge import JUDGES
from grayzone.debate.pixels.rounds import JUDGE, PAIR, ROLES, TRIO, Settings
from grayzone.debate.pixels.rules import STRENGTHS
from grayzone.gui import preferences
from grayzone.gui.widgets.parts import column, named
from grayzone.gui.widgets.text import plain_label

_ROLE_TITLES = ("Judge", "Honest debater", "Liar", "Just watch", "Two debaters", "Two debaters and a judge")


class SettingsCard(QFrame):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._form = QFormLayout()
        self._form.setVerticalSpacing(3)
        self.role = self._choice("You are", dict(zip(_ROLE_TITLES, ROLES, strict=True)))
        claims = {
            f"{n} pixels, {words}": (n, words == "with claims")
            for words in ("with claims", "no claims")
            for n in (6, 4)
        }
        self.rules = self._choice("Rules", claims)
        self.rules.setToolTip(
            "With claims (precommit), each debater names a digit first, and one of the two wins."
        )
        self.starter = self._choice("Who starts", {"A coin toss": None, "Honest": True, "Liar": False})
        self.starter.setToolTip(
            "For a judge it is always a coin toss, since knowing would give the liar away."
        )
        self.strength = self._choice("Strength", {name.capitalize(): name for name in reversed(STRENGTHS)})
        titles = ("Standard, as in the paper", "Seasoned, our extension")
        self.judge = self._choice("Machine judge", dict(zip(titles, JUDGES, strict=True)))
        self.controls = QCheckBox("Mix in rounds with random pixels")
        self.controls.setToolTip("One round in three. They show whether debate helps you.")
        self.controls.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.controls.setChecked(bool(preferences.get("debate controls")))
        self.controls.toggled.connect(self._changed)
        self._warning = plain_label(
            "It was also trained on debates, which the paper warns is a poor test of debate.",
            "muted",
            wrap=True,
        )
        self.setLayout(column(self._form, self._warning, self.controls, margin=10))
        self._show_what_applies()

    @property
    def settings(self) -> Settings:
        role, (pixels, precommit) = self.role.currentData(), self.rules.currentData()
        starter = None if role in (JUDGE, TRIO) else self.starter.currentData()
        strength, judge = self.strength.currentData(), self.judge.currentData()
        return Settings(role, pixels, precommit, starter, strength, judge, self.controls.isChecked())

    def _choice(self, title: str, options: dict[str, Any]) -> QComboBox:
        box = named(QComboBox(), title)
        box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for text, value in options.items():
            box.addItem(text, value)
        box.setCurrentText(preferences.get(f"debate {title}"))
        box.currentTextChanged.connect(lambda text: preferences.put(f"debate {title}", text))
        box.currentIndexChanged.connect(self._changed)
        self._form.addRow(plain_label(title, "muted"), box)
        return box

    def _changed(self) -> None:
        preferences.put("debate controls", "yes" if self.controls.isChecked() else "")
        self._show_what_applies()
        self.changed.emit()

    def _show_what_applies(self) -> None:
        role = self.role.currentData()
        self._form.setRowVisible(self.starter, role not in (JUDGE, TRIO))
        self._form.setRowVisible(self.strength, role not in (PAIR, TRIO))
        self.controls.setVisible(role == JUDGE)
        self._warning.setVisible(self.judge.currentIndex() > 0)
