"""The price of an LLM, which the user gives once."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from grayzone.gui.llm.llm_form import LlmForm
from grayzone.gui.widgets.parts import named, row
from grayzone.gui.widgets.text import ElidedLabel
from grayzone.llm.prices import Price, price_of, remember_price


class PriceFields(QWidget):
    """The prices of the LLM that the form names last."""

    def __init__(self, form: LlmForm) -> None:
        super().__init__()
        self._form = form
        self.fields = [
            named(QDoubleSpinBox(prefix="$", suffix=f" {way}", decimals=3, maximum=9999), f"Price {way}")
            for way in ("in", "out")
        ]
        self._meaning = ElidedLabel(role="muted")
        self.setLayout(row(*self.fields, (self._meaning, 1)))
        for field in self.fields:
            field.setKeyboardTracking(False)
            field.valueChanged.connect(self._remember)
        form.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        model = self._form.models[-1] if self._form.models and not self._form.local else ""
        self.setEnabled(bool(model))
        self._meaning.setText(f"for a million tokens of {model}" if model else "for a million tokens")
        for field, value in zip(self.fields, price_of(model) or (0, 0), strict=True):
            with QSignalBlocker(field):
                field.setValue(value)

    def _remember(self) -> None:
        remember_price(self._form.models[-1], Price(*(field.value() for field in self.fields)))
        self._form.changed.emit()
