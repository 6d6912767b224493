"""The selected grader against another: the paired difference, and where they disagree."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QComboBox, QWidget

from grayzone.analysis.grader_evaluation import Result, disagreements, paired_difference
from grayzone.errors import GrayzoneError
from grayzone.gui.graders.board import Board
from grayzone.gui.lineup import Lineup
from grayzone.gui.navigator import Navigator
from grayzone.gui.session import Session
from grayzone.gui.text import ElidedLabel, one_line, plain_label
from grayzone.gui.widgets import STRETCH, button, column, named, row
from grayzone.stats.intervals import Estimate
from grayzone.strings import counted


class Comparison(QWidget):
    def __init__(self, session: Session, navigator: Navigator, threshold: Callable[[Result], float]) -> None:
        super().__init__()
        self._session = session
        self._navigator = navigator
        self._threshold = threshold
        self._task = session.new_task()
        self._board: Board | None = None
        self._first: Result | None = None
        self._others: dict[str, Result] = {}
        self._name = ElidedLabel(role="strong")
        self.other = named(QComboBox(), "Grader to compare with")
        self.other.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.other.currentIndexChanged.connect(lambda _: self._compare())
        self.figure = plain_label(role="figure")
        self.verdict = plain_label(role="muted", wrap=True)
        self.send = button("Label their disagreements", self._send)
        self.send.setToolTip(
            "Go through the responses that one flags and the other passes, at their thresholds"
        )
        against = row(plain_label("minus", "muted"), (self.other, 1))
        parts = self._name, against, self.figure, self.verdict, STRETCH, row(self.send, STRETCH)
        self.setLayout(column(*parts, margin=6))

    def show_result(self, board: Board, first: Result) -> None:
        others = {result.scored.name: result for result in board.results if result is not first}
        if list(others) != list(self._others):
            kept = self.other.currentData()
            self.other.blockSignals(True)
            self.other.clear()
            for name in others:
                self.other.addItem(one_line(name, 80), name)
            self.other.setCurrentIndex(max(0, self.other.findData(kept)))
            self.other.blockSignals(False)
        self._board, self._first, self._others = board, first, others
        self._name.setText(f"AUROC of {first.scored.name}")
        self._compare()

    def _compare(self) -> None:
        board, first, second = self._board, self._first, self._others.get(self.other.currentData())
        self.send.setEnabled(second is not None)
        if board and first and second:
            self._task.run(lambda: paired_difference(first.scored, second.scored, board.truth), self._show)
        else:
            self.figure.setText("–")
            self.verdict.setText("Run a second grader, or add the baselines, to compare with.")

    def _show(self, found: tuple[Estimate | None, int]) -> None:
        gap, count = found
        if not self._others:
            return
        self.figure.setText(f"{gap.estimate:+.3f}" if gap else "–")
        basis = f"the {counted(count, 'response')} with a truth that both scored"
        if gap is None:
            self.verdict.setText(f"A difference needs both classes among {basis}.")
        else:
            verdict = "This could be chance." if gap.low <= 0 <= gap.high else "The interval excludes zero."
            self.verdict.setText(f"95% interval: {gap.low:+.3f} to {gap.high:+.3f}, on {basis}. {verdict}")

    def _send(self) -> None:
        assert self._first is not None
        pair, session = (self._first, self._others[self.other.currentData()]), self._session
        thresholds = self._threshold(pair[0]), self._threshold(pair[1])
        rows = disagreements(pair[0].scored, pair[1].scored, thresholds)
        if session.answers.judged[rows].all():
            raise GrayzoneError(
                "At their thresholds, these two disagree on no response that is left to label."
            )

        def done() -> set[int]:
            return set(np.flatnonzero(session.answers.judged).tolist())

        # Which grader said what is kept back, since these labels may become the truth that judges them.
        hint = "One grader flags this response and the other passes it."
        self._navigator.follow(Lineup("Graders disagree", rows.tolist(), done, lambda _: hint))
