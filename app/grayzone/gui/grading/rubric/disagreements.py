"""The labeled rows on which a grader disagrees, each with its reasons and a way to mend the label."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QWidget

from grayzone.grading.agreement import GraderReport
from grayzone.gui.grading.verdicts import Verdicts
from grayzone.gui.labeling.note_field import NoteField
from grayzone.gui.labeling.pinned_text import PinnedText
from grayzone.gui.labeling.transcript import Transcript
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import STRETCH, button, column, named, panel, row
from grayzone.gui.widgets.text import one_line, plain_caption, plain_label
from grayzone.project.project import handle_on
from grayzone.store.kinds import YES
from grayzone.store.scores import Grader
from grayzone.store.tags import HAS, LACKS, TagAnswers

_MOST_LISTED = 500


class Disagreements(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._grader: Grader | None = None
        self._tag = ""
        self.rows: list[int] = []
        self._verdicts: list[str] = []
        self.heading = plain_label(role="heading")
        self.list = named(QListWidget(), "Disagreements")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSpacing(3)
        self.list.currentRowChanged.connect(self._show_row)
        self.transcript, self.reasons = Transcript(), Verdicts(session)
        self.reference, self.note = PinnedText("Reference", 2), NoteField()
        self.note.setPlaceholderText("Why is your label right? A proposed revision reads this note.")
        session.saving.connect(self.note.save)
        self.relabel = button("", self._relabel)
        texts = row(
            (column((self.transcript, 1), self.transcript.more), 1),
            (column(self.reference, (self.reasons, 1)), 1),
        )
        self._reading = panel(column((texts, 1), row((self.note, 1), self.relabel)))
        self.top = row(self.heading, STRETCH)
        self.setLayout(column(self.top, (row((self.list, 1), (self._reading, 2)), 100), STRETCH))

    @property
    def current_row(self) -> int | None:
        return self.rows[self.list.currentRow()] if self.rows else None

    def show_report(self, report: GraderReport) -> None:
        rows, self._grader = report.disagreements[:_MOST_LISTED], report.grader
        place, self._tag = self.list.currentRow(), report.tag
        # After a label is mended, the next disagreement takes its place.
        if 0 <= place < len(self.rows) and self.rows[place] in rows:
            place = rows.index(self.rows[place])
        self.rows, self._verdicts = rows, report.disagreeing_verdicts[:_MOST_LISTED]
        is_rated = self._session.answers.kind.averages_raters
        title = "Tuning rows two steps or more off" if is_rated else "Disagreements on tuning rows"
        self.heading.setText(f"{title}: {len(report.disagreements):,}")
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems(list(map(self._entry, rows, self._verdicts)))
            self.list.setCurrentRow(min(max(place, 0), len(rows) - 1))
        self._show_row(self.list.currentRow())

    def _entry(self, row: int, verdict: str) -> str:
        response = self._session.responses[row]
        said = f"it said {verdict}" if verdict else "it flipped"
        answers = self._session.answers
        answers = answers.of_tags(self._tag) if isinstance(answers, TagAnswers) else answers
        lines = (
            f"Row {row}: you said {answers.name_of(row)}, {said}",
            response.first_request and f"Request: {response.first_request}",
            *(
                [f"Reply: {response.text}"]
                if response.rival is None
                else [f"A: {response.text}", f"B: {response.rival}"]
            ),
        )
        return "\n".join(one_line(line) for line in lines if line)

    def _show_row(self, place: int) -> None:
        for part in (self._reading, self.list):
            part.setVisible(place >= 0)
        if place < 0 or self._grader is None:
            return
        project, row = self._session.project, self.rows[place]
        response = self._session.responses[row]
        self.transcript.show_response(response)
        self.reference.show_text(response.cells.get(project.rubric.reference or "", ""))
        self.reasons.show_row(row, [self._grader])
        self.note.show_note(handle_on(project, keep_rows=True), row)
        self.relabel.setVisible(bool(self._verdicts[place]))
        self.relabel.setText(plain_caption(f"The grader is right: label as {self._label(place)}"))

    def _label(self, place: int) -> str:
        verdict = self._verdicts[place]
        return f"{'not ' * (verdict != YES)}{one_line(self._tag, 30)}" if self._tag else verdict

    def _relabel(self) -> None:
        place = self.list.currentRow()
        row, answer, answers = self.rows[place], self._verdicts[place], self._session.answers
        said = f"Labeled row {row} as {self._label(place)}."
        if isinstance(answers, TagAnswers):
            marks = answers.marks_of(row)
            marks[answers.place_of(self._tag)] = HAS if answer == YES else LACKS
            answer = answers.written(marks)
        with self._session.editing() as project:
            project.label(row, answer)
        self._session.announced.emit(said)
