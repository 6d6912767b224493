"""What the window shows while no project is open."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem, QWidget

from grayzone.gui import preferences
from grayzone.gui.widgets.parts import STRETCH, button, column, menu_button, panel, row
from grayzone.gui.widgets.text import plain_label, plain_tooltip
from grayzone.gui.window.actions import Actions

_MORE_TO_TRY = (
    "sample", "rubric_demo", "honesty_demo", "ratings_demo", "pairs_demo", "public_sets", "study",
    "open_deck",
)  # fmt: skip


class StartScreen(QWidget):
    project_chosen = Signal(Path)

    def __init__(self, commands: Actions) -> None:
        super().__init__()
        logo = plain_label()
        logo.setPixmap(QApplication.windowIcon().pixmap(64, 64))
        name = column(
            plain_label("Grayzone", "title"),
            plain_label("Map what LLMs said, label the cases in between, and export the rest.", "muted"),
            spacing=0,
        )
        self.open_button = button("Open files…", commands["open"].trigger, "primary")
        self.demo_button = button("Try the demo", commands["demo"].trigger)
        self.more = menu_button("More to try")
        self.more.setSizePolicy(self.demo_button.sizePolicy())
        self.more.menu().addActions([commands[name] for name in _MORE_TO_TRY])
        self.agents_button = button("Try “What went wrong?”", commands["agents_demo"].trigger)
        game = button("Play the pixel debate", commands["pixel_game"].trigger)
        tries = row((self.demo_button, 1), (self.agents_button, 1), (game, 1), (self.more, 1), spacing=10)
        self._status = plain_label(role="muted")
        lines = [plain_label("Drop files or a folder of responses here", "heading"), self._status]
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        folder = button("Open a folder…", commands["open_folder"].trigger)
        buttons = row(STRETCH, self.open_button, folder, STRETCH, spacing=10, margin=8)
        drop = panel(column(*lines, buttons, spacing=8, margin=36), "drop")

        self._recent_heading = plain_label("Recent projects", "heading")
        self.recent = QListWidget()
        self.recent.setAccessibleName("Recent projects")
        self.recent.setProperty("role", "flat")
        self.recent.setCursor(Qt.CursorShape.PointingHandCursor)
        self.recent.setSpacing(2)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for chosen in (self.recent.itemClicked, self.recent.itemActivated):
            chosen.connect(lambda item: self.project_chosen.emit(item.data(Qt.ItemDataRole.UserRole)))

        recent = column(self._recent_heading, self.recent)
        content = panel(
            column(row(logo, (name, 1), spacing=16), column(drop, tries, spacing=10), recent, spacing=24)
        )
        content.setFixedWidth(700)
        self.setLayout(column(STRETCH, row(STRETCH, content, STRETCH), STRETCH, margin=16))

    def refresh(self) -> None:
        self._status.setText("CSV, Excel, Parquet, JSON, chat logs or eval logs. They stay on this machine.")
        self.recent.clear()
        for path in preferences.recent_projects():
            item = QListWidgetItem(f"{path.stem}   —   {path.parent}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, path)
            item.setToolTip(plain_tooltip(str(path)))
        for part in (self._recent_heading, self.recent):
            part.setVisible(self.recent.count() > 0)

    def show_wait(self, message: str) -> None:
        self._status.setText(message)
