"""The Map tab, which introduces the map, the table and the reader to each other."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from grayzone.arrays import Ints
from grayzone.gui.background.tasks import give_turn
from grayzone.gui.labeling.commands import LabelingCommands
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.labeling.reader_panel import ReaderPanel
from grayzone.gui.labeling.row_list import RowList
from grayzone.gui.maps.loader import MapLoader
from grayzone.gui.maps.neighbors import Neighbors
from grayzone.gui.maps.pane import MapPane
from grayzone.gui.maps.region_list import Entry
from grayzone.gui.maps.table import RowsTable
from grayzone.gui.session import Session
from grayzone.gui.subsets.contrast_panel import ContrastPanel
from grayzone.gui.subsets.query_box import QueryBox
from grayzone.gui.subsets.scope import Scope
from grayzone.gui.themes.panel import ThemesPanel
from grayzone.gui.widgets.lazy_tab import LazyTab
from grayzone.gui.widgets.parts import column, panel, row
from grayzone.gui.widgets.splitter import Splitter
from grayzone.gui.widgets.text import one_line, plain_label
from grayzone.gui.window.actions import MAP, Actions
from grayzone.strings import counted

_MAP_KEYS = ("switch_view", "zoom_in", "zoom_out", "fit", "region_names")


class MapTab(QWidget):
    """Gives most of its room to the map, or while `is_reading`, to the reader."""

    measure_asked = Signal()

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
        left.share(78, 22)
        both.share(*((50, 50) if session.responses.has_pairs else (67, 33)))
        self.list = RowList(session, self.navigator, self.table.rows_model)
        self.list_search, self.list_count = QueryBox(session, self.scope), plain_label(role="muted")
        self.list_count.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._beside = panel(column(self.list_search, self.list_count, (self.list, 1), spacing=4))
        self._beside.setFixedWidth(16 * self.fontMetrics().height())
        self.notes = LazyTab(self._build_notes)
        self.notes.hide()
        self.setLayout(row((self.notes, 1), self._beside, (both, 1), spacing=8, margin=8))
        self.setFocusProxy(self.reader)
        self.is_reading = self._is_typing = self._wants_notes = False
        self._region = ""  # The name of the region that was read last.
        self._was_reading: bool | None = None  # Before the worklist that is being followed.
        commands.bind(
            self,
            escape=self._escape,
            fill=lambda: self.set_reading(not self._left.isHidden()),
            notes=lambda: self.show_notes(not self.notes.isVisible()),
            search=self._search,
            list_down=partial(self._step, 1),
            list_up=partial(self._step, -1),
            region_next=partial(self.pane.regions.step, 1),
            region_back=partial(self.pane.regions.step, -1),
        )
        self.pane.regions.chosen.connect(self._read_region)
        self.pane.regions.listed.connect(self._arrange)
        self.contrast.entered.connect(self.setFocus)
        for box in (self.pane.search, self.list_search):
            box.field.returnPressed.connect(self._read_first_match)
            box.escaped.connect(self._end_search)
        self.navigator.worklist_changed.connect(self._follow_worklist)
        self.scope.chosen.connect(self.list.start_over)
        for changed in (self.scope.changed, self.scope.query_changed):
            changed.connect(self._arrange)
        self._arrange()

        # The map is redrawn a moment later, once for many changes, so that the next response shows first.
        self._pause = QTimer(self, singleShot=True)
        for signal in (self._pause.timeout, session.refitted):
            signal.connect(self._redraw)
        for signal in (self.scope.changed, maps.changed):
            signal.connect(self._redraw_soon)
        self.scope.chosen.connect(lambda: self._pause.start(15))
        self._redraw()

    def show_rows(self, rows: Ints | list[int], ranked: bool = False) -> None:
        """Come to the front with these rows listed for reading. A key still labels only the one on screen."""
        self._commands[f"page_{MAP}"].trigger()
        if self.navigator.worklist is not None:
            self.navigator.follow(None)
        if not self.scope.shown[rows].all():
            self.scope.clear_query()
        if ranked:
            self.table.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self.scope.select(rows, ranked=ranked)
        self.set_reading(True)
        if ranked:
            self.navigator.go_to(int(rows[0]))

    def set_reading(self, reading: bool) -> None:
        """Give the room to the reader, or back to the map."""
        self.is_reading, self._is_typing, self._wants_notes = reading, False, False
        if reading:
            self.labeling.aim(False)  # A key must not label a whole selection that is being read row by row.
        self.setFocus()
        self._arrange()

    def show_notes(self, shown: bool) -> None:
        """Put the notes and their themes beside the reader, or take them away."""
        self._commands[f"page_{MAP}"].trigger()
        self._wants_notes = shown
        if shown:
            self.labeling.aim(False)
        self.setFocus()
        self._arrange()

    def _build_notes(self) -> ThemesPanel:
        made = ThemesPanel(self._session, self.navigator, self._commands)
        made.rows_chosen.connect(self._read_noted)
        made.kept.connect(self.setFocus)
        made.measure_asked.connect(self.measure_asked)
        return made

    def _read_noted(self, rows: list[int]) -> None:
        self.show_rows(rows)
        if self.navigator.row not in rows:
            self.navigator.go_to(min(rows))

    def shut(self) -> None:
        self._pause.stop()
        if self.notes.built:
            self.notes.content.shut()
        self.contrast.shut()
        self.navigator.save_place()

    def _read_region(self, region: Entry) -> None:
        # The search may have changed since the region was listed.
        if not len(rows := region.rows[self.scope.shown[region.rows]]):
            return
        self._region = region.name
        self.show_rows(rows, ranked=True)
        self._session.announced.emit(
            f"The region {region.name}, typical rows first. ] reads the next region, and Esc shows the map."
        )

    def _redraw_soon(self) -> None:
        if not self._pause.isActive():
            # A small project's refit is about to end, and drawing twice would only hold it up.
            self._pause.start(200 if self._session.refitting and self._session.is_model_ready else 15)

    def _redraw(self) -> None:
        self._pause.stop()
        self.pane.redraw()
        self.table.rows_model.refresh()

    def _arrange(self) -> None:
        # The map, its legend and the table go by a pair's A and B, which an audit must not tell.
        may_show_map = not (self._session.blind and self._session.responses.has_pairs)
        has_notes = self._wants_notes and not self._session.blind
        scope, reading = self.scope, self.is_reading or has_notes or not may_show_map
        self._commands.allow(fill=may_show_map)
        has_rows = bool(scope.in_force.text or len(scope.selection))
        is_listed = reading and has_rows and self.navigator.worklist is None and not has_notes
        self._left.setVisible(not reading)
        self.notes.setVisible(has_notes)
        self._beside.setVisible(reading and (is_listed or self._is_typing or bool(scope.query)))
        self.list.setVisible(is_listed)
        listed = counted(len(scope.rows), self._session.responses.noun)
        region = f"{one_line(self._region, 30)}\n" if scope.is_ranked and len(scope.selection) else ""
        self.list_count.setText(f"{region}{listed} · ↑ ↓ step" if is_listed else "")
        self._commands.allow(**dict.fromkeys(("region_next", "region_back"), bool(self.pane.regions.entries)))
        self.navigator.step_in_list = partial(self._step, 1) if is_listed else None
        self._commands["fill"].setIconText("Map  (W)" if reading else "Read  (W)")
        self._commands.allow(list_down=is_listed, list_up=is_listed, **dict.fromkeys(_MAP_KEYS, not reading))

    def _follow_worklist(self) -> None:
        """Read a worklist in the reading layout, and afterward go back to the layout before it."""
        if self.navigator.worklist is not None:
            if self._was_reading is None:
                self._was_reading = self.is_reading
                self.set_reading(True)
        elif self._was_reading is not None:
            self.is_reading, self._was_reading = self._was_reading, None
        self._arrange()

    def _step(self, step: int) -> None:
        if (found := self.list.row_beside(step)) is None:
            self._session.announced.emit(f"This is the {'end' if step > 0 else 'start'} of the list.")
        else:
            self.navigator.go_to(found)

    def _search(self) -> None:
        self._is_typing = True
        self._arrange()
        box = self.list_search if self._left.isHidden() else self.pane.search
        box.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _end_search(self) -> None:
        self._is_typing = False
        self.setFocus()
        self._arrange()

    def _read_first_match(self) -> None:
        self._end_search()
        if self.scope.searching:
            QTimer.singleShot(30, self, self._read_first_match)
        elif self.scope.problem:
            # What is typed to mend it must not label a response.
            QTimer.singleShot(0, self, self._search)
        elif len(rows := self.scope.rows):
            # In a conversation, a search is as often meant for the one that is being read.
            here = self.navigator.row
            stays = here in rows and bool(self._session.responses[here].history)
            self.navigator.go_to(here if stays else int(rows[0]))

    def _escape(self) -> None:
        """Step out by one level: a text field, the notes, the selection, the search, a worklist, reading."""
        if isinstance(QApplication.focusWidget(), QLineEdit):
            self.setFocus()
        elif self.notes.isVisible():
            self.show_notes(False)
        elif len(self.scope.selection):
            if self.scope.is_ranked:
                self.set_reading(False)
            self.scope.select([])
        elif self.scope.query:
            self.scope.clear_query()
        elif self.navigator.worklist is not None:
            self.navigator.follow(None)
        else:
            self.set_reading(False)
