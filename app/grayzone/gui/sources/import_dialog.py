"""The preview in which columns are confirmed before files become a project."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui import preferences
from grayzone.gui.sources.column_choices import ColumnChoices
from grayzone.gui.sources.command_line import command_text
from grayzone.gui.sources.destination import Destination
from grayzone.gui.sources.encoding_box import encoding_box
from grayzone.gui.sources.pointing_page import PointingPage
from grayzone.gui.sources.question_choice import QuestionChoice
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.dialogs import Dialog
from grayzone.gui.widgets.parts import button, column, named, panel, row
from grayzone.gui.widgets.text import excerpt, one_line, plain_label
from grayzone.project import Project
from grayzone.project.imports import Imports
from grayzone.sources.decoding import NotTextError
from grayzone.sources.duplicates import RepeatedRows
from grayzone.sources.pointing.offers import offer_for_doubt, offer_for_refusal, picks_in
from grayzone.sources.pointing.picks import Picks
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.preview import Preview

_TO_POINTING, _TO_COLUMNS = "Point at the fields", "Show the columns"
_REPEATS = {"Skip the repeats": "skip", "Keep them": "keep"}
_REPEATS_ADVICE = "Keep them only if they are another run that gave the same replies: they then count twice."


class ImportDialog(Dialog):
    created = Signal(Path)

    def __init__(
        self,
        parent: QWidget,
        paths: list[Path],
        project: Project | None = None,
        offers: Sequence[QWidget] = (),
        why: str = "",
    ) -> None:
        """Preview files for a new project, or to add to `project`. `offers` are further buttons.

        `why` says what kept the files from being added unasked.
        """
        super().__init__(parent, "Add files" if project else "New project")
        self._project, self._paths, self._has_offers = project, paths, bool(offers)
        self._files: Preview | None = None
        self._why = why
        self._pairing: dict[str, Any] = {}
        self._pointer, self._cause, self._reading = Pointer(), "", object()
        self._task, self._trees = self.new_task(), self.new_task()
        self._summary = plain_label("Reading…", "heading")
        self.file_box = named(QComboBox(), "File to preview")
        self.file_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.format = plain_label(role="muted")
        self.as_pairs = QCheckBox("Keep two responses as a pair")
        self.as_pairs.setToolTip("For win rates. Otherwise each response is a row of its own")
        self.as_pairs.clicked.connect(self._read_as)
        self.encoding = encoding_box()
        self.encoding.currentIndexChanged.connect(self._read)
        self._encoding_choice = panel(row(plain_label("Encoding", "muted"), self.encoding, spacing=10))
        self.file_box.currentIndexChanged.connect(self._show_file)
        self.asked = QuestionChoice(project)
        self.columns = ColumnChoices(self.asked)
        self.columns.changed.connect(self._follow_labels)
        self.columns.confirmed.connect(self._go_on)
        self.columns.rows_counted.connect(self._summary.setText)
        self.columns.sides_chosen.connect(partial(self._read_as, True))
        self.columns.stacked.connect(self._show_files)
        self.columns.more.clicked.connect(self._encoding_choice.show)
        self.destination = Destination(paths)
        self.pointing = PointingPage(of_pairs=project is not None and project.responses.has_pairs)
        self.pointing.outdated.connect(self._outdate)
        self.pointing.pointed.connect(self._read_as_pointed)
        self.point_button = button(_TO_POINTING, self._turn_page)
        self.destination.textChanged.connect(self._show_command)
        self.columns.each_turn.toggled.connect(self._show_command)
        self.problem = plain_label(role="problem", wrap=True)
        self.create_button = button(
            "Add to the project" if project else "Create project", self._create, "primary"
        )
        self.create_button.setDefault(True)

        form = QFormLayout()
        form.addRow("Question", self.asked)
        form.addRow("Save as", row(self.destination, button("Browse…", self.destination.browse)))
        new_project = panel(form)
        form.setContentsMargins(0, 0, 0, 0)
        self.setLayout(
            column(
                row(
                    (self._summary, 1),
                    self.as_pairs,
                    self.format,
                    self.file_box,
                    self._encoding_choice,
                    spacing=10,
                ),
                (self.columns, 1),
                (self.pointing, 1),
                new_project,
                row(
                    (column(self.asked.classes, self.problem, spacing=0), 1),
                    *offers,
                    self.point_button,
                    button("Cancel", self.reject),
                    self.create_button,
                ),
                spacing=10,
                margin=16,
            )
        )
        self.resize(1200, 670)
        self.as_pairs.hide()
        self.pointing.hide()
        self._encoding_choice.hide()
        new_project.setVisible(project is None)
        self.finished.connect(self.deleteLater)
        self._read()

    def _show_options(self) -> None:
        self.columns.show_options()
        self._encoding_choice.show()

    def _read_as(self, as_pairs: bool, sides: list[str] | None = None) -> None:
        self._pairing = {"as_pairs": as_pairs, "sides": sides}
        self._read()

    def _outdate(self) -> None:
        """Forget the rows, and any reading under way, so that no project is made of them."""
        self._files, self._reading = None, object()
        self._summary.setText("Reading…")
        self.problem.clear()
        for widget in (self.columns, self.file_box, self.create_button, self.point_button):
            widget.setEnabled(False)

    def _read(self) -> None:
        self._outdate()
        self._show_command()
        paths, encoding, reading = self._paths, self.encoding.currentData(), self._reading
        preview = Imports.of(self._project).preview if self._project else partial(Preview, **self._pairing)
        read = partial(preview, paths, encoding, pointer=self._pointer)
        may_offer = not (self.pointing.picks or self._pairing)

        def work() -> tuple[Preview | GrayzoneError, tuple[Picks, str] | None]:
            try:
                files = read()
            except GrayzoneError as error:
                return error, offer_for_refusal(paths, error, encoding) if may_offer else None
            return files, offer_for_doubt(files, encoding) if may_offer else None

        def show(result: tuple[Preview | GrayzoneError, tuple[Picks, str] | None]) -> None:
            found, offer = result
            if reading is not self._reading:
                return None
            if offer:
                self._open_pointing(*offer)
                if self.pointing.pointer.paths:
                    return self._read_as_pointed()
            return self._show_files(found) if isinstance(found, Preview) else self._show_unread(found)

        self._task.run(work, show, on_failure=self.reject)

    def _show_unread(self, error: GrayzoneError) -> None:
        """Show why the files were not read. The preview stays open where paths or an encoding may help."""
        was_open = (
            self._has_offers or self.encoding.currentIndex() or self.file_box.count() or self.pointing.picks
        )
        if not (was_open or isinstance(error, NotTextError)):
            self.reject()
            raise error
        if self.pointing.isHidden():
            self._show_options()
        self._summary.setText("Not read")
        self.as_pairs.setVisible(bool(self._pairing))
        self.as_pairs.setChecked(bool(self._pairing.get("as_pairs")))
        self.point_button.setEnabled(bool(self.pointing.picks) and self.pointing.isHidden())
        self.pointing.show_rows(None)
        self.pointing.say_why(self._cause)
        if self._pointer.paths or self.pointing.isHidden() or not self._cause:
            self.problem.setText(excerpt(str(error), 400, 3))

    def _show_files(self, files: Preview) -> None:
        self._files, is_first = files, not self.file_box.count()
        shown = self.pointing.picks.path if self.pointing.picks else None
        at = next((at for at, given in enumerate(files.inputs) if given.table.path == shown), 0)
        with QSignalBlocker(self.file_box):
            self.file_box.clear()
            for given in files.inputs:
                self.file_box.addItem(f"{one_line(given.table.path.name, 40)} ({len(given.table.rows):,})")
            self.file_box.setCurrentIndex(min(files.unsure, default=at) if self.pointing.isHidden() else at)
        self.as_pairs.setChecked(files.has_pairs)
        self.as_pairs.setVisible(files.can_pair and self._project is None)
        self.columns.show_files(files, self.file_box.currentIndex(), suggest=self._project is None)
        self._show_format()
        self._show_pointed_rows()
        if (files.unsure and not shown) or any("encoding" in remark for remark in files.remarks):
            self._show_options()
        for widget in (self.columns, self.file_box, self.create_button, self.point_button):
            widget.setEnabled(True)
        self.problem.setText(self._why)
        if files.unsure and self._project:
            self.problem.setText("For scores of rows that the project has, use File → Add columns instead.")
        if is_first and not shown:
            (self.columns.confirm_button if files.unsure else self.create_button).setFocus()

    def _show_file(self, at: int) -> None:
        self.columns.go_to(at)
        self._show_format()
        if not self.pointing.isHidden():
            self._load_tree()

    def _turn_page(self) -> None:
        if self.pointing.isHidden() and self._files:
            self._load_tree()
        else:
            self._show_page(pointing=self.pointing.isHidden())

    def _show_page(self, *, pointing: bool) -> None:
        # One goes before the other comes, or the window would grow to hold both.
        (self.columns if pointing else self.pointing).hide()
        (self.pointing if pointing else self.columns).show()
        self.point_button.setText(_TO_COLUMNS if pointing else _TO_POINTING)

    def _load_tree(self) -> None:
        assert self._files is not None
        at, picks = self.file_box.currentIndex(), self.pointing.picks
        if picks and picks.path == self._files.inputs[at].table.path:
            return self._open_pointing(picks, self._cause)
        load = partial(picks_in, self._files, at, self.encoding.currentData())
        self.point_button.setText("Reading…")
        show = partial(self._open_pointing, cause=self._cause)
        self._trees.run(load, show, on_failure=partial(self._show_page, pointing=False))

    def _open_pointing(self, picks: Picks, cause: str) -> None:
        if self.pointing.picks and self._pointer.paths:
            picks.take_over(self.pointing.picks)
        is_new = self.pointing.isHidden()
        self._cause = cause
        self.pointing.show_file(picks)
        self.pointing.say_why(cause)
        self._show_page(pointing=True)
        self._show_command()
        self._show_pointed_rows()
        if is_new:
            self.pointing.tree.setFocus()

    def _read_as_pointed(self) -> None:
        self._pointer = self.pointing.pointer
        if self._pointer.finds_responses:
            self._pairing = {}
        self._read()

    def _show_pointed_rows(self) -> None:
        if (files := self._files) is not None and self.pointing.picks:
            at = self.file_box.currentIndex()
            self.pointing.show_rows(files, at)
            if at in files.unsure:
                self.pointing.say_why(files.cause(at), self._accept_rows)
            else:
                self.pointing.say_why(self._cause and f"{self._cause} Check the rows that these paths give.")

    def _accept_rows(self) -> None:
        if self._files is not None:
            self.columns.confirm_response()
            self._cause = ""
            self._show_pointed_rows()
            self._show_command()

    def _show_command(self) -> None:
        files = [str(path.absolute()) for path in self._paths]
        words = ["import", *files, "-o", str(self.destination.path.absolute())]
        if self._project:
            words = ["add", str(self._project.path.absolute()), *files]
        if self.columns.each_turn.isChecked():
            words.append("--each-turn")
        encoding = {"encoding": name} if (name := self.encoding.currentData()) else {}
        # A response that was confirmed or chosen as a column settles a command's doubt too.
        told = self._files.inputs[self.file_box.currentIndex()].choices if self._files else None
        chosen = (told.pointer if told else self._pointer).paths
        self.pointing.command.line.setText(command_text(words, chosen | encoding))

    def _show_format(self) -> None:
        assert self._files is not None
        self.format.setText(f"Read as: {one_line(self._files.format(self.file_box.currentIndex()), 50)}")

    def _follow_labels(self) -> None:
        if self._files is not None:
            self.asked.follow(self._files, self.columns.choices)

    def _go_on(self) -> None:
        self.problem.clear()
        self.create_button.setFocus()

    def _create(self) -> None:
        assert self._files is not None
        if self.asked.asks_of_pairs and not self._files.has_pairs:
            # The rows change, so they are shown again before anything is made.
            return self._read_as(True) if self._files.can_pair else self.columns.stack_columns()
        if self._files.unsure:
            self.file_box.setCurrentIndex(min(self._files.unsure))
            if self.pointing.isHidden():
                self.columns.confirm_button.setFocus()
                self.problem.setText("Say which column holds the responses.")
            else:
                self.problem.setText("Point at the responses, or say that these rows are right.")
            return
        try:
            files, graders, reference = self.columns.choices.settled(self._files)
        except GrayzoneError as error:
            self.problem.setText(str(error))
            return
        settings: dict[str, Any] = {
            "graders": graders,
            "reference": reference,
            "each_turn": self.columns.each_turn.isChecked(),
        }
        if (project := self._project) is not None:
            self._write(partial(project.add_files, files, **settings), project.path)
            return
        path = self.destination.path
        overwrite = os.access(path, os.F_OK)
        if overwrite and not dialogs.confirm(self, f"Replace {path.name}, with all its labels?", "Replace"):
            return
        labeler = preferences.get("labeler") or None
        create = partial(Project.create, path, files, **settings, question=self.asked.picker.question)
        self._write(lambda **more: create(overwrite=overwrite, labeler=labeler, **more).close(), path)

    def _write(self, work: Callable[..., object], path: Path) -> None:
        def enable(enabled: bool = True) -> None:
            for widget in (self.create_button, self.encoding, self.pointing):
                widget.setEnabled(enabled)

        def refuse(error: GrayzoneError) -> None:
            if not isinstance(error, RepeatedRows):
                self.problem.setText(str(error))
            elif verb := dialogs.choose(self, f"{error.finding} {_REPEATS_ADVICE}", *_REPEATS):
                self._write(partial(work, repeats=_REPEATS[verb]), path)

        def finish(added: object) -> None:
            if added == 0:
                enable()
                self.problem.setText("Nothing was added: the project has all these rows.")
            else:
                self.accept()
                self.created.emit(path)

        self.problem.clear()
        enable(False)  # Reading again would take the place of this task.
        self._task.run(work, finish, refuse, on_failure=enable)
