"""The search box with its Filter button. Every tab that has one shows the same query."""

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from grayzone.gui.session import Session
from grayzone.gui.subsets.filter_button import FilterButton
from grayzone.gui.subsets.scope import Scope
from grayzone.gui.widgets.parts import column, named, row
from grayzone.gui.widgets.text import excerpt, plain_label


class _Field(QLineEdit):
    escaped = Signal()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            # Accepting the override keeps the window's own Esc from taking the key.
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self.escaped.emit()
            return True
        return super().event(event)


class QueryBox(QWidget):
    """The search box. Its `message` says what is wrong, and stands below unless put in another layout."""

    escaped = Signal()  # Esc has cleared the query, and the keyboard may go elsewhere.

    def __init__(self, session: Session, scope: Scope, placeholder: str = "Search") -> None:
        super().__init__()
        self._scope = scope
        self.field = named(_Field(placeholderText=placeholder, clearButtonEnabled=True), "Search")
        self.field.setToolTip('Words, a "phrase", or column:value. The Filter menu lists all terms.')
        self.field.setMinimumWidth(110)
        self.filter = FilterButton(session, scope)
        self.message = plain_label(role="problem", wrap=True)
        self.setLayout(column(row((self.field, 1), self.filter, spacing=4), self.message, spacing=2))
        self.setFocusProxy(self.field)
        self._typing = QTimer(self, singleShot=True, interval=150)
        self._typing.timeout.connect(self._send)
        # Half a term is no mistake yet.
        self._patience = QTimer(self, singleShot=True, interval=800)
        self._patience.timeout.connect(self._show_message)
        self.field.textEdited.connect(self._wait_for_more)
        for signal in (self.field.returnPressed, self.field.editingFinished):
            signal.connect(self._finish)
        self.field.escaped.connect(self._escape)
        scope.query_changed.connect(self._show_query)
        self._show_query()

    def _wait_for_more(self) -> None:
        self._typing.start()
        self._patience.start()

    def _send(self) -> None:
        self._typing.stop()
        self._scope.query = self.field.text()

    def _finish(self) -> None:
        self._patience.stop()
        if self._typing.isActive():
            self._send()
        self._show_message()

    def _escape(self) -> None:
        self.field.clear()
        self._send()
        self.escaped.emit()

    def _show_query(self) -> None:
        if not self._typing.isActive() and self.field.text() != self._scope.query:
            self.field.setText(self._scope.query)
        self._show_message()

    def _show_message(self) -> None:
        said = self._scope.problem or " ".join(self._scope.in_force.remarks)
        if not (said and self._patience.isActive()):
            self.message.setText(excerpt(said, 400))
            self.message.setVisible(bool(said))
