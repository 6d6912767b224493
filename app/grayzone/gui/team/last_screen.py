"""The end of a hand-out: which file to send back, and the answers given."""

from dataclasses import replace

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QApplication, QTableView, QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.labeling.choices import choices_for
from grayzone.gui.session import Session
from grayzone.gui.team.hand_out_navigator import HandOutNavigator
from grayzone.gui.widgets import dialogs, theme
from grayzone.gui.widgets.parts import STRETCH, button, column, panel, row, swatch
from grayzone.gui.widgets.tables import Index, style_table
from grayzone.gui.widgets.text import ElidedLabel, one_line, plain_label
from grayzone.project.labels import Labels
from grayzone.store.kinds import Tags, split_tags
from grayzone.strings import counted

_TITLES = ("No.", "Your label", "Your note", "Prompt")


class LastScreen(QWidget):
    def __init__(self, session: Session, navigator: HandOutNavigator, sender: str) -> None:
        super().__init__()
        self._session = session
        self._navigator = navigator
        self._path = session.project.path
        self.heading = plain_label(role="heading", wrap=True)
        self.advice = plain_label(
            f"Send the file “{self._path.name}” back to {sender}. Your labels, notes and citations are "
            "saved in it, so there is nothing to export.",
            wrap=True,
        )
        self.copy_button = button("Copy its path", self._copy_path)
        self.folder_button = button("Open its folder", lambda: dialogs.show_folder_of(self._path), "primary")
        self.go_on_button = button("Label the rest", lambda: navigator.go_to(navigator.unlabeled()[0]))
        self.table = QTableView()
        self.table.setModel(_AnswersModel(session))
        style_table(self.table, "Your answers")
        for at, width in enumerate((60, 190, 220, *([280, 280] if session.responses.has_pairs else [380]))):
            self.table.setColumnWidth(at, width)
        for chosen in (self.table.clicked, self.table.activated):
            chosen.connect(lambda index: navigator.go_to(index.row()))
        buttons = row(self.folder_button, self.copy_button, self.go_on_button, STRETCH)
        place = ElidedLabel(str(self._path), "muted")
        card = panel(column(self.heading, self.advice, place, buttons, spacing=10, margin=16), "notice")
        hint = plain_label("Click an answer to read it again, or to change it.", "muted")
        self.setLayout(column(card, hint, (self.table, 1), spacing=10))
        self.setFocusProxy(self.table)
        session.labels_changed.connect(self.refresh)

    def refresh(self) -> None:
        total, left = len(self._session.responses), len(self._navigator.unlabeled())
        done = f"You have labeled {total - left:,} of {counted(total, self._session.responses.noun)}."
        self.heading.setText(done if left else f"All done. {done}")
        self.go_on_button.setVisible(left > 0)
        self.table.viewport().update()

    def _copy_path(self) -> None:
        QApplication.clipboard().setText(str(self._path))
        self._session.announced.emit("Copied the path.")


class _AnswersModel(QAbstractTableModel):
    """The labeler's answers. It reads only the rows in sight, since a hand-out may be of any size."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        choices = choices_for(session, 0)
        sides = choices.response_names[:: choices.order.step]
        self._titles = (*_TITLES, *(sides if session.responses.has_pairs else ["Response"]))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._session.responses)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        is_title = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return self._titles[section] if is_title else None

    def data(self, index: Index, role: int = 0) -> object:
        at, answers = index.row(), self._session.answers
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.DecorationRole):
            return None
        try:
            choices = choices_for(self._session, at)
            response, note = self._session.responses[at], Labels.of(self._session.project).note(at)
        except GrayzoneError:  # The file was closed or replaced, and this screen is about to go.
            return None
        given = choices.classes[answers.labels[at]] if answers.read[at] else None
        if given and isinstance(answers.kind, Tags):
            given = replace(given, name=", ".join(split_tags(answers.name_of(at))[0]) or "no tag")
        if role == Qt.ItemDataRole.DecorationRole:
            return swatch(theme.data_color(given.color)) if given and index.column() == 1 else None
        texts = [response.text, response.rival or ""][:: choices.order.step]
        cells = f"{at + 1:,}", given.name if given else "(none)", note, response.prompt, *texts
        return one_line(cells[index.column()])
