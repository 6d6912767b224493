"""The Map tab, which introduces the map, the table and the reader to each other."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from grayzone.arrays import Ints
from grayzone.gui.background.tasks import give_turn
from grayzone.gui.labeling.commands import LabelingCommands
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.labeling.reader import ReaderPanel
from grayzone.gui.maps.loader import MapLoader
from grayzone.gui.maps.neighbors import Neighbors
from grayzone.gui.maps.pane import MapPane
from grayzone.gui.maps.table import RowsTable
from grayzone.gui.session import Session
from grayzone.gui.subsets.contrast_panel import ContrastPanel
from grayzone.gui.subsets.scope import Scope
from grayzone.gui.widgets.parts import column, panel, row
from grayzone.gui.widgets.splitter import Splitter
from grayzone.gui.window.actions import MAP, Actions


class MapTab(QWidget):
    def __init__(self, parent: QWidget | None, session: Session, maps: MapLoader, commands: Actions) -> None:
        super().__init__(parent)
        both = Splitter("map and reader", self)
        self._left = left = Splitter("map and table", both, down=True)
        self._session, self._commands = session, commands
        self.scope = Scope(session)
        self.navigator = Navigator(session, self.scope)
        self.labeling = LabelingCommands(session, self.scope, self.navigator, commands)
        neighbors = Neighbors(session, self.navigator, maps)
        self.pane = MapPane(left, session, self.scope, self.navigator, maps, neighbors, commands)
        self.table = RowsTable(session, self.scope, self.navigator)
        give_turn()
        self.reader = ReaderPanel(
            both, session, self.scope, self.navigator, self.labeling, neighbors, commands
        )
        give_turn()
        self.contrast = ContrastPanel(session, self.scope)
        # Beside the table, since the map must not move under a lasso.
        left.addWidget(panel(row((self.table, 3), (self.contrast, 2))))
        left.share(81, 19)
        both.share(67, 33)
        self.setLayout(column(both, margin=8))
        self.setFocusProxy(self.reader)
        self._filled = False
        commands.bind(
            self, escape=self._escape, fill=lambda: self._fill(not self._filled), search=self._search
        )
        self.pane.search.field.returnPressed.connect(self._end_search)
        self.pane.search.escaped.connect(self.setFocus)
        self.pane.search.escaped.connect(self._end_search)
        self.pane.search_wanted.connect(self._search, Qt.ConnectionType.QueuedConnection)

        # The map is redrawn a moment later, once for many changes, so that the next response shows first.
        self._pause = QTimer(self, singleShot=True)
        for signal in (self._pause.timeout, session.refitted):
            signal.connect(self._redraw)
        for signal in (self.scope.changed, maps.changed):
            signal.connect(self._redraw_soon)
        self.scope.chosen.connect(lambda: self._pause.start(15))
        self._redraw()

    def show_rows(self, rows: Ints | list[int]) -> None:
        """Come to the front with these rows listed for reading. A key still labels only the one on screen."""
        self._commands[f"page_{MAP}"].trigger()
        if self.navigator.worklist is not None:
            self.navigator.follow(None)
        if not self.scope.shown[rows].all():
            self.scope.clear_query()
        self.scope.select(rows)
        self.labeling.aim(False)

    def shut(self) -> None:
        self._pause.stop()
        self.contrast.shut()
        self.navigator.save_place()

    def _redraw_soon(self) -> None:
        if not self._pause.isActive():
            # A small project's refit is about to end, and drawing twice would only hold it up.
            self._pause.start(200 if self._session.refitting and self._session.is_model_ready else 15)

    def _redraw(self) -> None:
        self._pause.stop()
        self.pane.redraw()
        self.table.rows_model.refresh()

    def _fill(self, filled: bool) -> None:
        """Give the reader the whole tab, or take it back."""
        self._filled = filled
        self.setFocus()
        self._left.setVisible(not filled)
        self.reader.put_details_away(filled)
        self._session.announced.emit("W shows the map again." if filled else "")

    def _search(self) -> None:
        # The field is above the map, which comes back for as long as it is typed in.
        self._left.show()
        self.pane.search.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _end_search(self) -> None:
        if self._filled:
            self.setFocus()
            self._left.hide()

    def _escape(self) -> None:
        """Step out by one level: the note, the selection, the search, the full reader, a worklist."""
        if isinstance(QApplication.focusWidget(), QLineEdit):
            self.setFocus()
        elif len(self.scope.selection):
            self.scope.select([])
        elif self.scope.query:
            self.scope.clear_query()
        elif self._filled:
            self._fill(False)
        elif self.navigator.worklist is not None:
            self.navigator.follow(None)
