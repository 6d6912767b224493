"""The Debate tab, which needs no project."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget

from grayzone.gui.debate.pixel_game import PixelGame
from grayzone.gui.debate.results import Results


class DebateTab(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self.game, self.results = PixelGame(), Results()
        self.addTab(self.game, "Pixel game")
        self.addTab(self.results, "Results")
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFocusProxy(self.game)

    def shut(self) -> None:
        self.game.dealer.job.stop()
        self.results.job.stop()
