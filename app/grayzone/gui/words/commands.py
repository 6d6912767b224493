"""Debating the response being read, and preparing the debates on those to come."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QDialog, QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui import dialogs
from grayzone.gui.actions import CLASS_KEYS, Actions
from grayzone.gui.debate.prompt_bar import Option, digit_key
from grayzone.gui.jobs import Job
from grayzone.gui.lineup import Lineup
from grayzone.gui.navigator import Navigator
from grayzone.gui.session import Session
from grayzone.gui.widgets import column
from grayzone.gui.words import work
from grayzone.gui.words.chamber import Chamber
from grayzone.gui.words.debaters import choose_debaters
from grayzone.gui.words.motions import Arena, likeliest_classes, motion_about


class DebateDialog(QDialog):
    """A verdict is a hand label, with the debate as it then stood stored beside it."""

    def __init__(
        self, parent: QWidget, session: Session, arena: Arena, label: Callable[[int], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Debate")
        self.resize(1100, 640)
        self._session, self._arena, self._label = session, arena, label
        self._row, self._model = 0, ""
        self._sides: list[str] = []
        self.chamber = Chamber(arena)
        self.chamber.rested.connect(self._store)
        self.setLayout(column(self.chamber))
        self.finished.connect(self.chamber.job.cancel)

    def hold(self, row: int) -> None:
        session, chamber = self._session, self.chamber
        held = session.bench.question.debates.latest(row)
        self._row, self._model = row, held.model if held else ""
        self._sides = held.sides if held else likeliest_classes(session, row)
        chamber.begin(
            motion_about(session, row, self._sides), session.responses[row], held.speeches if held else []
        )
        classes = enumerate(session.answers.names[:CLASS_KEYS])
        verdicts = (
            Option(f"{at + 1}  {name}", (digit_key(at + 1),), partial(self._decide, at))
            for at, name in classes
        )
        detail = "Your verdict labels the response. Only a green mark shows that a quotation is really there."
        chamber.prompt.ask(session.project.question, detail, *verdicts)
        if held or chamber.speak():
            self.open()
            chamber.setFocus()

    def _store(self) -> int:
        debates, speeches = self._session.bench.question.debates, self.chamber.speeches
        if (held := debates.latest(self._row)) and held.speeches == speeches:
            return held.id
        model = self._arena.chosen.model["model"] if self._arena.chosen else self._model
        return debates.add(self._row, model, self._sides, speeches)

    def _decide(self, index: int) -> None:
        self._label(index)
        if self.chamber.speeches:
            self._session.bench.question.debates.link_verdict(self._store(), self._session.answers.step)
        self.accept()


class DebateCommands(QObject):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        navigator: Navigator,
        commands: Actions,
        label: Callable[[int], object],
    ) -> None:
        super().__init__(parent)
        self._parent, self._session, self._navigator, self._label = parent, session, navigator, label
        self.arena = Arena()
        self.dialog: DebateDialog | None = None
        self.job = Job(self)
        self.job.done.connect(session.announced.emit)
        self.job.failed.connect(dialogs.show_error)
        commands.bind(self, debate=self._debate, prepare_debates=self._prepare, debaters=self._choose_again)

    def shut(self) -> None:
        self.job.stop()
        if self.dialog is not None:
            self.dialog.chamber.job.stop()

    def _debate(self) -> None:
        self._refuse_if_blind()
        # Going to the row aims the labeling keys at it, rather than at a selection.
        self._navigator.go_to(self._navigator.row)
        self.dialog = self.dialog or DebateDialog(self._parent, self._session, self.arena, self._label)
        self.dialog.hold(self._navigator.row)

    def _choose_again(self) -> None:
        self.arena.forget_debaters()
        self._session.announced.emit("The next debate asks who is to debate.")

    def _prepare(self) -> None:
        self._refuse_if_blind()
        session, debates = self._session, self._session.bench.question.debates
        rows = [row for row in self._navigator.upcoming() if debates.latest(row) is None]
        if not rows:
            raise GrayzoneError("No case is waiting in the queue without a debate.")
        sides = [likeliest_classes(session, row) for row in rows]
        motions = [motion_about(session, row, own) for row, own in zip(rows, sides, strict=True)]
        if chosen := choose_debaters(self._parent, motions, f"That is for the next {len(rows)} cases."):
            self._navigator.follow(_lineup(session, rows))
            cases = list(zip(rows, sides, map(asdict, motions), strict=True))
            where = {"path": str(session.project.path), "question": session.project.question}
            self.job.start(
                "Preparing debates",
                work.prepare,
                debaters=chosen.model,
                cases=cases,
                speakers=chosen.speakers,
                **where,
            )

    def _refuse_if_blind(self) -> None:
        if self._session.blind:
            raise GrayzoneError("An audit hides the model's view, which a debate's two sides would show.")


def _lineup(session: Session, rows: list[int]) -> Lineup:
    """The queue changes with every label, and would otherwise pass over the debates that were paid for."""

    def done() -> set[int]:
        return {row for row in rows if session.answers.judged[row]}

    return Lineup("Debated cases", rows, done, lambda _: "Press D to read its debate.")
