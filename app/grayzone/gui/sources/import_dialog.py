"""The preview in which columns are confirmed before files become a project."""

import os
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from grayzone.atomic import takes_new_files
from grayzone.errors import GrayzoneError
from grayzone.gui import preferences
from grayzone.gui.background.tasks import LatestTask
from grayzone.gui.labeling.question_picker import QuestionPicker, ScaleEnds
from grayzone.gui.labeling.transcript import Transcript
from grayzone.gui.sources.column_list import ask_columns
from grayzone.gui.sources.grader_choices import GraderChoices
from grayzone.gui.sources.preview_table import PreviewTable
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.parts import button, column, named, panel, row
from grayzone.gui.widgets.tab_order import Dialog
from grayzone.gui.widgets.text import ElidedLabel, one_line, plain_caption, plain_label
from grayzone.project import Project
from grayzone.project.imports import Imports
from grayzone.sources.decoding import NotTextError
from grayzone.sources.download import download_folder
from grayzone.sources.duplicates import RepeatedRows
from grayzone.sources.preview import Preview
from grayzone.sources.roles import NO_COLUMN
from grayzone.store.identities import DEFAULT_QUESTION
from grayzone.store.kinds import WHAT_WENT_WRONG, Tags, kind_and_title
from grayzone.store.project_format import SUFFIX
from grayzone.store.questions import YES_NO, first_classes, presets
from grayzone.strings import counted

_ROLES = {
    "response": "Response",
    "rival": "Response B",
    "model_a": "Model A",
    "model_b": "Model B",
    "prompt": "Prompt",
    "system": "System prompt",
    "id": "Id",
    "labels": "Existing labels",
}
_ENCODINGS = {
    "Automatic": None,
    "UTF-8": "utf-8",
    "UTF-16 LE": "utf-16-le",
    "UTF-16 BE": "utf-16-be",
    "Western (Windows)": "windows-1252",
    "Western (Mac)": "mac-roman",
    "Central European": "windows-1250",
    "Cyrillic": "windows-1251",
    "Greek": "windows-1253",
    "Turkish": "windows-1254",
    "Hebrew": "windows-1255",
    "Arabic": "windows-1256",
    "Simplified Chinese": "gb18030",
    "Traditional Chinese": "cp950",
    "Japanese": "cp932",
    "Korean": "cp949",
}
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
        self._labeled: list[str] = []
        self._tags: list[str] = []
        self._pairing: dict[str, Any] = {}
        self._offer: tuple[str, str] | None = None
        self._task = LatestTask(self)
        self._summary = plain_label("Reading…", "heading")
        self.file_box = named(QComboBox(), "File to preview")
        self.file_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.format = plain_label(role="muted")
        self.encoding = named(QComboBox(), "Encoding")
        for title, name in _ENCODINGS.items():
            self.encoding.addItem(title, name)
        self.encoding.currentIndexChanged.connect(self._read)
        self.each_turn = QCheckBox("A row for each assistant turn")
        self.each_turn.setToolTip("Each comes with what was said before it")
        self.each_turn.toggled.connect(self._show_rows)
        self.as_pairs = QCheckBox("Keep two responses as a pair")
        self.as_pairs.setToolTip("For win rates. Otherwise each response is a row of its own")
        self.as_pairs.clicked.connect(self._read_as)
        self.doubt = plain_label(role="strong", wrap=True)
        self.confirm_button = button("Yes, use it", self._confirm_response)
        self._asking = panel(row((self.doubt, 1), self.confirm_button))
        self.file_box.currentIndexChanged.connect(self._show_file)
        self.role_boxes = {role: named(QComboBox(), f"{t} column") for role, t in _ROLES.items()}
        for role, box in self.role_boxes.items():
            box.setMinimumWidth(80)
            box.activated.connect(partial(self._choose_column, role))
        self.choices = GraderChoices()
        self.preview = PreviewTable()
        self.transcript = Transcript()
        # It scrolls, so that any number of remarks fit a small screen.
        self.remarks = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Remarks")
        self.remarks.setStyleSheet("background: transparent; border: none")
        self.question, self.classes = QuestionPicker(), ElidedLabel(role="muted")
        self.ends = ScaleEnds(self.question)
        self.question.currentTextChanged.connect(self._show_classes)
        self.choices.given_by.currentIndexChanged.connect(self._follow_labels)
        self.choices.reference.activated.connect(self._follow_labels)
        self.destination = named(QLineEdit(str(_free_project_path(paths))), "Project file")
        self.problem = plain_label(role="problem", wrap=True)
        self.create_button = button(
            "Add to the project" if project else "Create project", self._create, "primary"
        )
        self.create_button.setDefault(True)

        self._captions = {role: plain_label(title, "muted") for role, title in _ROLES.items()}
        self._pickers = {
            r: panel(column(self._captions[r], b, spacing=2)) for r, b in self.role_boxes.items()
        }
        self.scale_button = button("", self._take_scale)
        form = QFormLayout()
        form.addRow("Question", row((self.question, 1), self.ends, self.scale_button))
        form.addRow("Save as", row(self.destination, button("Browse…", self._browse)))
        new_project = panel(form)
        form.setContentsMargins(0, 0, 0, 0)
        several = button("One response column for each model…", self._stack_columns)
        labelers = button("One label column for each person…", self._choose_labelers)
        self.more = button("More options", self._show_options)
        self.more.setToolTip(
            "Graders’ columns, a reference, several response or label columns, and the encoding"
        )
        self._first_row = panel(
            column(
                row((plain_label("The first row", "muted"), 1), self.each_turn),
                (self.transcript, 1),
                self.transcript.more,
                spacing=2,
            )
        )
        self._columns = panel(
            column(
                row(*((each, 1) for each in self._pickers.values()), spacing=10),
                self._asking,
                self.choices,
                (row((self.preview, 3), (self._first_row, 2), spacing=10), 1),
                row((self.remarks, 1), several, labelers, self.more),
                spacing=10,
            )
        )
        encoding = plain_label("Encoding", "muted"), self.encoding
        self._options = *encoding, several, labelers
        reading = self.as_pairs, self.format, self.file_box, *encoding
        self.setLayout(
            column(
                row((self._summary, 1), *reading, spacing=10),
                (self._columns, 1),
                new_project,
                row(
                    (column(self.classes, self.problem, spacing=0), 1),
                    button("Cancel", self.reject),
                    self.create_button,
                ),
                spacing=10,
                margin=16,
            )
        )
        self.resize(1200, 670)
        for hidden in (self._asking, self.each_turn, self.transcript.more, self._first_row, *self._options):
            hidden.hide()
        for later in (self.as_pairs, self.scale_button, self.ends):
            later.hide()
        new_project.setVisible(project is None)
        self.finished.connect(self._task.abandon)
        self.finished.connect(self.deleteLater)
        self._read()

    def _show_options(self) -> None:
        self.more.hide()
        for each in (*self._options, self.choices.columns):
            each.show()

    def _read_as(self, as_pairs: bool, sides: list[str] | None = None) -> None:
        self._pairing = {"as_pairs": as_pairs, "sides": sides}
        self._read()

    @property
    def _asks_of_pairs(self) -> bool:
        return not self._project and self.question.question.lower().startswith("pair:")

    def _read(self) -> None:
        self._files = None
        self._summary.setText("Reading…")
        self.problem.clear()
        for widget in (self._columns, self.file_box, self.create_button):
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
        with QSignalBlocker(self.file_box), QSignalBlocker(self.each_turn):
            self.file_box.clear()
            for given in files.inputs:
                self.file_box.addItem(f"{one_line(given.table.path.name, 40)} ({len(given.table.rows):,})")
            self.file_box.setCurrentIndex(min(files.unsure, default=0))
            is_wanted = files.each_turn if is_first else self.each_turn.isChecked()
            can_matter = (files.turns > files.rows or files.each_turn) and not files.has_pairs
            self.each_turn.setChecked(is_wanted and can_matter)
        self.each_turn.setVisible(can_matter)
        self.as_pairs.setChecked(files.has_pairs)
        self.as_pairs.setVisible(files.can_pair and self._project is None)
        self._show_file()
        self.choices.show_files(files, suggest=self._project is None)
        if files.unsure or any("encoding" in remark for remark in files.remarks):
            self._show_options()
        self._follow_labels()
        for widget in (self._columns, self.file_box, self.create_button):
            widget.setEnabled(True)
        if is_first:
            (self.confirm_button if files.unsure else self.create_button).setFocus()

    def _follow_labels(self) -> None:
        """Suggest no preset whose classes would stand beside those of the labels."""
        if (files := self._files) is not None:
            self._labeled = files.label_classes() if self.choices.takes_labels else []
            self._tags = files.label_tags() if self.choices.takes_labels else []
            # Correctness is defined against a reference, and is what a reference is usually for.
            names = ["correctness", *presets()] if self.choices.reference.currentData() else list(presets())
            fitting = (name for name in names if not self._labeled_beyond(first_classes(name)))
            preset = next((name for name in fitting if name != YES_NO), DEFAULT_QUESTION)
            is_open = not (self._labeled or self.choices.reference.currentData())
            self.question.suggest(files.question or (WHAT_WENT_WRONG if is_open else preset))
            self._offer = files.offered_scale()
            self._show_classes()

    def _take_scale(self) -> None:
        if self._offer:
            self.question.setCurrentText(self._offer[1])
            self.question.setFocus()

    def _labeled_beyond(self, classes: list[str], *, as_tags: bool = False) -> list[str]:
        known = set(map(str.casefold, classes))
        return [name for name in (self._tags if as_tags else self._labeled) if name.casefold() not in known]

    def _show_classes(self) -> None:
        project = self._project
        try:
            kind = project.rubric.kind if project else kind_and_title(self.question.question)[0]
        except GrayzoneError as error:
            self.classes.setText(str(error))
            return
        own = [each.name for each in project.classes] if project else first_classes(self.question.question)
        new = self._labeled_beyond(own, as_tags=kind == Tags())
        self.ends.setVisible(kind.averages_raters)
        self.scale_button.setVisible(bool(self._offer) and not kind.classes)
        if self._offer:
            self.scale_button.setText(plain_caption(f"Rate on the scale of {one_line(self._offer[0], 30)}"))
        if kind.classes:
            self.classes.setText(f"Answers: {', '.join(own)}")
        elif kind == Tags():
            self.classes.setText(
                f"{'New tags' if own else 'Tags'}, from the labels: {', '.join(new)}" if new else ""
            )
        elif own and new:
            self.classes.setText(f"Besides the question’s own classes, the labels bring: {', '.join(new)}")
        else:
            self.classes.setText(f"Classes, from the labels: {', '.join(new)}" if new else "")

    def _show_rows(self) -> None:
        files, each_turn = self._files, self.each_turn.isChecked()
        assert files is not None
        rows = counted(files.turns if each_turn else files.rows, "pair" if files.has_pairs else "response")
        self._summary.setText(f"{rows} in {counted(len(files.inputs), 'file')}")
        kept = "All other columns are kept."
        if each_turn:
            kept = "Other columns, such as labels or a reward, are repeated for each turn."
        elif files.turns > files.rows and not files.has_pairs:
            kept = f"Every turn is kept and read: response and prompt are only the last exchange. {kept}"
        self.remarks.setPlainText("\n".join([kept, *files.remarks]))
        lines = 1 if files.turns == files.rows and not files.remarks else 3
        self.remarks.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 14)
        first = files.first_row(self.file_box.currentIndex(), each_turn=each_turn)
        self.transcript.show_response(first)
        # The table shows a single exchange well enough.
        self._first_row.setVisible(
            len(first.history) > files.has_pairs or files.turns > files.rows or files.each_turn
        )

    def _show_file(self) -> None:
        assert self._files is not None
        given = self._files.inputs[self.file_box.currentIndex()]
        table = given.table
        self.format.setText(f"Read as: {one_line(self._files.format(self.file_box.currentIndex()), 50)}")
        self._asking.setVisible(self.file_box.currentIndex() in self._files.unsure)
        self.doubt.setText(self._files.doubt(self.file_box.currentIndex()))
        self._show_rows()
        role_of, used = {}, self._files.columns_by_role(self.file_box.currentIndex())
        self._captions["response"].setText("Response A" if given.pair else "Response")
        for role, box in self.role_boxes.items():
            self._pickers[role].setVisible(role in used)
            box.clear()
            if role not in ("response", "rival"):
                box.addItem("(none)", NO_COLUMN)
            for name in table.columns:
                box.addItem(one_line(name, 40), name)
            box.setCurrentIndex(box.findData(used.get(role) or NO_COLUMN))
            role_of[used.get(role)] = role
        if given.more_labels:
            role_of |= dict.fromkeys(given.more_labels, "labels")
            box = self.role_boxes["labels"]
            box.setItemText(box.currentIndex(), f"{box.currentText()} and {len(given.more_labels)} more")
        self.preview.show_rows(table.columns, table.rows, role_of)

    def _choose_column(self, role: str, _index: int) -> None:
        assert self._files is not None
        self._files.choose_column(role, self.role_boxes[role].currentData())
        self.choices.show_files(self._files, suggest=False)
        self._follow_labels()
        self._show_file()

    def _confirm_response(self) -> None:
        assert self._files is not None
        self._files.confirm_response(self.file_box.currentIndex())
        self.problem.clear()
        self.create_button.setFocus()
        self._show_file()

    def _stack_columns(self) -> None:
        if (files := self._files) is None:
            return
        columns = files.inputs[self.file_box.currentIndex()].table.columns
        advice = "Click each column of responses. Every cell of those becomes a row."
        if self._asks_of_pairs:
            advice = "Click the two columns of responses."
        chosen = ask_columns(self, "Several response columns", advice, columns)
        if chosen and (self._asks_of_pairs or files.has_pairs):
            self._read_as(True, chosen)
        elif chosen:
            files.stack(chosen)
            self._show_files(files)

    def _choose_labelers(self) -> None:
        if (files := self._files) is None:
            return
        given = files.inputs[self.file_box.currentIndex()]
        free = {*files.other_columns, *given.label_columns}
        columns = [name for name in given.table.columns if name in free]
        advice = "Click each person’s column of labels. Where they differ, the row is disputed."
        if chosen := ask_columns(self, "Several label columns", advice, columns, given.label_columns):
            files.choose_labelers(chosen)
            self.choices.show_files(files, suggest=False)
            self._follow_labels()
            self._show_file()

    def _browse(self) -> None:
        suggestion = Path(self.destination.text())
        if path := dialogs.ask_save_path(self, "Save the project", suggestion, {SUFFIX: "Grayzone project"}):
            self.destination.setText(str(path))

    def _create(self) -> None:
        assert self._files is not None
        if self._asks_of_pairs and not self._files.has_pairs:
            # The rows change, so they are shown again before anything is made.
            return self._read_as(True) if self._files.can_pair else self._stack_columns()
        if self._files.unsure:
            self.file_box.setCurrentIndex(min(self._files.unsure))
            self.confirm_button.setFocus()
            self.problem.setText("Say which column holds the responses.")
            return
        try:
            files, graders, reference = self.choices.settled(self._files)
        except GrayzoneError as error:
            self.problem.setText(str(error))
            return
        settings: dict[str, Any] = {
            "graders": graders,
            "reference": reference,
            "each_turn": self.each_turn.isChecked(),
        }
        if (project := self._project) is not None:
            self._write(partial(project.add_files, files, **settings), project.path)
            return
        path = Path(self.destination.text().strip().removesuffix(SUFFIX) + SUFFIX).expanduser()
        overwrite = os.access(path, os.F_OK)
        if overwrite and not dialogs.confirm(self, f"Replace {path.name}, with all its labels?", "Replace"):
            return
        labeler = preferences.get("labeler") or None
        create = partial(Project.create, path, files, **settings, question=self.question.question)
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


def _free_project_path(paths: list[Path]) -> Path:
    folder = paths[0].resolve().parent
    stems = [Path(path.absolute().name.removesuffix(".gz")).stem for path in paths]
    shared_start = os.path.commonprefix(stems)  # noqa: RUF071 - letters, not folders
    stem = shared_start.rstrip("_-. ") or folder.name
    # A cache may be emptied at any time, so a project of downloaded files does not go beside them.
    if folder == download_folder().resolve() or not takes_new_files(folder):
        folder = Path.home()
    candidates = (folder / f"{stem}{f' {number}' if number > 1 else ''}{SUFFIX}" for number in count(1))
    return next(path for path in candidates if not path.exists())
