"""The tabs beside the transcript: the prediction, similar responses, twins and other columns."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPlainTextEdit, QTabWidget

from grayzone.gui.grading.verdicts import Verdicts
from grayzone.gui.labeling.choices import choices_for, label_icon
from grayzone.gui.labeling.gist import known_by
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.labeling.opinions import OpinionPanel
from grayzone.gui.maps.neighbors import Neighbors
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import column_title
from grayzone.gui.widgets.parts import named
from grayzone.gui.widgets.text import excerpt, one_line, plain_tooltip
from grayzone.project.grader_views import GraderViews
from grayzone.project.notes import NoteCalls
from grayzone.store.responses import FILE_COLUMN

_MOST_TWINS_LISTED = 500


class Details(QTabWidget):
    def __init__(self, session: Session, navigator: Navigator, neighbors: Neighbors) -> None:
        super().__init__()
        self._session = session
        self._navigator = navigator
        self._neighbors = neighbors
        self.opinions = OpinionPanel()
        self.opinions.bars.resized.connect(self.updateGeometry)
        self.addTab(self.opinions, "Prediction")
        self.verdicts = Verdicts(session)
        self.verdicts.setStyleSheet("background: transparent; border: none")
        self.addTab(self.verdicts, "Graders")
        self.labeled = self._add_list("Labeled", "The most similar responses that have a label")
        self.nearest = self._add_list("Nearest", "The most similar responses, joined to this one on the map")
        self.twins = self._add_list("Identical", "Rows with this very response, or run. T selects them.")
        self.columns = named(QPlainTextEdit(readOnly=True), "Other columns")
        self.columns.setStyleSheet("background: transparent; border: none")
        self.addTab(self.columns, "Columns")
        self._note_takers = 0
        session.scores_changed.connect(self._find_graders)
        self._find_graders()
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        # Until there are labels, the graders are all that the model has.
        if GraderViews.of(session.project).informing() and not any(session.answers.counts):
            self.setCurrentWidget(self.verdicts)
        self.currentChanged.connect(self.refresh)
        self.currentChanged.connect(lambda _: self.updateGeometry())
        neighbors.changed.connect(self.refresh)

    def sizeHint(self) -> QSize:
        lines = max(4, self.opinions.bars.count) + len(self.opinions.phrases)
        return QSize(300, lines * (self.fontMetrics().height() + 3) + self.tabBar().sizeHint().height() + 14)

    def minimumSizeHint(self) -> QSize:
        # The other pages scroll, so they can make room for a dispute on a small screen.
        if self.currentWidget() is self.opinions:
            return self.sizeHint()
        return QSize(300, 4 * self.fontMetrics().lineSpacing() + self.tabBar().sizeHint().height() + 14)

    def show_next(self) -> None:
        following = [(self.currentIndex() + step) % self.count() for step in range(1, self.count())]
        self.setCurrentIndex(next(index for index in following if self.isTabVisible(index)))

    def refresh(self) -> None:
        responses, row = self._session.responses, self._navigator.row
        twin_count = int(responses.rows_per_point[responses.point_of_row[row]])
        self.setTabText(
            self.indexOf(self.twins), f"Identical ({twin_count:,})" if twin_count > 1 else "Identical"
        )
        page = self.currentWidget()
        if isinstance(page, QPlainTextEdit):
            cells = {**responses[row].cells, FILE_COLUMN: responses[row].file}
            lines = (
                f"{column_title(name)}: {excerpt(cells[name], 2000)}"
                for name in responses.other_columns
                if name in cells
            )
            sides = choices_for(self._session, row).file_sides
            self.columns.setPlainText("\n".join(filter(None, [sides, *lines])))
        elif page is self.verdicts:
            self.verdicts.show_row(row, self._graders, shuffled=True, with_notes=True)
        elif page is self.twins:
            twins = responses.twins(row)[:_MOST_TWINS_LISTED].tolist() if twin_count > 1 else []
            entries = [(twin, f"Row {twin}", responses[twin].prompt) for twin in twins]
            self._fill(self.twins, entries, "No other row has this text.")
        elif isinstance(page, QListWidget):
            found = self._neighbors.labeled if page is self.labeled else self._neighbors.nearest
            entries = [
                (other, f"{max(alike, 0):.0%} alike", known_by(responses[other])) for other, alike in found
            ]
            self._fill(page, entries, "None yet.")

    def _find_graders(self) -> None:
        graders = GraderViews.of(self._session.project)
        informing = graders.informing()
        self._graders = sorted(graders.all(), key=lambda grader: grader not in informing)
        takers, at = len(NoteCalls.of(self._session.project).note_takers()), self.indexOf(self.verdicts)
        self.setTabVisible(at, bool(self._graders or takers))
        self.setTabText(at, "Graders" if self._graders else "LLM notes")
        if takers > self._note_takers:
            self.setCurrentIndex(at)
        self._note_takers = takers
        if takers and self.currentIndex() == at:
            self.refresh()

    def _add_list(self, title: str, tip: str) -> QListWidget:
        rows = named(QListWidget(), tip)
        rows.setProperty("role", "flat")
        rows.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        rows.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for chosen in (rows.itemClicked, rows.itemActivated):
            chosen.connect(self._read)
        self.setTabToolTip(self.addTab(rows, title), tip)
        return rows

    def _fill(self, rows: QListWidget, entries: list[tuple[int, str, str]], when_empty: str) -> None:
        rows.clear()
        labels = self._session.row_labels
        for row, lead, text in entries:
            icon, parts = label_icon(labels, row), [labels.name_of(row)] if labels.given[row] else []
            item = QListWidgetItem(icon, " · ".join([*parts, lead, one_line(text, 120)]), rows)
            item.setToolTip(plain_tooltip(text))
            item.setData(Qt.ItemDataRole.UserRole, row)
        if not entries:
            QListWidgetItem(when_empty, rows).setFlags(Qt.ItemFlag.NoItemFlags)

    def _read(self, item: QListWidgetItem) -> None:
        if (row := item.data(Qt.ItemDataRole.UserRole)) is not None:
            self._navigator.go_to(row)
