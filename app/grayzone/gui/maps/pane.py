"""The map with its controls above it and its legend below."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QStackedWidget, QWidget

from grayzone.gui.labeling.gist import is_conversation, what_was_done
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.maps.canvas import Canvas
from grayzone.gui.maps.legend import Legend
from grayzone.gui.maps.loader import MapLoader
from grayzone.gui.maps.neighbors import Neighbors
from grayzone.gui.maps.region_list import RegionList
from grayzone.gui.maps.scene import Scene, plan_scene
from grayzone.gui.maps.topic_source import TextsPicker
from grayzone.gui.session import Session
from grayzone.gui.subsets.query_box import QueryBox
from grayzone.gui.subsets.scope import Scope, facet_title
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.name_box import NameBox
from grayzone.gui.widgets.parts import Choice, Notice, action_button, column, panel, row
from grayzone.gui.widgets.text import CTRL, one_line, plain_label
from grayzone.gui.window.actions import Actions
from grayzone.maps.views import BEHAVIOR, VIEWS


class MapPane(QWidget):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        scope: Scope,
        navigator: Navigator,
        maps: MapLoader,
        neighbors: Neighbors,
        commands: Actions,
    ) -> None:
        super().__init__(parent)
        self._session = session
        self._scope = scope
        self._navigator = navigator
        self._maps = maps
        self._neighbors = neighbors
        self._scene: Scene | None = None
        self._task = session.new_task(linear=True)

        self.canvas = Canvas(self._describe)
        self.canvas.point_clicked.connect(self._read_point)
        self.canvas.background_clicked.connect(lambda: scope.select([]))
        self.canvas.points_selected.connect(scope.select_points)
        self.placeholder = Notice(centered=True)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.placeholder)
        self._stack.addWidget(self.canvas)
        self.notice = Notice()
        self.legend = Legend(scope)
        self._picture = panel(column((self._stack, 1), self.legend, spacing=2, margin=4), "card")
        controls = self._controls(commands)
        self.regions = RegionList(self, session, scope, maps)
        self.regions.pointed_at.connect(self.canvas.show_outline)
        both = row(self.regions, (self._picture, 1))
        self.setLayout(column(controls, self.search.message, self.notice, (both, 1)))

        commands.bind(
            self,
            clear_filters=scope.clear_query,
            switch_view=lambda: maps.show(VIEWS[1 - VIEWS.index(maps.view)]),
            zoom_in=lambda: self.canvas.zoom(1.4),
            zoom_out=lambda: self.canvas.zoom(1 / 1.4),
            fit=self.canvas.fit,
            region_names=self._toggle_regions,
        )
        neighbors.changed.connect(self._show_current)
        navigator.moved.connect(self._reveal_current)
        for signal in (scope.scores_changed, session.labels_changed):
            signal.connect(self._follow_facets)
        scope.color_asked.connect(
            lambda key: self.color_by.setCurrentIndex(max(0, self.color_by.findData(key)))
        )

    def redraw(self) -> None:
        self.views.show_choice(VIEWS.index(self._maps.view))
        self.texts.refresh()
        self._explain()
        color_by, point_of_row = self.color_by.currentData(), self._session.responses.point_of_row
        work = plan_scene(
            self._scope, self._session.row_labels, point_of_row, self._maps.current, color_by, self._scene
        )
        self._task.run(work, self._show_scene)

    def picture(self) -> QImage:
        """Return the map and legend as on screen, at twice the size and without the cursor's marks."""
        image = QImage(self._picture.size() * 2, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(2)
        image.fill(QColor(theme.colors().surface))
        self.canvas.card.hide()
        self.canvas.annotations.current = self.canvas.annotations.hovered = None
        with QPainter(image) as painter:
            self._picture.render(painter, QPoint())
        self._show_current()
        return image

    def _toggle_regions(self) -> None:
        self.canvas.toggle_region_names()
        self.regions.toggle()

    def _show_scene(self, scene: Scene) -> None:
        self._scene = scene
        self.legend.show_keys(scene.color_by, scene.keys)
        self._stack.setCurrentWidget(self.placeholder if scene.positions is None else self.canvas)
        if scene.positions is not None:
            self.canvas.show_map(scene.positions, scene.regions, scene.marks)
            self._show_current()

    def _controls(self, commands: Actions) -> QWidget:
        self.views = Choice(["Behavior", "Topic"], ["Group by what the LLM did  V", "Group by subject  V"])
        self.views.chosen.connect(lambda index: self._maps.show(VIEWS[index]))
        self.texts = TextsPicker(self._session, self._maps)
        self.search = QueryBox(self._session, self._scope)
        self.color_by = NameBox("Color by")
        self.color_by.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.color_by.setMaxVisibleItems(20)
        self.color_by.setMaximumWidth(160)
        self._list_facets()
        self.color_by.currentIndexChanged.connect(self.redraw)
        self.tools = Choice(["Pan", "Lasso", "Box"], ["Drag to move", "Or Shift+drag", f"Or {CTRL}+drag"])
        self.tools.chosen.connect(self.canvas.set_tool)
        commands["fit"].setIconText("Fit")
        color_by = row(plain_label("Color", "muted"), self.color_by, spacing=4)
        fit = action_button(commands["fit"])
        return panel(row(self.views, self.texts, (self.search, 1), color_by, self.tools, fit, spacing=10))

    def _list_facets(self) -> None:
        kept = self.color_by.currentData()
        self.color_by.blockSignals(True)
        self.color_by.clear()
        for key in self._scope.color_keys:
            self.color_by.add_name(facet_title(key), key)
        self.color_by.setCurrentIndex(max(0, self.color_by.findData(kept)))
        self.color_by.blockSignals(False)

    def _follow_facets(self) -> None:
        if self._scope.color_keys != [self.color_by.itemData(at) for at in range(self.color_by.count())]:
            self._list_facets()
            self.redraw()

    def _explain(self) -> None:
        """Say why the map is missing or provisional, with the button that mends it."""
        view, shown = self._maps.view, self._maps.current
        problem = self._maps.problem
        self.notice.setVisible(shown is not None and shown.provisional)
        if problem is None:
            self.notice.say("This layout is provisional. Label away: the finished map will take its place.")
            waiting = "Reading the responses…" if view == BEHAVIOR else "The topic map is being computed."
            self.placeholder.say(f"{waiting}\nYou can read and label meanwhile.")
        else:
            retry = f"Compute the {view} map", lambda: self._maps.compute(view)
            self.notice.say(f"This layout is provisional, since the map was not finished. {problem}", *retry)
            self.placeholder.say(
                f"There is no {view} map yet. {problem}\n\nThe behavior map and labeling work without it. "
                "For another embedding model, a server or a column, choose View › Topic map’s model.",
                *retry,
            )

    def _show_current(self) -> None:
        point_of_row = self._session.responses.point_of_row
        nearest = point_of_row[[found for found, _ in self._neighbors.nearest]]
        # Where a response lies among the labeled ones would give the prediction away.
        current = None if self._session.blind else int(point_of_row[self._navigator.row])
        self.canvas.show_current(current, nearest)

    def _reveal_current(self) -> None:
        if not self._session.blind:
            self.canvas.reveal(self._session.responses.point_of_row[self._navigator.row])

    def _read_point(self, point: int) -> None:
        assert self._scene is not None
        self._navigator.go_to(int(self._scene.marks.row[point]))

    def _describe(self, point: int) -> tuple[str, str, str]:
        assert self._scene is not None
        found, count = int(self._scene.marks.row[point]), int(self._scene.marks.count[point])
        parts = [one_line(facet.name_of(found), 400) for facet in self._scene.facets.values()]
        if count > 1:
            parts.append(f"{count:,} identical")
        response = self._session.responses[found]
        if is_conversation(response):
            parts.append(f"{len(response.turns):,} turns")
        if of_texts := self._maps.current_of_texts:
            return " · ".join(parts), *of_texts.said_of(point)
        return " · ".join(parts), response.first_request, what_was_done(response)
