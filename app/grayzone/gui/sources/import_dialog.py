"""The preview in which columns are confirmed before files become a project."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QWidget,
)

from grayzone.errors import GrayzoneError
from grayzone.gui import preferences
from grayzone.gui.background.tasks import LatestTask
from grayzone.gui.sources.column_choices import ColumnChoices
from grayzone.gui.sources.destination import Destination
from grayzone.gui.sources.encoding_box import encoding_box
from grayzone.gui.sources.question_choice import QuestionChoice
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.parts import button, column, named, panel, row
from grayzone.gui.widgets.tab_order import Dialog
from grayzone.gui.widgets.text import one_line, plain_label
from grayzone.project import Project
from grayzone.project.imports import Imports
from grayzone.sources.decoding import NotTextError
from grayzone.sources.duplicates import RepeatedRows
from grayzone.sources.preview import Preview

_REPEATS = {"Skip the repeats": "skip", "Keep them": "keep"}
_REPEATS_ADVICE = "Keep them only if they are another run that gave the same replies: they then count twice."


class ImportDialog(Dialog):
    created = Signal(Path)

    def __init__(self, parent: QWidget, paths: list[Path], project: Project | None = None) -> None:
        """Preview files for a new project, or to add to `project`."""
        super().__init__(parent)
        self.setWindowTitle("Add files" if project else "New project")
        self._project, self._paths = project, paths
        self._files: Preview | None = None
        self._pairing: dict[str, Any] = {}
        self._task = LatestTask(self)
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
                new_project,
                row(
                    (column(self.asked.classes, self.problem, spacing=0), 1),
                    button("Cancel", self.reject),
                    self.create_button,
                ),
                spacing=10,
                margin=16,
            )
        )
        self.resize(1200, 670)
        self.as_pairs.hide()
        self._encoding_choice.hide()
        new_project.setVisible(project is None)
        self.finished.connect(self._task.abandon)
        self.finished.connect(self.deleteLater)
        self._read()

    def _show_options(self) -> None:
        self.columns.show_options()
        self._encoding_choice.show()

    def _read_as(self, as_pairs: bool, sides: list[str] | None = None) -> None:
        self._pairing = {"as_pairs": as_pairs, "sides": sides}
        self._read()

    def _read(self) -> None:
        self._files = None
        self._summary.setText("Reading…")
        self.problem.clear()
        for widget in (self.columns, self.file_box, self.create_button):
            widget.setEnabled(False)
        read = partial(
            Imports.of(self._project).preview if self._project else partial(Preview, **self._pairing),
            self._paths,
            self.encoding.currentData(),
        )
        self._task.run(read, self._show_files, self._show_unread)

    def _show_unread(self, error: Exception) -> None:
        """Show why the files were not read. The preview stays open where another encoding may help."""
        may_help = isinstance(error, NotTextError) or self.encoding.currentIndex() or self.file_box.count()
        if not (may_help and isinstance(error, GrayzoneError)):
            self.reject()
            raise error
        self._show_options()
        self._summary.setText("Not read")
        self.as_pairs.setVisible(bool(self._pairing))
        self.as_pairs.setChecked(bool(self._pairing.get("as_pairs")))
        self.problem.setText(str(error))

    def _show_files(self, files: Preview) -> None:
        self._files, is_first = files, not self.file_box.count()
        with QSignalBlocker(self.file_box):
            self.file_box.clear()
            for given in files.inputs:
                self.file_box.addItem(f"{one_line(given.table.path.name, 40)} ({len(given.table.rows):,})")
            self.file_box.setCurrentIndex(min(files.unsure, default=0))
        self.as_pairs.setChecked(files.has_pairs)
        self.as_pairs.setVisible(files.can_pair and self._project is None)
        self.columns.show_files(files, self.file_box.currentIndex(), suggest=self._project is None)
        self._show_format()
        if files.unsure or any("encoding" in remark for remark in files.remarks):
            self._show_options()
        for widget in (self.columns, self.file_box, self.create_button):
            widget.setEnabled(True)
        if is_first:
            (self.columns.confirm_button if files.unsure else self.create_button).setFocus()

    def _show_file(self, at: int) -> None:
        self.columns.go_to(at)
        self._show_format()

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
            self.columns.confirm_button.setFocus()
            self.problem.setText("Say which column holds the responses.")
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
        def fail(error: Exception) -> None:
            for widget in (self.create_button, self.encoding):
                widget.setEnabled(True)
            if not isinstance(error, GrayzoneError):
                raise error
            if not isinstance(error, RepeatedRows):
                self.problem.setText(str(error))
            elif verb := dialogs.choose(self, f"{error.finding} {_REPEATS_ADVICE}", *_REPEATS):
                self._write(partial(work, repeats=_REPEATS[verb]), path)

        def finish(added: object) -> None:
            if added == 0:
                return fail(GrayzoneError("Nothing was added: the project has all these rows."))
            self.accept()
            self.created.emit(path)

        self.problem.clear()
        # Reading again would take the place of this task.
        for widget in (self.create_button, self.encoding):
            widget.setEnabled(False)
        self._task.run(work, finish, fail)
