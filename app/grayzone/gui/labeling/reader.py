"""The reader that the main window, a hand-out and the Compare tab share."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QSizePolicy, QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.labeling.answer_widget import AnswerWidget
from grayzone.gui.labeling.choices import choices_for
from grayzone.gui.labeling.citation_bar import CitationBar
from grayzone.gui.labeling.class_buttons import ClassButtons
from grayzone.gui.labeling.navigator import RowCursor
from grayzone.gui.labeling.note_field import NoteField
from grayzone.gui.labeling.pinned_text import PinnedText, reference_of
from grayzone.gui.labeling.reading_keys import bind_reading_keys
from grayzone.gui.labeling.row_view import RowView
from grayzone.gui.labeling.tag_buttons import TagButtons
from grayzone.gui.labeling.transcript import Transcript
from grayzone.gui.session import Session
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.parts import Scroller, action_button, column, row
from grayzone.gui.window.actions import ANSWER_KEYS, ENTER, Actions
from grayzone.project.project import handle_on
from grayzone.store.kinds import Tags

_WIDE = 900  # The pixels, for each transcript, from which a column fits beside them.
_NARROWEST_ASIDE = 350


def may_close(parent: QWidget, save: Callable[[], object]) -> bool:
    """Save what is being typed, and return whether that worked or the user would close without it."""
    try:
        save()
    except GrayzoneError as error:
        return dialogs.confirm(parent, f"A note is not saved yet. {error}", "Close without it")
    return True


class Side(QFrame):
    """One row with its citations. It shows the row that its cursor is at."""

    entered = Signal()  # The user has clicked in it.

    def __init__(self, session: Session, cursor: RowCursor, commands: Actions) -> None:
        super().__init__()
        self.row_cursor = cursor
        self.view = view = RowView(has_pairs=session.responses.has_pairs)
        self.citation = CitationBar(session, cursor, view, commands)
        bind_reading_keys(view, session, commands)
        self.keys = commands.bound_by(view, self.citation)
        self.above = column(spacing=0)
        self.setLayout(column(self.above, (view, 1), self.citation, spacing=4))
        view.entered.connect(self.entered)

    @property
    def transcript(self) -> Transcript:
        """The transcript that has the keys."""
        return self.view.pane


class _Aside(Scroller):
    """What stands beside the transcript. It scrolls rather than push the window past the screen's edge."""

    def hide_if_empty(self) -> None:
        content = self.widget()
        assert content is not None
        parts = content.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        self.setVisible(any(part.isVisibleTo(content) for part in parts))

    def sizeHint(self) -> QSize:
        content = self.widget()
        assert content is not None
        wanted = content.sizeHint().expandedTo(content.minimumSizeHint())
        return QSize(wanted.width(), max(wanted.height(), content.heightForWidth(self.width())))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().viewportEvent(event)


class Reader(QWidget):
    """A transcript for each cursor, side by side, over one answer widget and one note.

    The keys, the answer and the note are those of the current `side`. A host adds its own parts to the
    layouts `above`, `beside` and `below`. In a narrow reader, what is `beside` goes under the transcripts.
    """

    side_changed = Signal()

    def __init__(
        self,
        parent: QWidget | None,
        session: Session,
        cursors: Sequence[RowCursor],
        answer: ClassButtons,
        commands: Actions,
        *,
        may_add_tags: bool = True,
    ) -> None:
        super().__init__(parent)
        self._session, self._commands = session, commands
        self._is_wide = False
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.sides = [Side(session, cursor, commands) for cursor in cursors]
        self.side = self.sides[-1]
        self.answer = answer
        self.tags = TagButtons(session, may_add=may_add_tags)
        self.note = NoteField()
        self.note.entered.connect(self._leave_noted_row)
        self.note.saved.connect(session.catch_up)
        self.note.done.connect(self.setFocus)
        # Under the transcript, the reference would lie far below a short answer.
        self._references = PinnedText("Reference", 3), PinnedText("Reference", 14)
        self.above, self.beside, self.below = (column(spacing=5) for _ in range(3))
        self._aside = _Aside()
        self._aside.show_layout(column(self._references[1], (self.beside, 1), spacing=5))
        self.beside.addStretch(0)
        texts = column(self._references[0], (row(*((side, 1) for side in self.sides), spacing=4), 1))
        self._middle = column((texts, 7), self._aside)
        self._foot = row((self.note, 1), spacing=4)
        self.setLayout(
            column(
                self.above,
                (self._middle, 1),
                self.below,
                answer,
                self.tags,
                self.tags.foot,
                self._foot,
                spacing=5,
            )
        )
        commands.bind(
            self,
            note=self._write_note,
            **{f"class_{key}": partial(self._press, key) for key in ANSWER_KEYS},
        )
        for widget in (answer, self.tags):
            widget.keys_changed.connect(self._offer_keys)
        for side in self.sides:
            side.entered.connect(partial(self.turn_to, side))
            side.row_cursor.moved.connect(partial(self._show_side, side))
        session.saving.connect(self.save)
        for signal in (session.blind_changed, session.labeler_changed):
            signal.connect(self.show_responses)
        for signal in (session.labels_changed, session.rubric_changed):
            signal.connect(self._show_answer)

    @property
    def transcript(self) -> Transcript:
        return self.side.transcript

    @property
    def citation(self) -> CitationBar:
        return self.side.citation

    @property
    def reference(self) -> PinnedText:
        return self._references[self._is_wide]

    def add_beside(self, widget: QWidget, stretch: int = 0) -> None:
        self.beside.insertWidget(self.beside.count() - 1, widget, stretch)

    def add_moves(self) -> None:
        """Put the buttons that move from row to row beside the note."""
        for name in ("undo", "back", "skip", "next"):
            self._foot.addWidget(action_button(self._commands[name]), 0, Qt.AlignmentFlag.AlignBottom)

    def turn_to(self, side: Side) -> None:
        """Give a side the keys, the answer and the note."""
        if side is not self.side:
            self.side = side
            self._commands.bind(side, **side.keys)
            side.citation.show_stored()
            self._show_answer()
            self._show_note()
            self.side_changed.emit()

    def save(self) -> None:
        """Store the note that is being typed, and the tags that were toggled."""
        self.note.save()
        self.tags.save()

    def show_responses(self) -> None:
        for side in self.sides:
            self._show_side(side)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if (is_wide := self.width() >= _WIDE * len(self.sides)) != self._is_wide:
            self.reference.hide()
            self._is_wide, directions, policies = is_wide, QBoxLayout.Direction, QSizePolicy.Policy
            self._middle.setDirection(directions.LeftToRight if is_wide else directions.TopToBottom)
            self._middle.setStretch(1, 3 * is_wide)
            self._aside.setMinimumWidth(_NARROWEST_ASIDE * is_wide)
            self._aside.setSizePolicy(policies.Ignored if is_wide else policies.Preferred, policies.Preferred)
            self._show_answer()
        self.answer.fit_height()

    def showEvent(self, event: QShowEvent) -> None:
        # Another reader may have written it meanwhile.
        if not (event.spontaneous() or self.note.hasFocus()):
            self._show_note()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self._show_answer()

    def _show_side(self, side: Side) -> None:
        at = side.row_cursor.row
        side.view.show_response(self._session.responses[at], choices_for(self._session, at))
        cited = side.citation.show_stored()
        if side is self.side:
            self._show_answer()
        if cited:
            side.view.go_to(cited)
        else:
            self._go_to_passage()
        if side is self.side:
            self._show_note()
        else:
            self.citation.show_stored()  # It says which of the shared keys are allowed.

    def _go_to_passage(self) -> None:
        """Scroll to what matters in a row without a citation, if the host knows of anything."""

    @property
    def _answer_widget(self) -> AnswerWidget:
        return self.tags if isinstance(self._session.answers.kind, Tags) else self.answer

    def _press(self, key: str) -> None:
        self._answer_widget.press(key)

    def _offer_keys(self) -> None:
        self._commands.offer_answers(self._answer_widget.captions)

    def _write_note(self) -> None:
        self.note.setFocus()
        moves_on = "Enter saves the note and moves on. Esc stays on this row."
        self._session.announced.emit(moves_on if self._session.answers.takes_notes else self.note.toolTip())

    def _leave_noted_row(self) -> None:
        if self._session.answers.takes_notes:
            self.tags.press(ENTER)

    def _show_note(self) -> None:
        self.note.show_note(handle_on(self._session.project, keep_rows=True), self.side.row_cursor.row)

    def _show_answer(self) -> None:
        at = self.side.row_cursor.row
        self.reference.show_text(reference_of(self._session.responses[at], self._session.project.rubric))
        self.tags.show_row(at)  # Under another kind of question, this saves what was toggled before.
        if not (has_tags := self._answer_widget is self.tags):
            self.answer.show_row(at)
        self.answer.setVisible(not has_tags)
        for part in (self.tags, self.tags.foot):
            part.setVisible(has_tags)
        self._offer_keys()
        self._aside.hide_if_empty()
