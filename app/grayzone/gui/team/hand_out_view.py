"""What a colleague sees of a hand-out, in place of the workspace."""

from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QProgressBar, QStackedWidget, QWidget

from grayzone.atomic import takes_new_files
from grayzone.gui import preferences
from grayzone.gui.labeling.choices import choices_for, first_hint
from grayzone.gui.labeling.class_buttons import ClassButtons
from grayzone.gui.labeling.commands import LabelingCommands
from grayzone.gui.labeling.reader import Reader, may_close
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope
from grayzone.gui.team.hand_out_navigator import HandOutNavigator
from grayzone.gui.team.last_screen import LastScreen
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.parts import STRETCH, Notice, button, column, named, panel, row
from grayzone.gui.widgets.text import HELP_KEY, ElidedLabel, plain_label
from grayzone.gui.window.actions import ANSWER_KEYS, Actions
from grayzone.project import Project
from grayzone.project.file_state import FileState
from grayzone.project.team_views import TeamViews
from grayzone.store.project_format import SUFFIX
from grayzone.strings import counted

_ALWAYS = ("open", "close", "quit", "theme_system", "theme_light", "theme_dark", "shortcuts", "about")
_RETRACING = ("undo", "redo")
_WRITING = (*(f"class_{key}" for key in ANSWER_KEYS), "unlabel", "note")


class HandOutView(QWidget):
    reopen = Signal(Path)  # The file was replaced, or the work goes on in a copy.

    def __init__(self, parent: QWidget, project: Project, commands: Actions) -> None:
        super().__init__(parent)
        hand_out = TeamViews.of(project).handed_out
        assert hand_out is not None
        self._commands, self._sender = commands, hand_out.sender
        # SQLite writes its journal beside the file.
        self._is_read_only = FileState.of(project).is_read_only or not takes_new_files(project.path.parent)
        self._needs_name = not (hand_out.recipient or self._is_read_only)
        self.session = session = Session(project, self, predicts=False)
        scope = Scope(session)
        self.navigator = navigator = HandOutNavigator(session, scope)
        labeling = LabelingCommands(session, scope, navigator, commands)
        self.reader = Reader(
            None, session, [navigator], ClassButtons(session, brief=True), commands, may_add_tags=False
        )
        self.reader.answer.chosen.connect(labeling.label)
        self.reader.tags.confirmed.connect(labeling.confirm_tags)
        self.rubric = named(QPlainTextEdit(readOnly=True), "Rubric")
        self.rubric.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.rubric.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.rubric.document().setDocumentMargin(10)
        self.reader.add_beside(self.rubric, 1)
        self.reader.add_moves()
        self.reader.show_responses()
        self._show_rubric()
        session.rubric_changed.connect(self._show_rubric)
        self._writing = [*_WRITING, *commands.bound_by(self.reader.citation)]
        self._reading = ["next", "skip", *commands.bound_by(self.reader.side.view)]
        self.last_screen = LastScreen(session, navigator, hand_out.sender)
        self.name = named(QLineEdit(project.labeler), "Your name")
        self._name_page = self._ask_for_name()
        self.pages = QStackedWidget()
        for page in (self.reader, self.last_screen, self._name_page):
            self.pages.addWidget(page)
        self.origin = ElidedLabel(role="muted")
        self.place, self.tally = plain_label(role="heading"), plain_label(role="muted")
        self.progress = named(QProgressBar(textVisible=False, maximum=len(session.responses)), "Labeled")
        self.progress.setFixedHeight(4)
        self.finish_button = button("Finish", self._finish)
        self.finish_button.setToolTip("See your answers, and what to send back")
        self._hint = f"{first_hint(session)} {HELP_KEY} lists all keys."
        self.message = ElidedLabel(self._hint)
        self.banner = Notice()
        self.banner.say(
            "This file is read-only, as attachments often are, so it cannot take your labels.",
            "Save a copy to work on…",
            self._save_copy,
        )
        about = column(ElidedLabel(project.question, "heading"), self.origin, spacing=0)
        top = row((about, 1), self.tally, self.place, self.finish_button, spacing=14)
        self.setLayout(column(top, self.progress, self.banner, (self.pages, 1), self.message, margin=10))
        self.banner.setVisible(self._is_read_only)
        for editor in (
            self.reader.answer,
            self.reader.tags,
            self.reader.tags.foot,
            self.reader.note,
            self.finish_button,
        ):
            editor.setEnabled(not self._is_read_only)
        session.announced.connect(self.message.setText)
        session.outdated.connect(lambda: self.reopen.emit(project.path))
        session.labels_changed.connect(self._show_progress)
        navigator.moved.connect(self._turn)
        navigator.finished.connect(self._turn)
        commands.bind(self, next=navigator.step)
        commands.offer_only([*_ALWAYS, *_RETRACING, *self._writing, *self._reading, "back"])
        if navigator.is_finished or self._needs_name or self._is_read_only:
            self.message.setText("")
        self._turn()

    def take_focus(self) -> None:
        if (page := self.pages.currentWidget()) is not None:
            page.setFocus()

    def shut(self) -> bool:
        """Close the file, unless a note is unsaved and the user would rather stay."""
        if not may_close(self, self.reader.save):
            return False
        self.session.close()
        return True

    def _show_rubric(self) -> None:
        rubric = self.session.project.rubric
        answers = choices_for(self.session, self.navigator.row).explained(rubric)
        guidance = ["Guidance:", *filter(None, rubric.guidance.splitlines())] if rubric.guidance else []
        # A paragraph for each line, since definitions wrap.
        paragraphs = [f"Question: {rubric.title}", *answers, *guidance, *map(str, rubric.examples)]
        self.rubric.setPlainText("\n\n".join(paragraphs))

    def _ask_for_name(self) -> QWidget:
        rows = counted(len(self.session.responses), self.session.responses.noun)
        words = plain_label(f"{self._sender} asks you to label {rows}. What name should your labels carry?")
        words.setWordWrap(True)
        self.name.selectAll()
        self.name.returnPressed.connect(self._take_name)
        form = panel(column(words, row((self.name, 1), button("Start", self._take_name, "primary"))))
        form.setFixedWidth(480)
        page = panel(column(STRETCH, row(STRETCH, form, STRETCH), STRETCH, STRETCH))
        page.setFocusProxy(self.name)
        return page

    def _take_name(self) -> None:
        project = self.session.project
        TeamViews.of(project).receive(self.name.text())
        self.session.set_labeler(project.labeler)
        if not preferences.get("labeler"):
            preferences.put("labeler", project.labeler)
        self._needs_name = False
        self.message.setText(self._hint)
        self._turn()

    def _finish(self) -> None:
        self.message.setText("")
        self.navigator.finish()

    def _turn(self) -> None:
        """Show the page that is due, and let keys act only on what is in sight."""
        page: QWidget = self._name_page if self._needs_name else self.reader
        if self.navigator.is_finished and not self._needs_name:
            # The screen says that the notes are in the file, so it must not show if they are not.
            self.navigator.is_finished = False
            self.reader.save()
            self.navigator.is_finished, page = True, self.last_screen
            self.last_screen.refresh()
        self.pages.setCurrentWidget(page)
        self.take_focus()
        self.finish_button.setVisible(page is self.reader)
        withheld = [] if page is self.reader else [*self._writing, *self._reading]
        if self._is_read_only or self._needs_name:
            withheld += [*self._writing, *_RETRACING, *["back"] * self._needs_name]
        self._commands.withhold(withheld)
        self._commands.allow(back=self.navigator.can_go_back)
        self._show_progress()

    def _show_progress(self) -> None:
        total, is_reading = len(self.session.responses), self.pages.currentWidget() is self.reader
        done = total - len(self.navigator.unlabeled())
        whose = "" if self._needs_name else f" · Labeling as {self.session.project.labeler}"
        self.origin.setText(f"From {self._sender}{whose}")
        self.place.setText(f"{self.navigator.row + 1:,} of {total:,}" if is_reading else "")
        self.tally.setText(f"{done:,} labeled" if is_reading else "")
        self.progress.setValue(done)

    def _save_copy(self) -> None:
        project = self.session.project
        documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
        suggestion = (documents if documents.is_dir() else Path.home()) / project.path.name
        if path := dialogs.ask_save_path(self, "Save a copy", suggestion, {SUFFIX: "Grayzone project"}):
            TeamViews.of(project).copy_hand_out(path)
            self.reopen.emit(path)
