"""The map itself: pan, zoom, hover, click, lasso and box."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPolygonF

from grayzone.arrays import Floats, Ints
from grayzone.gui.maps.annotations import Annotations
from grayzone.gui.maps.hover_card import HoverCard
from grayzone.gui.maps.marks import Marks
from grayzone.gui.maps.points import Points
from grayzone.gui.maps.positions import Positions
from grayzone.gui.widgets import theme

if TYPE_CHECKING:
    from grayzone.maps.views import Region

PAN, LASSO, BOX = range(3)
_REACH_PIXELS = 12
_MOST_COUNTS = 8


class _SelectingView(pg.ViewBox):  # type: ignore[misc]
    outlined = Signal(list, bool)
    clicked = Signal(QPointF)

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.tool = PAN
        self._drag_tool = PAN
        self._outline: list[QPointF] = []

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self.clicked.emit(event.scenePos())

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        start = self.mapSceneToView(event.buttonDownScenePos())
        if event.isStart():
            by_key = {Qt.KeyboardModifier.ShiftModifier: LASSO, Qt.KeyboardModifier.ControlModifier: BOX}
            is_left = event.button() == Qt.MouseButton.LeftButton
            self._drag_tool = by_key.get(event.modifiers(), self.tool) if is_left else PAN
            self._outline = [start]
        if self._drag_tool == PAN:
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        here = self.mapSceneToView(event.scenePos())
        if self._drag_tool == LASSO:
            self._outline.append(here)
        else:
            self._outline = list(QPolygonF(QRectF(start, here)).toList())
        self.outlined.emit(self._outline, event.isFinish())


class Canvas(pg.GraphicsView):  # type: ignore[misc]
    """Draws the map. It knows points rather than rows, and `describe` gives the hover text of one."""

    point_clicked = Signal(int)
    background_clicked = Signal()
    points_selected = Signal(object)

    def __init__(self, describe: Callable[[int], tuple[str, str, str]]) -> None:
        self._marks: Marks | None = None
        super().__init__(background=theme.colors().surface)
        self.setAccessibleName("Map of responses")
        self.setMinimumSize(300, 200)
        self._describe = describe
        self._positions = Positions(np.zeros((0, 2)))
        self._xy = self._positions.xy
        self.view = _SelectingView()
        self.setCentralItem(self.view)
        self._points = Points()
        self.annotations = Annotations()
        for item in (self._points, self.annotations):
            self.view.addItem(item, ignoreBounds=True)
        self.card = HoverCard(self)
        self.view.outlined.connect(self._outlined)
        self.view.clicked.connect(self._clicked)
        self.view.sigRangeChanged.connect(lambda *_: self._hover(None, QPoint()))

    def show_map(self, positions: Positions, regions: "list[Region]", marks: Marks) -> None:
        moved = positions is not self._positions and not np.array_equal(positions.xy, self._xy)
        self._positions, self._xy, self._marks = positions, positions.xy, marks
        self._points.show_marks(positions, marks)
        largest = marks.crowds(_MOST_COUNTS)
        counts, sizes = marks.count[largest].tolist(), marks.sizes(largest).tolist()
        self.annotations.counts = list(zip(self._xy[largest], counts, sizes, strict=True))
        self.annotations.regions = regions
        self.annotations.update()
        if moved:
            self.fit()

    def show_current(self, point: int | None, neighbors: Ints) -> None:
        if len(self._xy):
            self.annotations.current = None if point is None else self._xy[point]
            self.annotations.neighbors = self._xy[neighbors]
            self.annotations.update()

    def reveal(self, point: int) -> None:
        """Pan to a point that is out of sight."""
        if len(self._xy) and not self.view.viewRect().contains(at := QPointF(*map(float, self._xy[point]))):
            self.view.translateBy(at - self.view.viewRect().center())

    def set_tool(self, tool: int) -> None:
        self.view.tool = tool
        self.viewport().setCursor(Qt.CursorShape.ArrowCursor if tool == PAN else Qt.CursorShape.CrossCursor)

    def show_outline(self, corners: Floats | None) -> None:
        self.annotations.outline = [] if corners is None else [QPointF(x, y) for x, y in corners.tolist()]
        self.annotations.update()

    def toggle_region_names(self) -> None:
        self.annotations.names_visible = not self.annotations.names_visible
        self.annotations.update()

    def fit(self) -> None:
        """Stretch the map to fill the room, which does no harm, since UMAP's axes have no meaning."""
        if len(self._xy):
            low, high = (self._positions.low - 0.3).tolist(), (self._positions.high + 0.3).tolist()
            self.view.setRange(xRange=(low[0], high[0]), yRange=(low[1], high[1]), padding=0.04)

    def zoom(self, factor: float) -> None:
        current = self.annotations.current
        self.view.scaleBy(
            (1 / factor, 1 / factor), None if current is None else QPointF(*map(float, current))
        )

    def position_of(self, point: int) -> QPoint:
        return QPoint(self.mapFromScene(self.view.mapViewToScene(QPointF(*map(float, self._xy[point])))))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        position = event.position().toPoint()
        dragging = event.buttons() != Qt.MouseButton.NoButton
        self._hover(None if dragging else self._point_near(self.mapToScene(position)), position)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._hover(None, QPoint())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self.setBackground(theme.colors().surface)
            if self._marks is not None:
                self._points.show_marks(self._positions, self._marks)

    def _point_near(self, scene_position: QPointF) -> int | None:
        if self._marks is None:
            return None
        here = self.view.mapSceneToView(scene_position)
        width, height = self.view.viewPixelSize()
        reach = _REACH_PIXELS * width, _REACH_PIXELS * height
        return self._positions.nearest((here.x(), here.y()), reach, self._marks.row)

    def _hover(self, point: int | None, position: QPoint) -> None:
        if point is None and self.annotations.hovered is None:
            return
        self.annotations.hovered = None if point is None else self._xy[point]
        self.annotations.update()
        if point is None:
            self.card.hide()
        else:
            self.card.show_near(position, *self._describe(point))

    def _clicked(self, scene_position: QPointF) -> None:
        point = self._point_near(scene_position)
        if point is None:
            self.background_clicked.emit()
        else:
            self.point_clicked.emit(point)

    def _outlined(self, outline: list[QPointF], finished: bool) -> None:
        self.annotations.outline = [] if finished else outline
        self.annotations.update()
        if finished:
            self.points_selected.emit(self._positions.inside(np.array([p.toTuple() for p in outline])))
