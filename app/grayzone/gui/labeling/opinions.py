"""What each part of the model thinks of the current response."""

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from grayzone.arrays import Floats
from grayzone.gui.labeling.choices import Choices
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.parts import STRETCH, column
from grayzone.gui.widgets.text import ElidedLabel, one_line, plain_label
from grayzone.labeling.row_labels import UNKNOWN, RowLabels
from grayzone.store.kinds import Tags

_MOST_TAGS = 4


class OpinionBars(QWidget):
    """One stacked bar of class probabilities for each opinion; the first is the prediction."""

    resized = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setToolTip(
            "The prediction blends these opinions of the text, and weighs in any graders and reference.\n"
            "Propagation: the labels of similar responses.\n"
            "Naive Bayes: the phrases that each class tends to use.\n"
            "Linear model: wording, length and prompt, weighed together.\n"
            "Passages: the most telling sentence of a long transcript."
        )
        self._choices = Choices(())
        self._opinions: dict[str, Floats] = {}

    def show_opinions(self, choices: Choices, opinions: dict[str, Floats]) -> None:
        before, self._choices = self.count, choices
        # A class that was added since the last fit has no probability yet.
        self._opinions = opinions = {
            name: np.pad(own, (0, len(choices.classes) - len(own))) for name, own in opinions.items()
        }
        self.setAccessibleName("; ".join(f"{name}: {self._in_words(p)}" for name, p in opinions.items()))
        self.setFixedHeight(len(opinions) * self._line_height)
        self.update()
        if self.count != before:
            self.resized.emit()

    def show_tags(self, choices: Choices, chances: Floats) -> None:
        """Show a bar for each of the likeliest tags. One at even odds is one that nothing is known of."""
        known = [at for at in np.argsort(-chances, kind="stable") if chances[at] != 0.5][:_MOST_TAGS]
        alone = np.diag(chances)
        self.show_opinions(choices, {one_line(choices.classes[at].name, 28): alone[at] for at in known})

    @property
    def count(self) -> int:
        return len(self._opinions)

    def sizeHint(self) -> QSize:
        return QSize(300, len(self._opinions) * self._line_height)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, metrics, height = theme.colors(), self.fontMetrics(), self._line_height
        left = max(map(metrics.horizontalAdvance, self._opinions), default=0) + 12
        width = (self.width() - left) * 0.48
        with QPainter(self) as painter:
            for line, (name, probabilities) in enumerate(self._opinions.items()):
                top = line * height
                painter.setPen(QColor(colors.muted if line else colors.text))
                painter.drawText(QRectF(0, top, left, height), Qt.AlignmentFlag.AlignVCenter, name)
                words = QRectF(left + width + 10, top, self.width() - left - width - 10, height)
                shown = metrics.elidedText(
                    self._in_words(probabilities), Qt.TextElideMode.ElideRight, int(words.width())
                )
                painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, shown)
                thickness = 6 if line else 11
                bar = QRectF(left, top + (height - thickness) / 2, width, thickness)
                painter.fillRect(bar, QColor(colors.line))
                for index in self._choices.order:
                    bar.setWidth(width * float(probabilities[index]))
                    painter.fillRect(bar, theme.data_color(self._choices.classes[index].color))
                    bar.moveLeft(bar.right())

    @property
    def _line_height(self) -> int:
        return self.fontMetrics().height() + 3

    def _in_words(self, probabilities: Floats) -> str:
        return self._choices.prediction_in_words(probabilities) if probabilities.any() else UNKNOWN


class OpinionPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bars = OpinionBars()
        self.phrases = [ElidedLabel(role="muted") for _ in range(2)]
        self._weighed_for: object = None
        self._weighed: list[tuple[str, int, float]] = []
        self.waiting = plain_label(role="muted", wrap=True)
        self.setLayout(column(self.waiting, self.bars, *self.phrases, STRETCH, spacing=2, margin=4))

    def show_row(
        self, row_labels: RowLabels, row: int, choices: Choices, deciding: list[tuple[str, int]]
    ) -> list[tuple[str, str]]:
        """Show the row's opinions, and return the phrases weighed, each with its class's color."""
        prediction, classes = row_labels.prediction, choices.classes
        takes_notes = row_labels.answers.takes_notes
        known = prediction is not None and bool(prediction.best[row] >= 0) and not takes_notes
        self.waiting.setVisible(not known)
        self.bars.setVisible(known)
        for line in self.phrases:
            line.setText("")
        if prediction is None or not known:
            self.waiting.setText(
                "Predictions start once there are tags."
                if takes_notes
                else "Working out the predictions…"
                if prediction is None
                else "Unknown. Predictions start once two labels differ."
            )
            return []
        if isinstance(row_labels.answers.kind, Tags):
            self.bars.show_tags(choices, prediction.probabilities[row, :-1])
        else:
            opinions = {"Prediction": prediction.probabilities[row], **prediction.opinions_of(row)}
            self.bars.show_opinions(choices, opinions)
        # A label shows its row once more before the next one comes, which should not wait for this.
        if self._weighed_for != (prediction, row):
            self._weighed_for, self._weighed = (prediction, row), prediction.weighed_phrases(row)
        weighed = self._weighed
        for line, index in zip(self.phrases, dict.fromkeys(index for _, index, _ in weighed), strict=False):
            quoted = "  ".join(f"“{phrase}”" for phrase, own, _ in weighed if own == index)
            line.setText(f"Phrases for {classes[index].name}: {quoted}")
        if deciding:
            quoted = "  ".join(f"“{phrase}”" for phrase, _ in deciding)
            self.phrases[0].setText(f"One passage decided for {classes[deciding[0][1]].name}: {quoted}")
        return [(phrase, classes[index].color) for phrase, index, _ in weighed]
