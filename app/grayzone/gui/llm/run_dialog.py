"""What every run over many rows asks: which LLMs, how many rows, and how many requests at once."""

from PySide6.QtWidgets import QSpinBox, QWidget

from grayzone.gui.llm.llm_dialog import LlmDialog
from grayzone.gui.llm.llm_form import LlmForm
from grayzone.gui.llm.price_fields import PriceFields
from grayzone.gui.widgets.parts import STRETCH, named, row
from grayzone.gui.widgets.text import plain_label
from grayzone.llm.settings import USUAL_CONCURRENCY, LlmSettings


class RunDialog(LlmDialog):
    def __init__(self, parent: QWidget, title: str, purpose: str) -> None:
        super().__init__(parent, title, purpose, LlmForm(several=True))
        self.limit = named(QSpinBox(maximum=10**9, singleStep=10), "Limit")
        self.limit.setSpecialValueText("All")
        self.limit.setPrefix("The first ")
        self.concurrency = named(
            QSpinBox(minimum=1, maximum=1000, value=USUAL_CONCURRENCY), "Requests at once"
        )
        self.price = PriceFields(self.form)
        self.form.addRow("Price", self.price)
        self._rows_line = row(self.limit, plain_label("    Requests at once"), self.concurrency, STRETCH)
        self.form.addRow("Rows", self._rows_line)
        self.limit.valueChanged.connect(self._changed)
        self.form.changed.connect(lambda: self.concurrency.setEnabled(not self.form.local))
        self.concurrency.setEnabled(not self.form.local)

    def settings(self) -> LlmSettings:
        form = self.form
        return LlmSettings(
            form.models, form.base_url, form.local, self.concurrency.value(), self.limit.value() or None
        )
