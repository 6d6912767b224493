"""The notes and their themes, which take the map's place beside the reader."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QPlainTextEdit, QSizePolicy, QToolButton, QWidget

from grayzone.gui.background.jobs import JobBar
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.session import Session
from grayzone.gui.themes.desk import Desk
from grayzone.gui.themes.lists import LinesTable
from grayzone.gui.themes.naming import Naming
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.name_box import NameBox
from grayzone.gui.widgets.parts import STRETCH, Notice, button, column, menu_button, named, row
from grayzone.gui.widgets.text import ElidedLabel, excerpt, plain_caption, plain_label
from grayzone.gui.window.actions import Actions
from grayzone.project.file_state import FileState
from grayzone.project.labels import Labels
from grayzone.project.themes import ThemeCalls
from grayzone.store.kinds import Tags
from grayzone.store.row_texts import ALL_NOTES
from grayzone.strings import counted
from grayzone.themes.board import NO_THEME, Theme

_COUNTS = (2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 30)
_NO_NOTES = "No notes yet. Press N to note what went wrong in a row, or have an LLM take notes."
_NEXT_STEP = "Next, tag random rows: only those give rates. About 30 are enough for a first table."
_FITS_A_LINE, _MOST_SHOWN = 60, 5000
_DROPPED = "(no theme)"


class ThemesPanel(QWidget):
    rows_chosen = Signal(list)
    kept = Signal()
    measure_asked = Signal()

    def __init__(self, session: Session, navigator: Navigator, commands: Actions) -> None:
        super().__init__()
        self._session, self._navigator = session, navigator
        self.desk = desk = Desk(session)
        self._themes: list[Theme] = []  # Below the table's first line, which is of all notes.
        self._notes: Sequence[int] = []
        self._chosen: list[str] = []
        self._ticks: dict[str, bool] = {}
        self._is_filling = self._shows_authors = False

        self.source = NameBox("Themes of")
        self.source.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.source.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.source.activated.connect(lambda at: desk.choose(self.source.itemData(at)))
        self.regroup = menu_button("Group again")
        self.regroup.menu().addAction("As suits the notes", partial(desk.regroup, None))
        for count in _COUNTS:
            self.regroup.menu().addAction(f"Into {count} themes", partial(desk.regroup, count))
        self.naming = Naming(self, session, desk)
        self.llm = menu_button("LLM")
        self.llm.menu().addAction(commands["describe"])
        self.propose = self.llm.menu().addAction("Have an LLM propose names…", self.naming.ask)
        self.outlook = ElidedLabel(role="muted")

        self.themes = LinesTable("Themes", {"Theme": 18, "Notes": 4, "Typical notes": 10})
        self.themes.lines.is_ticked = self._is_ticked
        self.themes.lines.ticked.connect(self._tick)
        self.themes.selectionModel().selectionChanged.connect(self._follow_themes)
        self.rename = button("Rename…", self._rename)
        self.themes.doubleClicked.connect(lambda _: self.rename.click())
        self.merge = self._menu("Merge into", self._merge)
        self.split = button("Split", lambda: desk.split(self._chosen[0]))
        self.drop = button("Drop", partial(self._merge, NO_THEME))
        self.undo = button("Undo", desk.undo)
        self.undo.setToolTip("Take back the last change to the themes")
        self.keep = button("", self._keep, "primary")
        self.keep.setToolTip("Make a tag of each ticked theme, and give it to the rows that people noted")
        self.themes.keys = {
            Qt.Key.Key_F2: self.rename.click,
            Qt.Key.Key_Delete: self.drop.click,
            Qt.Key.Key_Space: self._tick_chosen,
        }

        self.next_step = Notice()
        self.next_step.say(_NEXT_STEP, "Measure the rates", self.measure_asked.emit)
        session.labels_changed.connect(self._offer_audit)

        self.heading = ElidedLabel(role="muted")
        self.notes = LinesTable("Notes", {"Row": 4, "Note": 10, "Theme": 11, "By": 8})
        self.notes.horizontalHeader().setStretchLastSection(False)
        self.notes.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.notes.selectionModel().selectionChanged.connect(self._follow_notes)
        self.notes.clicked.connect(self._follow_notes)
        self.notes.keys = {Qt.Key.Key_Delete: partial(self._move, NO_THEME)}
        self.whole_note = named(QPlainTextEdit(readOnly=True), "The note on this row")
        self.whole_note.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 12)
        self.whole_note.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.whole_note.setPlaceholderText("Click a note to see all of it, and its row.")
        self.whole_note.hide()
        navigator.moved.connect(self.whole_note.clear)
        self.move_to = self._menu("Move to", self._move)
        self.read = button("Read these rows", self._read)

        edits = row(self.rename, self.merge, self.split, self.drop, self.undo, STRETCH, self.keep, spacing=4)
        progress = JobBar(desk.job)
        self.outlook.setMinimumHeight(progress.sizeHint().height())  # The lists must not jump under a click.
        self.setLayout(
            column(
                row(plain_label("Themes of"), (self.source, 1), self.regroup, self.llm),
                row((self.outlook, 1), progress, JobBar(self.naming.job)),
                (self.themes, 3),
                edits,
                self.next_step,
                row((self.heading, 1), self.move_to, self.read, spacing=4),
                (self.notes, 2),
                self.whole_note,
            )
        )
        desk.changed.connect(self._fill)
        self._fill()

    def shut(self) -> None:
        self.desk.job.stop()
        self.naming.job.stop()

    def showEvent(self, event: QShowEvent) -> None:
        self.desk.is_wanted = True
        self.desk.refresh()
        self._offer_audit()

    def hideEvent(self, event: QHideEvent) -> None:
        self.desk.is_wanted = False

    def _offer_audit(self) -> None:
        """Lead from the tags to their first audit, since rows that the queue serves give no rates."""
        project, answers = self._session.project, self._session.answers
        has_tags = isinstance(answers.kind, Tags) and bool(answers.own_classes)
        self.next_step.setVisible(
            has_tags
            and not (Labels.of(project).audits() or answers.read.all() or FileState.of(project).is_read_only)
        )

    def _menu(self, caption: str, act: Callable[[str], None]) -> QToolButton:
        """Make a button that lists the themes, as they are when it is pressed."""
        made = menu_button(caption)
        menu = made.menu()

        def fill() -> None:
            menu.clear()
            for theme in self.desk.board.named:
                if [theme.name] != self._chosen:
                    menu.addAction(plain_caption(theme.name), partial(act, theme.name))
            if made is self.move_to:
                menu.addSeparator()
                menu.addAction("A new theme…", self._move_to_new)
                menu.addAction("No theme", partial(act, NO_THEME))

        menu.aboutToShow.connect(fill)
        return made

    def _fill(self) -> None:
        board = self.desk.board
        if [self.source.itemData(at) for at in range(self.source.count())] != [
            each.of for each in self.desk.sources
        ]:
            self.source.clear()
            for each in self.desk.sources:
                self.source.add_name(each.label, each.of)
        self.source.setCurrentIndex(self.source.findData(board.of))
        self.outlook.setText(board.outlook() if board.themes else "" if board.notes else _NO_NOTES)
        # Among the notes, an LLM's must be marked as such. The other sources say whose they are.
        authors = {note.author if note.by_person else None for note in board.notes}
        self._shows_authors = len(authors) > 1 or (None in authors and board.of == ALL_NOTES)
        self.whole_note.setVisible(any(len(note.text) > _FITS_A_LINE for note in board.notes))
        self._themes = themes = [*board.named, *(x for x in board.themes if x.name == NO_THEME and x.notes)]
        typical = [" · ".join(text[:200] for text in board.typical(each.name)) for each in themes]

        def line(at: int) -> tuple[str, str, str]:
            if at == 0:
                return "All notes", f"{len(board.notes):,}", ""
            theme = themes[at - 1]
            return theme.name or _DROPPED, f"{len(theme.notes):,}", theme.definition or typical[at - 1]

        self._is_filling, scrolled = True, self.themes.verticalScrollBar().value()
        self.themes.lines.show(len(themes) + 1, line)
        self.themes.setMaximumHeight((max(len(themes), 5) + 3) * self.themes.rowHeight(0))
        flag = QItemSelectionModel.SelectionFlag
        for at in [at for at, each in enumerate(themes, 1) if each.name in self._chosen] or [0]:
            self.themes.selectionModel().setCurrentIndex(
                self.themes.lines.index(at, 0), flag.Select | flag.Rows
            )
        self.themes.verticalScrollBar().setValue(scrolled)
        self._is_filling, scrolled = False, self.notes.verticalScrollBar().value()
        self._list_notes()
        self.notes.verticalScrollBar().setValue(scrolled)

    def _follow_themes(self) -> None:
        if not self._is_filling:
            self._list_notes()
            if len(self._chosen) == 1:
                self._open_note(0)

    def _list_notes(self) -> None:
        board = self.desk.board
        chosen = [self._themes[at - 1] for at in self.themes.chosen if at]
        self._chosen = [theme.name for theme in chosen]
        self._notes = notes = [at for x in chosen for at in x.notes] or range(len(board.notes))[::-1]
        theme_of: dict[int, str] = {}
        for theme in board.themes:
            theme_of.update(dict.fromkeys(theme.notes, theme.name))

        def line(at: int) -> tuple[str, str, str, str]:
            note = board.notes[notes[at]]
            return str(note.row), note.text, theme_of.get(notes[at], ""), note.author

        self.notes.lines.show(len(notes), line)
        self.notes.setColumnHidden(2, len(chosen) == 1)
        self.notes.setColumnHidden(3, not self._shows_authors)
        order = "the most typical first" if chosen else "the latest first"
        self.heading.setText(f"{counted(len(notes), 'note')}, {order}" if notes else "")
        self._enable()

    def _follow_notes(self) -> None:
        if len(chosen := self.notes.chosen) == 1:
            self._open_note(chosen[0])
        self._enable()

    def _open_note(self, line: int) -> None:
        """Read a note's row, and show the note whole."""
        note = self.desk.board.notes[self._notes[line]]
        self._navigator.go_to(note.row)
        self.whole_note.setPlainText(excerpt(note.text, _MOST_SHOWN, _MOST_SHOWN))

    def _enable(self) -> None:
        board, chosen = self.desk.board, self._chosen
        is_one, ticked = len(chosen) == 1, self._ticked()
        self.rename.setEnabled(is_one and NO_THEME not in chosen)
        self.merge.setEnabled(bool(chosen) and len(self._themes) > 1)
        self.split.setEnabled(is_one and len(self._notes) > 1 and not self.desk.job.running)
        self.drop.setEnabled(bool(chosen) and chosen != [NO_THEME])
        self.undo.setEnabled(self.desk.can_undo)
        self.propose.setEnabled(bool(board.named))
        self.regroup.setEnabled(bool(board.notes))
        self.move_to.setEnabled(bool(self.notes.chosen and board.themes))
        self.read.setEnabled(bool(self._notes))
        captions = {0: "Keep as tags", 1: "Keep 1 as a tag"}
        self.keep.setText(captions.get(len(ticked), f"Keep {len(ticked)} as tags"))
        self.keep.setEnabled(bool(ticked))

    def _ticked(self) -> list[str]:
        return [theme.name for line, theme in enumerate(self._themes, 1) if self._is_ticked(line)]

    def _is_ticked(self, line: int) -> bool | None:
        """Say whether a line's theme is to be kept. By default it is, if it recurs and is no tag yet."""
        if not 0 < line <= len(self._themes) or (theme := self._themes[line - 1]).name == NO_THEME:
            return None
        is_usual = theme.recurs and theme.name not in self._session.answers.names
        return self._ticks.get(theme.name, is_usual)

    def _tick(self, line: int) -> None:
        self._ticks[self._themes[line - 1].name] = not self._is_ticked(line)
        self._enable()

    def _tick_chosen(self) -> None:
        for line in filter(None, self.themes.chosen):
            self._tick(line)
        self.themes.viewport().update()

    def _rename(self) -> None:
        (name,) = self._chosen
        if (new := dialogs.ask_text(self, "Rename theme", "Name of the theme:", name)) and new != name:
            board = self.desk.board.renamed(name, new)
            self._chosen = [new]
            if name in self._ticks:
                self._ticks[new] = self._ticks.pop(name)
            self.desk.edit(lambda _: board)

    def _merge(self, into: str) -> None:
        names, self._chosen = self._chosen, [into] if into != NO_THEME else []
        self.desk.edit(lambda board: board.merged(names, into))

    def _move(self, into: str) -> None:
        if self.desk.board.themes and (notes := [self._notes[at] for at in self.notes.chosen]):
            self.desk.edit(lambda board: board.with_moved(notes, into))

    def _move_to_new(self) -> None:
        if name := dialogs.ask_text(self, "New theme", "Name of the theme:"):
            self._move(name)

    def _read(self) -> None:
        notes = self.desk.board.notes
        self.rows_chosen.emit(list(dict.fromkeys(notes[at].row for at in self._notes)))

    def _keep(self) -> None:
        board, names = self.desk.board, self._ticked()
        said = self._session.edit_many(lambda project: ThemeCalls.of(project).keep(board, names))
        self._ticks |= dict.fromkeys(names, False)
        self.desk.take_kept()
        self._session.announced.emit(said)
        self.kept.emit()
