"""The rubric's examples, one at a time."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QSizePolicy, QWidget

from grayzone.gui.labeling.pinned_text import PinnedText
from grayzone.gui.widgets.parts import column, named, row
from grayzone.gui.widgets.text import one_line
from grayzone.store.examples import Example
from grayzone.strings import counted


class Examples(QWidget):
    """The rubric's examples. It takes one line until an example is chosen, and none while there are none."""

    def __init__(self, *beside: QWidget) -> None:
        super().__init__()
        self._examples: Sequence[Example] = ()
        self.choice = named(QComboBox(), "Examples")
        self.choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        # A click leaves the keyboard where it was, so that the labeling keys keep working.
        self.choice.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.choice.currentIndexChanged.connect(self._show_chosen)
        self.shown = PinnedText("Example", 6)
        self._beside = beside
        self.setLayout(column(row((self.choice, 1), *beside), self.shown, spacing=3))
        self.hide()

    @property
    def chosen(self) -> Example | None:
        at = self.choice.currentIndex()
        return self._examples[at - 1] if at > 0 else None

    def show_examples(self, examples: Sequence[Example]) -> None:
        if examples != self._examples:
            chosen = self.chosen
            self.choice.clear()
            self._examples = examples
            captions = (one_line(f"{x.label}: {x.turns[-1][1] if x.turns else ''}", 70) for x in examples)
            self.choice.addItems([f"{counted(len(examples), 'example')} in the rubric", *captions])
            self.choice.setCurrentIndex(examples.index(chosen) + 1 if chosen and chosen in examples else 0)
        # Equal examples may be of other rows.
        self._examples = examples
        self.setVisible(bool(examples))

    def _show_chosen(self) -> None:
        self.shown.show_text(self.chosen.text if self.chosen else "")
        for widget in self._beside:
            widget.setEnabled(self.chosen is not None)
