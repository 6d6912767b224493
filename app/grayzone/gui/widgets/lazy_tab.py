"""A tab that costs nothing until it is first shown."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from grayzone.gui.background.tasks import LatestTask
from grayzone.gui.widgets.parts import column

Content = TypeVar("Content", bound=QWidget)


class LazyTab(QWidget, Generic[Content]):
    def __init__(
        self, build: Callable[[], Content], ahead: tuple[LatestTask, Callable[[], object]] | None = None
    ) -> None:
        """Make an empty tab. `ahead` is a task and work to do first, so that `build` is quick."""
        super().__init__()
        self._ahead = ahead
        self._build = build
        self._content: Content | None = None
        self._layout = column()
        self.setLayout(self._layout)

    @property
    def built(self) -> bool:
        return self._content is not None

    @property
    def content(self) -> Content:
        """The tab's content, which is built on the spot if need be."""
        if self._content is None:
            self._content = self._build()
        if not self._layout.count():
            focused = self.hasFocus()
            self._layout.addWidget(self._content)
            self._content.show()
            self.setFocusProxy(self._content)
            if focused:
                self._content.setFocus()
        return self._content

    def showEvent(self, event: QShowEvent) -> None:
        if self.built:
            return
        if self._ahead is None:
            self._build_and_show()
        else:
            task, work = self._ahead
            task.run(work, lambda _: self._build_and_show())

    def _build_and_show(self) -> None:
        if self._content is None:
            self._content = self._build()
        # Building and showing each take several frames, so the window gets a turn in between.
        QTimer.singleShot(5, self, lambda: self.content)
