"""A splitter that stays where the user last put it."""

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtWidgets import QSplitter, QWidget

from grayzone.gui import preferences


class Splitter(QSplitter):
    def __init__(self, name: str, parent: QWidget, *, down: bool = False) -> None:
        super().__init__(Qt.Orientation.Vertical if down else Qt.Orientation.Horizontal, parent)
        self.setChildrenCollapsible(False)
        self.setHandleWidth(8)
        self._preference = name
        self._pause = QTimer(self, singleShot=True, interval=200)
        self._pause.timeout.connect(lambda: preferences.put(name, bytes(self.saveState().data()).hex()))
        self.splitterMoved.connect(lambda *_: self._pause.start())

    def share(self, *shares: int) -> None:
        """Share the room, once all parts are in. The shares hold until the user has chosen others."""
        self.setSizes([100 * share for share in shares])
        self.restoreState(QByteArray.fromHex(preferences.get(self._preference).encode()))
