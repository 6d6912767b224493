"""Choosing a preset question, or typing one."""

from contextlib import suppress

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.widgets.parts import STRETCH, named, row
from grayzone.gui.widgets.text import plain_label
from grayzone.store.kinds import MOST_STEPS, WHAT_WENT_WRONG, Pair, Scale, Tags, kind_and_title, kind_named
from grayzone.store.questions import YES_NO, presets

# What each entry puts before the title that is then typed.
_OWN = {
    "Your own yes/no question…": f"{YES_NO}: ",
    "A rating on a scale…": Scale(1, 5).written(""),
    "A choice between a pair of responses…": Pair().written(""),
    "Your own question with tags…": Tags().written(""),
    "Your own question and classes…": "",
}


class QuestionPicker(QComboBox):
    def __init__(self, taken: list[str] | None = None) -> None:
        super().__init__(editable=True)
        self._presets = {kind_and_title(WHAT_WENT_WRONG)[1]: WHAT_WENT_WRONG}
        self._presets |= {spec["title"]: name for name, spec in presets().items() if name != YES_NO}
        self.addItems([title for title in self._presets if title not in (taken or [])])
        self.addItems(list(_OWN))
        self._is_chosen = False
        self.textActivated.connect(self._make_room)
        self.setCompleter(None)  # type: ignore[arg-type]
        self._make_room(self.currentText())
        self._suggested = self.currentText()
        self.activated.connect(self._keep)
        self.setToolTip(
            "Pick a preset or type a question. “What went wrong?” starts with notes, which later become tags."
        )

    def _make_room(self, chosen: str) -> None:
        if chosen in _OWN and (field := self.lineEdit()):
            field.setPlaceholderText("Type your question")
            field.setText(_OWN[chosen])

    def suggest(self, question: str) -> None:
        """Show a title or a preset, unless the user has chosen already."""
        if not self._is_chosen and self.currentText() == self._suggested:
            self._suggested = next((x for x, own in self._presets.items() if own == question), question)
            self.setCurrentText(self._suggested)

    def _keep(self) -> None:
        self._is_chosen = True

    @property
    def question(self) -> str:
        """Return a preset's name, or what was typed."""
        return self._presets.get(self.currentText().strip(), self.currentText())


class ScaleEnds(QWidget):
    """The ends of the scale that a picker's text begins with. Changing one rewrites the text."""

    def __init__(self, picker: QuestionPicker) -> None:
        super().__init__()
        self._picker = picker
        self.low, self.high = (named(QSpinBox(), name) for name in ("Lowest rating", "Highest rating"))
        for box, value in ((self.low, 1), (self.high, 5)):
            box.setRange(-1_000_000, 1_000_000)
            box.setValue(value)
            box.setKeyboardTracking(False)
            box.valueChanged.connect(self._write)
        self.setLayout(row(plain_label("Scale from"), self.low, plain_label("to"), self.high, STRETCH))
        picker.currentTextChanged.connect(self._read)
        self._read(picker.currentText())

    def _read(self, text: str) -> None:
        with suppress(GrayzoneError):  # The ends are still being typed.
            kind = kind_named(text.partition(":")[0].strip())
            self.setEnabled(isinstance(kind, Scale))
            if isinstance(kind, Scale):
                for box, value in ((self.low, kind.low), (self.high, kind.high)):
                    with QSignalBlocker(box):
                        box.setValue(value)

    def _write(self) -> None:
        low = self.low.value()
        scale = Scale(low, min(max(self.high.value(), low + 1), low + MOST_STEPS - 1))
        self._picker.setCurrentText(scale.written(self._picker.currentText().partition(":")[2].strip()))
        self._read(self._picker.currentText())
