"""Beside the map: its regions, with their sizes, what sets each apart, and typical rows."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QEvent, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QHideEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from grayzone.arrays import Bools, Floats, Ints
from grayzone.gui.labeling.gist import known_by
from grayzone.gui.maps.loader import MapLoader
from grayzone.gui.session import Session
from grayzone.gui.subsets.contrast_panel import finding_cells
from grayzone.gui.subsets.scope import Scope
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.tables import Index
from grayzone.gui.widgets.text import one_line, plain_tooltip
from grayzone.project.selections import Selections
from grayzone.store.llm_notes import LLM_MARK
from grayzone.strings import counted

if TYPE_CHECKING:
    from grayzone.maps.maps import Map
    from grayzone.subsets.regions import ListedRegion

_TYPICAL, _FINDINGS = 3, 4
_MARGIN = 4


class Entry(NamedTuple):
    """A region as it is listed. `rows` are those of them that the search shows."""

    name: str
    size: str
    apart: str
    typical: list[str]
    tip: str
    rows: Ints
    outline: Floats


class RegionList(QListWidget):
    """Lists the regions of the map on screen. An audit hides it, since it tells which LLM does what."""

    chosen = Signal(object)  # An `Entry`, to read.
    pointed_at = Signal(object)  # An outline, or None.
    listed = Signal()

    def __init__(self, parent: QWidget, session: Session, scope: Scope, maps: MapLoader) -> None:
        super().__init__(parent)
        self._session, self._scope, self._maps = session, scope, maps
        # The pause lets the map show first.
        self._task = session.new_task(pause=100)
        self._regions: dict[str, tuple[Map, list[ListedRegion]]] = {}
        self._asked: tuple[Map | None, Bools] | None = None
        self._is_wanted = True
        self.entries: list[Entry] = []
        self.setAccessibleName("Regions of the map")
        self.setItemDelegate(_Lines(self))
        self.setFixedWidth(16 * self.fontMetrics().height())
        self.setMouseTracking(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(lambda index: self.chosen.emit(self.entries[index.row()]))
        self.entered.connect(lambda index: self.pointed_at.emit(self.entries[index.row()].outline))
        for signal in (maps.changed, scope.subset_changed, session.blind_changed):
            signal.connect(self._refresh)
        self._refresh()

    def toggle(self) -> None:
        self._is_wanted = not self._is_wanted
        self._refresh()

    def step(self, step: int) -> None:
        """Read the region after the one read last, or with -1 the one before."""
        if self.entries:
            place = self.currentRow() + step if self.currentRow() >= 0 else min(step, 0)
            self.setCurrentRow(place % len(self.entries))
            self.chosen.emit(self.entries[self.currentRow()])

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.entries and self._task.busy:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme.colors().muted))
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, "Listing the regions…")

    def hideEvent(self, event: QHideEvent) -> None:
        self.pointed_at.emit(None)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed_at.emit(None)

    def _refresh(self) -> None:
        view, shown = self._maps.view, self._scope.shown
        on_screen = None if self._session.blind else self._maps.current
        self.setVisible(self._is_wanted and on_screen is not None and bool(on_screen.regions))
        if self._asked and self._asked[0] is on_screen and self._asked[1] is shown:
            return
        if not self._asked or self._asked[0] is not on_screen:
            self._show([])
        self._asked = on_screen, shown
        self._task.drop()
        if on_screen is None or not on_screen.regions:
            return
        responses, of_texts = self._session.responses, self._maps.current_of_texts
        find = partial(Selections.of(self._session.project).regions, view, of_texts)

        def text_of(row: int) -> str:
            author, text = of_texts.said_of(responses.point_of_row[row]) if of_texts else ("", "")
            return "LLM: " * (LLM_MARK in author) + text if author else known_by(responses[row])

        def work() -> list[Entry]:
            if view not in self._regions or self._regions[view][0] is not on_screen:
                self._regions[view] = on_screen, find()
            entries = (_entry(region, shown, responses.noun, text_of) for region in self._regions[view][1])
            return sorted((each for each in entries if len(each.rows)), key=lambda each: -len(each.rows))

        self._task.run(work, self._show)

    def _show(self, entries: list[Entry]) -> None:
        last = self.entries[self.currentRow()].outline if self.currentRow() >= 0 else None
        self.clear()
        self.entries = entries
        for entry in entries:
            item = QListWidgetItem(f"{entry.name}, {entry.size}. {entry.apart}", self)
            item.setToolTip(plain_tooltip(entry.tip))
            if entry.outline is last:
                self.setCurrentItem(item)
        self.viewport().update()
        self.listed.emit()


def _entry(region: "ListedRegion", shown: Bools, noun: str, text_of: Callable[[int], str]) -> Entry:
    rows, whole = region.rows[shown[region.rows]], len(region.rows)
    findings = [finding_cells(each, region.contrast) for each in region.contrast.findings[:_FINDINGS]]
    name = one_line(region.name or (findings[0][0] if findings else "Mixed"), 60)
    others = [one_line(text, 60) for text, *_ in findings if text.removesuffix("()") != name]
    texts = (one_line(text_of(row), 110) for row in rows[: 3 * _TYPICAL].tolist())
    typical = list(dict.fromkeys(texts))[:_TYPICAL]
    tip = [
        f"{counted(whole, noun)}. Click to read them, or press ] and [.",
        *(f"{one_line(text, 40)}: {here} here, {elsewhere} elsewhere" for text, here, elsewhere in findings),
        *(["The shares are from a sample."] if findings and region.contrast.sampled else []),
        "\nTypical:",
        *typical,
    ]
    size = f"{whole:,}" if len(rows) == whole else f"{len(rows):,} of {whole:,}"
    return Entry(name, size, " · ".join(others), typical, "\n".join(tip), rows, region.outline)


class _Lines(QStyledItemDelegate):
    """Draws a region's name and size, what sets it apart, and as many typical rows as there is room for."""

    def __init__(self, regions: RegionList) -> None:
        super().__init__(regions)
        self._list = regions

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        line, room = self._list.fontMetrics().height(), self._list.viewport().height() // self._list.count()
        return QSize(0, min(max((room - 2 * _MARGIN) // line, 3), 2 + _TYPICAL) * line + 2 * _MARGIN)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, colors = self._list.entries[index.row()], theme.colors()
        painter.save()
        if option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_Selected):
            painter.fillRect(option.rect, theme.data_color(colors.accent, 30))
        painter.setPen(theme.data_color(colors.muted, 50))
        painter.drawLine(option.rect.bottomLeft(), option.rect.bottomRight())
        area, height = option.rect.adjusted(6, _MARGIN, -6, -_MARGIN), option.fontMetrics.height()

        def draw(text: str, line: int, color: str, spare: int = 0, *, right: bool = False) -> None:
            box = QRect(area.left(), area.top() + line * height, area.width() - spare, height)
            painter.setPen(QColor(color))
            fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(box, Qt.AlignmentFlag.AlignRight if right else 0, fitting)

        lines = [(entry.apart, colors.text)] * bool(entry.apart) + [(x, colors.muted) for x in entry.typical]
        for line, (text, color) in enumerate(lines[: area.height() // height - 1], 1):
            draw(text, line, color)
        draw(entry.size, 0, colors.text, right=True)
        bold = QFont(option.font)
        bold.setWeight(QFont.Weight.DemiBold)
        painter.setFont(bold)
        draw(entry.name, 0, colors.text, option.fontMetrics.horizontalAdvance(entry.size) + 8)
        painter.restore()
