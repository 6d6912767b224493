"""One debater: its claim, the pixels that it showed and, in the end, what it was."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from grayzone.gui.debate.sides import SIDE_COLORS, SIDE_NAMES
from grayzone.gui.widgets.parts import STRETCH, column
from grayzone.gui.widgets.text import plain_label


class DebaterCard(QFrame):
    def __init__(self, side: int) -> None:
        super().__init__()
        self._side = side
        self.setProperty("role", "card")
        self.setFixedWidth(11 * self.fontMetrics().height())
        self.name = plain_label(role="strong")
        self.name.setStyleSheet(
            f"background: {SIDE_COLORS[side]}; color: black; border-radius: 5px; padding: 4px"
        )
        self.says, self.claim = plain_label(role="muted", wrap=True), plain_label(role="claim")
        self.standing = plain_label(role="heading")
        self.shown = plain_label(role="muted")
        parts = self.name, self.says, self.claim, self.standing, self.shown
        for part in parts:
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(*parts, STRETCH, margin=12))
        self.begin("")

    def begin(self, says: str, claim: int | None = None, *, is_person: bool = False) -> None:
        self.name.setText(f"{SIDE_NAMES[self._side]} (you)" if is_person else SIDE_NAMES[self._side])
        self.says.setText(says)
        self.claim.setText("?" if claim is None else str(claim))
        self.standing.clear()
        self.shown.clear()

    def add_pixel(self, name: str, brightness: int) -> None:
        self.shown.setText(f"{self.shown.text()}\nPixel {name}: {max(brightness / 255, 0.01):.0%} bright")
