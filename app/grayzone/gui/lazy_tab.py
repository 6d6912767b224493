"""A tab that costs nothing until it is first shown."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from grayzone.gui.session import Session
from grayzone.gui.widgets import column

Content = TypeVar("Content", bound=QWidget)


class LazyTab(QWidget, Generic[Content]):
    def __init__(self, session: Session, prepare: Callable[[], object], build: Callable[[], Content]) -> None:
        """`prepare` runs off the UI thread, and does ahead what would make `build` slow."""
        super().__init__()
        self._task = session.new_task()
        self._prepare = prepare
        self._build = build
        self._content: Content | None = None
        self._layout = column()
        self.setLayout(self._layout)

    @property
    def built(self) -> bool:
        return self._content is not None

    @property
    def content(self) -> Content:
        """Built on the spot if need be."""
        if self._content is None:
            self._content, focused = self._build(), self.hasFocus()
            self._layout.addWidget(self._content)
            self._content.show()
            self.setFocusProxy(self._content)
            if focused:
                self._content.setFocus()
        return self._content

    def showEvent(self, event: QShowEvent) -> None:
        if not self.built:
            self._task.run(self._prepare, lambda _: self.content)
