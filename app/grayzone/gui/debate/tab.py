"""The Debate tab, which needs no project."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget

from grayzone.gui.debate.pixels.pixel_game import PixelGame
from grayzone.gui.debate.pixels.results import Results
from grayzone.gui.debate.study.study_panel import StudyPanel
from grayzone.gui.debate.words.debaters import Consent
from grayzone.gui.debate.words.games import WordGames
from grayzone.gui.session import Session
from grayzone.gui.widgets.lazy_tab import LazyTab


class DebateTab(QTabWidget):
    def __init__(
        self, open_deck: Callable[[], object], session: Session | None = None, consent: Consent | None = None
    ) -> None:
        super().__init__()
        self.game, self.results = PixelGame(), LazyTab(Results)
        self.addTab(self.game, "Pixel game")
        self.addTab(self.results, "Pixel results")
        self.study = LazyTab(lambda: StudyPanel(open_deck))
        self.addTab(self.study, "Pixel study")
        self.words = LazyTab(lambda: WordGames(session, consent or Consent()))
        self.addTab(self.words, "In words")
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFocusProxy(self.game)
        self.currentChanged.connect(self._give_keys)

    def _give_keys(self) -> None:
        """Give the keys to the page that is shown, unless they are going through the tabs."""
        self.setFocusProxy(self.currentWidget())
        if not self.tabBar().hasFocus():
            self.setFocus()

    def shut(self) -> None:
        self.game.dealer.job.stop()
        if self.results.built:
            self.results.content.job.stop()
        if self.study.built:
            self.study.content.shut()
        if self.words.built:
            self.words.content.debate_panel.job.stop()
