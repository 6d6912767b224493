"""The window itself, which shows the start screen, one project, a hand-out or a deck."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from grayzone.errors import GrayzoneError, file_errors
from grayzone.gui import preferences
from grayzone.gui.background.tasks import LatestTask
from grayzone.gui.maps.head_start import HeadStart
from grayzone.gui.sources.public_sets_dialog import PublicSetsDialog
from grayzone.gui.sources.removal import ask_what_to_remove
from grayzone.gui.widgets import dialogs, theme
from grayzone.gui.widgets.parts import button, panel, row
from grayzone.gui.widgets.tab_order import move_focus
from grayzone.gui.window.actions import DEBATE, GRADERS, MAP, Actions
from grayzone.gui.window.opener import Opener
from grayzone.gui.window.shortcut_sheet import ShortcutSheet
from grayzone.gui.window.start_screen import StartScreen
from grayzone.home import home
from grayzone.sources.study_files import DECK, RESULTS, study_kind
from grayzone.store.project_format import SUFFIX, is_project
from grayzone.strings import counted

if TYPE_CHECKING:
    from grayzone.gui.debate.study.sitting_view import SittingView
    from grayzone.gui.debate.tab import DebateTab
    from grayzone.gui.team.hand_out_view import HandOutView
    from grayzone.gui.window.workspace import Workspace
    from grayzone.project import Project

_RUBRIC_HINT = (
    "An LLM has graded every response: its verdict and reasons are under each. Label twenty, and the Graders "
    "tab shows where it disagrees with you."
)
_AGENTS_HINT = (
    "These agents are made up, and their runs and notes are model-written. Press Notes to see the notes’ "
    "themes, keep the good ones as tags, and then press Measure the rates."
)
_GRADERS_HINT = (
    "These scores are from a tiny model. Asked, it only guesses; a probe of its hidden states works."
)
_RANKING_HINT = (
    "These four models and their judge are made up, and the text is model-written. Answer twenty, then see "
    "the Rates tab."
)
_MODEL_SUFFIX = ".gzmodel"
_WHILE_SITTING = ("open", "open_deck", "close", "quit", "about", *(f"theme_{each}" for each in theme.CHOICES))


class MainWindow(QMainWindow):
    """The one window. It imports the core and pyqtgraph when first needed, so that it starts quickly."""

    def __init__(self) -> None:
        super().__init__()
        self.commands = Actions(self)
        self.workspace: Workspace | None = None
        self.hand_out: HandOutView | None = None
        self.lone_debate: DebateTab | None = None
        self.sitting_view: SittingView | None = None
        self.start_screen = StartScreen(self.commands)
        self.start_screen.project_chosen.connect(self.open_project)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_screen)
        self._demo_task = LatestTask(self)
        self.head_start = HeadStart(self)
        self.opener = Opener(self)
        self.opener.failed.connect(self.start_screen.refresh)
        self.opener.progressed.connect(self._show_progress)
        self.setCentralWidget(self._pages)
        self.setAcceptDrops(True)
        self.commands.bind(
            self,
            open=self._browse,
            open_folder=lambda: self.open_paths(dialogs.ask_open_folder(self, "Open a folder of responses")),
            demo=partial(self._open_demo, "refusal", MAP),
            agents_demo=partial(self._open_demo, "agents", MAP, _AGENTS_HINT),
            rubric_demo=partial(self._open_demo, "refusal", MAP, _RUBRIC_HINT, meaning=True),
            honesty_demo=partial(self._open_demo, "honesty", GRADERS, _GRADERS_HINT),
            ratings_demo=partial(self._open_demo, "ratings", MAP, _RANKING_HINT),
            pairs_demo=partial(self._open_demo, "pairs", MAP, _RANKING_HINT),
            public_sets=lambda: PublicSetsDialog(self, self.open_paths).open(),
            pixel_game=self._play,
            study=lambda: self._show_study([]),
            open_deck=self._browse_for_deck,
            sample=self._open_sample,
            about=lambda: dialogs.show_about(self),
            quit=self.close,
            shortcuts=lambda: ShortcutSheet(self, self.commands.offered if self.hand_out else None).exec(),
            **{f"theme_{choice}": partial(theme.choose_theme, choice) for choice in theme.CHOICES},
        )
        self.commands.make_choice([f"theme_{each}" for each in theme.CHOICES], f"theme_{theme.choice()}")
        self.resize(self.screen().availableSize().boundedTo(QSize(1600, 1000)))
        self.close_project()

    def show_where_left(self) -> None:
        was_placed = self.restoreGeometry(QByteArray.fromHex(preferences.get("geometry").encode()))
        # With its title bar, a window as tall as the screen would hang over the edge.
        if not was_placed and self.height() == self.screen().availableSize().height():
            self.showMaximized()
        else:
            self.show()

    def warm_up(self) -> None:
        """Get ready for a project while the user is still choosing one. Decks and hand-outs have no map."""
        self.opener.warm_up()
        if self.sitting_view is None and self.hand_out is None:
            self.head_start.start()

    def open_paths(self, paths: list[Path], *, dropped: bool = False) -> None:
        """Open a project or a study's files, or preview responses. Dropped ones join the open project."""
        if self.workspace is not None and self.workspace.team.offer_to_take_back(paths):
            return
        kinds = {path: study_kind(path) for path in paths}
        if RESULTS in kinds.values():
            self._show_study(list(paths))
        elif DECK in kinds.values():
            if len(paths) > 1:
                raise GrayzoneError("Open one deck on its own.")
            self._open_deck(paths[0])
        elif any(path.suffix.lower() == _MODEL_SUFFIX for path in paths):
            from grayzone.gui.window.label_log import SavedModelDialog

            if len(paths) > 1:
                raise GrayzoneError("Open one predictor on its own. It then asks for the log to label.")
            SavedModelDialog(self, paths[0]).open()
        elif any(map(is_project, paths)):
            if len(paths) > 1:
                raise GrayzoneError("Open one project on its own, or any number of files of responses.")
            self.open_project(paths[0])
        elif dropped and self.workspace is not None and self.commands["add_files"].isEnabled():
            self.workspace.adding.preview(paths, dropped=True)
        elif paths:
            self.opener.preview(self, paths, lambda path: self.open_project(path, new=True))

    def open_project(
        self, path: Path, *, new: bool = False, page: str = MAP, message: str = "", keep_row: bool = False
    ) -> None:
        """Start opening a project. What is on screen stays in use until the project has been read."""
        self.start_screen.show_wait(f"Opening {path.stem}…")
        self.opener.open(path, partial(self._show_project, path.stem, new, page, message, keep_row))

    def _show_progress(self, words: str) -> None:
        self.start_screen.show_wait(words)
        if self.workspace is not None:
            self.workspace.message.setText(words)

    def close_project(self) -> bool:
        self.opener.cancel()
        # At most one is open. Those with labels may refuse, for the sake of an unsaved note.
        if (labeling := self.workspace or self.hand_out) and not labeling.shut():
            return False
        if self.lone_debate is not None:
            self.lone_debate.shut()
        if view := labeling or self.lone_debate or self.sitting_view:
            self._pages.removeWidget(view)
            view.deleteLater()
        self.workspace = self.hand_out = self.lone_debate = self.sitting_view = None
        self.commands.release(keep=self)
        self.start_screen.refresh()
        self.setWindowTitle("Grayzone")
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        preferences.put("geometry", bytes(self.saveGeometry().data()).hex())
        event.setAccepted(self.close_project())
        if event.isAccepted():
            self._demo_task.abandon()
            self.head_start.job.stop()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.open_paths([Path(url.toLocalFile()) for url in urls if url.isLocalFile()], dropped=True)

    def _show_project(
        self, name: str, new: bool, page: str, message: str, keep_row: bool, project: "Project"
    ) -> None:
        row = self.workspace.map_tab.navigator.row if keep_row and self.workspace else None
        known = len(self.workspace.session.responses) if self.workspace else 0
        added_files = self.workspace is not None and self.workspace.added_files
        choices = self.workspace.rate_choices if keep_row and self.workspace else None
        left_out = self.workspace.adding.left_out if added_files and self.workspace else ""
        if not self.close_project():
            project.close()
            return
        self.setWindowTitle(f"{name} — Grayzone")
        from grayzone.project.team_views import TeamViews

        if TeamViews.of(project).handed_out is not None:
            self._show_hand_out(project)
            return
        from grayzone.gui.window.workspace import Workspace
        from grayzone.project.labels import Labels

        workspace = self.workspace = Workspace(self._pages, project, self.commands, new=new)
        if choices:
            workspace.rate_choices.take_over(choices)
        self.head_start.give_way_to(workspace.maps.job)
        if row is not None:
            workspace.map_tab.navigator.go_to(row)
            # Rows that came unasked must not take the reader from under the next key.
            if added_files:
                workspace.map_tab.navigator.go_to_added(known)
        self.commands.bind(workspace, close=self.close_project, remove_file=self._remove_file)
        self._pages.addWidget(workspace)
        workspace.adding.new_project_asked.connect(self.open_paths)
        workspace.team.offered.connect(workspace.note)
        workspace.session.project_made.connect(self._open_made, Qt.ConnectionType.QueuedConnection)
        workspace.outdated.connect(self._reopen, Qt.ConnectionType.QueuedConnection)
        self.start_screen.show_wait(f"Opening {name}…")

        def show() -> None:
            if workspace is self.workspace:
                self._pages.setCurrentWidget(workspace)
                self.commands[f"page_{page}"].trigger()
                workspace.take_focus()
                is_grown = row is not None and known < len(workspace.session.responses)
                if message:
                    (workspace.message.setText if is_grown else workspace.note)(message)
                if left_out:
                    workspace.note(left_out)
                if is_grown or Labels.of(project).audits():
                    workspace.news.tell(known if is_grown else None)

        # Building and showing each take several frames, so the window gets a turn in between.
        QTimer.singleShot(10, workspace, show)

    def _remove_file(self) -> None:
        assert self.workspace is not None
        path = self.workspace.session.project.path
        # The project is closed first, since every panel and job holds rows by their numbers.
        if (names := ask_what_to_remove(self, self.workspace.session)) and self.close_project():
            removed = names[0] if len(names) == 1 else counted(len(names), "file")
            self.start_screen.show_wait(f"Removing {removed}…")
            show = partial(self._show_project, path.stem, False, MAP, f"Removed {removed}.", False)
            self.opener.open(path, show, remove=names)

    def _show_hand_out(self, project: "Project") -> None:
        from grayzone.gui.team.hand_out_view import HandOutView

        self.head_start.job.stop()
        view = self.hand_out = HandOutView(self._pages, project, self.commands)
        self.commands.bind(view, close=self.close_project)
        view.reopen.connect(self._reopen_hand_out, Qt.ConnectionType.QueuedConnection)
        self._pages.setCurrentIndex(self._pages.addWidget(view))
        view.take_focus()

    def _reopen_hand_out(self, path: Path) -> None:
        if self.hand_out is not None and not self.opener.busy and QApplication.activeModalWidget() is None:
            self.open_project(path)

    def _reopen(self, message: str) -> None:
        if self.workspace is not None and self.workspace.session.is_outdated and not self.opener.busy:
            session = self.workspace.session
            self.open_project(session.project.path, message=message, keep_row=not session.was_replaced)

    def _play(self) -> None:
        is_new = self.workspace is None and self.lone_debate is None
        if tab := self._show_debate():
            tab.setCurrentWidget(tab.game)
            if is_new:
                tab.game.deal()

    def _show_study(self, results: list[Path]) -> None:
        if tab := self._show_debate(on_study=True):
            tab.study.content.add(results)

    def _show_debate(self, *, on_study: bool = False) -> "DebateTab | None":
        """Show the project's Debate tab, or one on its own. Return None if what is open stays open."""
        from grayzone.gui.debate.tab import DebateTab

        if self.workspace is not None:
            if not (page := self.commands[f"page_{DEBATE}"]).isEnabled():
                raise GrayzoneError("The Debate tab is closed during an audit.")
            page.trigger()
        elif self.lone_debate is None and self.close_project():
            self.lone_debate = DebateTab(self.commands["open_deck"].trigger)
            back = button("Back to the start", self.close_project)
            self.lone_debate.setCornerWidget(panel(row(back, margin=2)))
            self.commands.bind(self.lone_debate, close=self.close_project)
            self._pages.addWidget(self.lone_debate)
        tab = self.workspace.debate.content if self.workspace else self.lone_debate
        # Before it shows, since the game starts its dealer on being seen.
        if tab is not None and on_study:
            tab.setCurrentWidget(tab.study)
        if self.lone_debate is not None:
            self._pages.setCurrentWidget(self.lone_debate)
        return tab

    def _browse_for_deck(self) -> None:
        for path in dialogs.ask_open_paths(self, "Open a deck", [".jsonl"])[:1]:
            self._open_deck(path)

    def _open_deck(self, path: Path) -> None:
        from grayzone.debate.study.decks import read_deck
        from grayzone.gui.debate.study.sitting_view import SittingView

        deck = read_deck(path)
        if self.close_project():
            self.head_start.job.stop()
            view = self.sitting_view = SittingView(deck, path, self.close_project)
            self.commands.bind(view, close=self.close_project)
            self.commands.offer_only(_WHILE_SITTING)
            self.setWindowTitle(f"{path.stem} — Grayzone")
            self._pages.setCurrentIndex(self._pages.addWidget(view))
            view.participant.setFocus()

    def _browse(self) -> None:
        from grayzone.sources.opening import SUFFIXES

        self.open_paths(
            dialogs.ask_open_paths(self, "Open responses or a project", [*SUFFIXES, SUFFIX, _MODEL_SUFFIX])
        )

    def _open_made(self, path: Path) -> None:
        self.open_project(path, new=True)

    def _open_sample(self) -> None:
        def write() -> list[Path]:
            from grayzone.demo import write_sample

            return write_sample(home() / "sample")

        if not self._demo_task.busy:
            self._demo_task.run(write, self.open_paths)

    def _open_demo(self, question: str, page: str, hint: str = "", *, meaning: bool = False) -> None:
        path = home() / f"{question} demo{SUFFIX}"

        def make() -> None:
            from grayzone.demo import ask_question_of_meaning, create_demo, leave_question_of_meaning

            with file_errors(f"make the folder {path.parent}"):
                path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                create_demo(path, question)
            elif question == "refusal" and not meaning:
                leave_question_of_meaning(path)
            if meaning:
                ask_question_of_meaning(path)

        if not self._demo_task.busy:
            self.start_screen.show_wait("Opening the demo…")
            show = partial(self.open_project, path, page=page, message=hint)
            self._demo_task.run(make, lambda _: show(), on_failure=self.start_screen.refresh)
