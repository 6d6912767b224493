"""What the labeling keys do, to one response or to a selection."""

import re
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from grayzone.arrays import Ints
from grayzone.gui.labeling.choices import choices_for, shown_name
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope
from grayzone.gui.widgets.text import plain_caption
from grayzone.gui.window.actions import Actions
from grayzone.project import Project
from grayzone.project.labels import Labels
from grayzone.project.predictions import Predictions
from grayzone.store.tags import HAS, checked_tags
from grayzone.strings import counted

_NOTES_FOR_THEMES = 5
_ROW_IN_SUMMARY = re.compile(r"^(Label |Clear the label of )row (\d+)(?: as (.*))?", re.DOTALL)
_TURN_IN_SUMMARY = re.compile(r"^(Cite |Remove the citation of )turn \d+")
_SIDES_DIFFER = (
    "Left and right differ from row to row, so nothing was labeled. Press B to label one at a time."
)


class LabelingCommands(QObject):
    """The labeling keys. They act on the selection after selecting, and on the current row after moving."""

    target_changed = Signal()

    def __init__(self, session: Session, scope: Scope, navigator: Navigator, commands: Actions) -> None:
        super().__init__(session)
        self._session = session
        self._scope = scope
        self._navigator = navigator
        self._commands = commands
        self._aimed_at_selection = False
        self.overwrite = False
        commands.bind(
            self,
            unlabel=self._unlabel,
            undo=partial(self._retrace, "Undone", undo=True),
            redo=partial(self._retrace, "Redone", undo=False),
            next=navigator.advance,
            skip=navigator.skip,
            back=navigator.back,
            select_shown=lambda: scope.select(np.flatnonzero(scope.shown)),
            select_twins=lambda: scope.select(session.responses.twins(navigator.row)),
            toggle_target=lambda: self.aim(not self.bulk),
        )
        scope.selected.connect(self._aim_at_new_selection)
        navigator.moved.connect(lambda: self.aim(False))
        session.labels_changed.connect(self._describe_commands)
        self._describe_commands()

    @property
    def bulk(self) -> bool:
        return self._aimed_at_selection and len(self._scope.selection) > 0

    def aim(self, at_selection: bool) -> None:
        self._aimed_at_selection, self.overwrite = at_selection, False
        self._commands.allow(back=self._navigator.can_go_back)
        self.target_changed.emit()

    def label(self, index: int) -> None:
        name = self._session.row_labels.answers.names[index]
        choices = choices_for(self._session, self._navigator.row)
        if self.bulk and not choices.is_alike_for_all_rows(index):
            self._session.announced.emit(_SIDES_DIFFER)
        elif self.bulk:
            rows, overwrite = self._scope.selection, self.overwrite
            queries = self._queries_behind(rows)

            def label_all(project: Project) -> int:
                with Labels.of(project).found_by(queries):
                    return project.label(rows, name, bulk=True, overwrite=overwrite)

            labeled = self._session.edit_many(label_all)
            kept = f" Left {counted(len(rows) - labeled, 'hand label')} alone." if labeled < len(rows) else ""
            self._scope.select([])
            self._session.announced.emit(f"Labeled {counted(labeled, 'row')} as {name}, in bulk.{kept}")
        else:
            self._label_row(name, choices.classes[index].name)

    def confirm_tags(self, answer: str) -> None:
        """Give the current row all its tags, and move on. Until there are tags, a noted row gets no label."""
        session, row = self._session, self._navigator.row
        if self.bulk:
            session.announced.emit("A tag’s key tags the whole selection. Press B to read one at a time.")
        elif not session.answers.takes_notes:
            self._label_row(answer, answer.replace(";", ", "))
        elif not Labels.of(session.project).note(row).strip():
            self._label_row(answer, "fine")
        else:
            if session.answers.given_by(session.project.labeler)[row]:  # It was passed as fine before.
                with session.editing() as project:
                    project.unlabel(row)
            noted = len(Predictions.of(session.project).noted(session.answers))
            hint = " Notes (Shift+N) groups your notes into themes." * (noted >= _NOTES_FOR_THEMES)
            session.announced.emit(f"Noted {self._navigator.title(row)}.{hint}")
            self._navigator.advance()

    def tag_selection(self, tag: str) -> bool:
        """Give one tag to the selection, or take it if all have it. Say whether the keys are aimed there."""
        if not self.bulk:
            return False
        rows, answers = self._scope.selection, checked_tags(self._session.answers)
        unread = rows[(answers.in_bulk | ~answers.answered)[rows]]
        has = bool((answers.marks[unread, answers.place_of(tag)] != HAS).any()) or not len(unread)
        queries = self._queries_behind(rows)

        def mark_all(project: Project) -> int:
            with Labels.of(project).found_by(queries):
                return Labels.of(project).mark(rows, tag, has)

        marked = self._session.edit_many(mark_all)
        kept = f" Left {counted(len(rows) - marked, 'read row')} alone." if marked < len(rows) else ""
        self._session.announced.emit(
            f"Tagged {counted(marked, 'row')} as {'' if has else 'not '}{tag}, in bulk.{kept} Esc deselects."
        )
        return True

    def _label_row(self, name: str, shown: str) -> None:
        if not self._navigator.is_held:  # Or else the key was meant for the next row.
            row, worklist = self._navigator.row, self._navigator.worklist
            # A worklist serves its rows whatever is searched for.
            queries = [] if worklist else self._queries_behind(row)
            with self._session.editing() as project, Labels.of(project).found_by(queries):
                project.label(row, name)
            if self._navigator.worklist is worklist:  # Or else another program has ended it.
                self._session.announced.emit(f"Labeled {self._navigator.title(row)} as {shown}.")
                self._navigator.advance()

    def _queries_behind(self, rows: int | Ints) -> list[str]:
        return [self._scope.subset.query] if np.any(self._scope.shown[rows]) else []

    def _aim_at_new_selection(self) -> None:
        """Aim the keys at the selection, and show one of the rows that a key would now label."""
        selection = self._scope.selection
        if len(selection) and self._navigator.row not in selection:
            self._navigator.go_to(int(selection[0]))
        self.aim(True)

    def _unlabel(self) -> None:
        rows = self._scope.selection if self.bulk else np.array([self._navigator.row])
        overwrite = self.overwrite or not self.bulk
        cleared = self._session.edit_many(lambda project: project.unlabel(rows, overwrite=overwrite))
        self._session.announced.emit(f"Cleared {counted(cleared, 'label')}.")

    def _retrace(self, verb: str, *, undo: bool) -> None:
        self._session.saving.emit()
        step = self._session.edit_many(
            lambda project: Labels.of(project).undo_step() if undo else Labels.of(project).redo_step()
        )
        if step is not None:
            if len(step.rows) == 1:
                self._navigator.go_to(step.rows[0])
            self._session.announced.emit(f"{verb}: {self._in_words(step.summary)}.")

    def _in_words(self, summary: str) -> str:
        """Return a step's summary, with its row and its class named as the screen names them."""
        if self._session.responses.has_pairs:
            summary = _TURN_IN_SUMMARY.sub(r"\1a turn", summary)  # Its number would tell the file's side.
        if not (found := _ROW_IN_SUMMARY.fullmatch(summary)):
            return summary
        row = int(found[2])
        answer = f" as {shown_name(self._session, row, found[3])}" if found[3] else ""
        return found[1] + self._navigator.title(row) + answer

    def _describe_commands(self) -> None:
        labels = Labels.of(self._session.project)
        for name, summary in (("undo", labels.next_undo()), ("redo", labels.next_redo())):
            self._commands.allow(**{name: summary is not None})
            words = f": {self._in_words(summary)}" if summary else ""
            self._commands[name].setText(plain_caption(name.title() + words))
            self._commands[name].setIconText(name.title())
        self._commands.allow(back=self._navigator.can_go_back)
