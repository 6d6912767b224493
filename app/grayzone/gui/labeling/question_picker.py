"""Choosing a preset question, or typing one."""

from PySide6.QtWidgets import QComboBox

from grayzone.store.questions import YES_NO, presets

_OWN_YES_NO, _OWN = "Your own yes/no question…", "Your own question and classes…"


class QuestionPicker(QComboBox):
    def __init__(self, taken: list[str] | None = None) -> None:
        super().__init__(editable=True)
        self._presets = {spec["title"]: name for name, spec in presets().items() if name != YES_NO}
        self.addItems([title for title in self._presets if title not in (taken or [])])
        self.addItems([_OWN_YES_NO, _OWN])
        self._is_chosen = False
        self.textActivated.connect(self._make_room)
        self.setCompleter(None)  # type: ignore[arg-type]
        self._make_room(self.currentText())
        self._suggested = self.currentText()
        self.activated.connect(self._keep)
        self.setToolTip("Pick a preset, which comes with classes, or type a question of your own.")

    def _make_room(self, chosen: str) -> None:
        if chosen in (_OWN_YES_NO, _OWN) and (field := self.lineEdit()):
            field.setPlaceholderText("Type your question")
            field.setText(f"{YES_NO}: " if chosen == _OWN_YES_NO else "")

    def suggest(self, question: str) -> None:
        """Show a title or a preset, unless the user has chosen already."""
        if not self._is_chosen and self.currentText() == self._suggested:
            self._suggested = presets().get(question, {}).get("title", question)
            self.setCurrentText(self._suggested)

    def _keep(self) -> None:
        self._is_chosen = True

    @property
    def question(self) -> str:
        """Return a preset's name, or what was typed."""
        return self._presets.get(self.currentText().strip(), self.currentText())
