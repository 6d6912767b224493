"""The Map tab, which introduces the map, the table and the reader to each other."""

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtWidgets import QApplication, QLineEdit, QSplitter, QWidget

from grayzone.gui import preferences
from grayzone.gui.actions import Actions
from grayzone.gui.labeling_commands import LabelingCommands
from grayzone.gui.map.maps import Maps
from grayzone.gui.map.neighbors import Neighbors
from grayzone.gui.map.pane import MapPane
from grayzone.gui.map.table import RowsTable
from grayzone.gui.navigator import Navigator
from grayzone.gui.reader.panel import ReaderPanel
from grayzone.gui.scope import Scope
from grayzone.gui.session import Session
from grayzone.gui.widgets import column


class MapTab(QWidget):
    def __init__(self, session: Session, maps: Maps, commands: Actions) -> None:
        super().__init__()
        self.scope = Scope(session)
        self.navigator = Navigator(session, self.scope)
        self.labeling = LabelingCommands(session, self.scope, self.navigator, commands)
        neighbors = Neighbors(session, self.navigator, maps)
        self.pane = MapPane(session, self.scope, self.navigator, maps, neighbors, commands)
        self.table = RowsTable(session, self.scope, self.navigator)
        self.reader = ReaderPanel(session, self.scope, self.navigator, self.labeling, neighbors, commands)
        self._splitters: dict[str, QSplitter] = {}
        left = self._split("map and table", Qt.Orientation.Vertical, {self.pane: 560, self.table: 130})
        both = self._split("map and reader", Qt.Orientation.Horizontal, {left: 900, self.reader: 440})
        self.setLayout(column(both, margin=8))
        self.setFocusProxy(self.reader)
        commands.bind(self, escape=self._escape)

        # The map is redrawn a moment later, once for many changes, so that the next response shows first.
        self._redraw = QTimer(self, singleShot=True, interval=15)
        for part in (self.pane.redraw, self.table.rows_model.refresh):
            self._redraw.timeout.connect(part)
            part()
        for signal in (self.scope.changed, maps.changed):
            signal.connect(self._redraw_soon)

    def shut(self) -> None:
        self._redraw.stop()
        self.navigator.save_place()
        for name, splitter in self._splitters.items():
            preferences.put(name, bytes(splitter.saveState().data()).hex())

    def _redraw_soon(self) -> None:
        if not self._redraw.isActive():
            self._redraw.start()

    def _split(self, name: str, orientation: Qt.Orientation, sizes: dict[QWidget, int]) -> QSplitter:
        splitter = self._splitters[name] = QSplitter(orientation, self, childrenCollapsible=False)
        splitter.setHandleWidth(8)
        for at, (part, size) in enumerate(sizes.items()):
            splitter.addWidget(part)
            splitter.setStretchFactor(at, size // 100)
        splitter.setSizes(list(sizes.values()))
        splitter.restoreState(QByteArray.fromHex(preferences.get(name).encode()))
        return splitter

    def _escape(self) -> None:
        """Step out by one level: a text field, the selection, the search, then a lineup."""
        if isinstance(QApplication.focusWidget(), QLineEdit):
            self.setFocus()
        elif len(self.scope.selection):
            self.scope.select([])
        elif self.scope.query:
            self.scope.search("")
        elif self.navigator.lineup is not None:
            self.navigator.follow(None)
