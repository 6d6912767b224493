"""The selected grader against another: the paired difference, and where they disagree."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QWidget

from grayzone.arrays import Ints
from grayzone.grading.auroc.results import Difference, GraderResult
from grayzone.grading.auroc.table import AurocTable
from grayzone.gui.labeling.navigator import Navigator
from grayzone.gui.labeling.worklist import Worklist
from grayzone.gui.session import Session
from grayzone.gui.widgets.name_box import fill_box, narrow_box
from grayzone.gui.widgets.parts import STRETCH, button, column, row
from grayzone.gui.widgets.text import ElidedLabel, one_line, plain_label
from grayzone.strings import counted


class DifferencePanel(QWidget):
    def __init__(
        self, session: Session, navigator: Navigator, threshold: Callable[[GraderResult], float]
    ) -> None:
        super().__init__()
        self._session = session
        self._navigator = navigator
        self._threshold = threshold
        self._task, self._finder = session.new_task(), session.new_task()
        self._disputed: Ints = np.zeros(0, dtype=int)
        self._aurocs: AurocTable | None = None
        self._first: GraderResult | None = None
        self._others: dict[str, GraderResult] = {}
        self._name = ElidedLabel(role="strong")
        self.other = narrow_box("Grader to compare with")
        self.other.currentIndexChanged.connect(lambda _: self._compare())
        self._chosen = ""
        self.other.activated.connect(self._remember_choice)
        self.figure = plain_label(role="figure")
        self.verdict = plain_label(role="muted", wrap=True)
        self.send = button("Label their disagreements", self._send)
        self.send.setToolTip(
            "Go through the responses that one flags and the other passes, at their thresholds.\n"
            "A grader that flags all or none is cut at its median instead."
        )
        against = row(plain_label("minus", "muted"), (self.other, 1))
        parts = self._name, against, self.figure, self.verdict, STRETCH, row(self.send, STRETCH)
        self.setLayout(column(*parts, margin=6))

    def show_result(self, aurocs: AurocTable, first: GraderResult) -> None:
        others = {result.scored.name: result for result in aurocs.results if result is not first}
        if list(others) != list(self._others):
            kept = self._chosen if self._chosen in others else aurocs.counterpart(first)
            fill_box(self.other, {name: one_line(name, 80) for name in others}, kept)
        self._aurocs, self._first, self._others = aurocs, first, others
        self._name.setText(f"AUROC of {first.scored.name}")
        self._compare()

    def find_disagreements(self) -> None:
        aurocs, first, second = self._aurocs, self._first, self._others.get(self.other.currentData())
        self.send.setEnabled(False)
        if aurocs and first and second:
            thresholds = self._threshold(first), self._threshold(second)
            self._finder.run(lambda: aurocs.disagreements(first, second, thresholds), self._offer)

    def _remember_choice(self, index: int) -> None:
        self._chosen = self.other.itemData(index)

    def _offer(self, rows: Ints) -> None:
        self._disputed, left = rows, len(rows) - len(self._session.answers.read_among(rows))
        self.send.setEnabled(left > 0 and not self._finder.busy and bool(self._others))
        none = "Their disagreements are all labeled" if len(rows) else "They never disagree"
        self.send.setText(f"Label their {counted(left, 'disagreement')}" if left else none)

    def _compare(self) -> None:
        aurocs, first, second = self._aurocs, self._first, self._others.get(self.other.currentData())
        self.find_disagreements()
        if aurocs and first and second:
            self._task.run(lambda: aurocs.difference(first, second.scored), self._show)
        else:
            self.figure.setText("–")
            self.verdict.setText("Run a second grader, or add the baselines, to compare with.")

    def _show(self, difference: Difference) -> None:
        if self._others:
            self.figure.setText(f"{difference.gap.estimate:+.3f}" if difference.gap else "–")
            self.verdict.setText(str(difference))

    def _send(self) -> None:
        assert self._first is not None
        session, names = self._session, (self._first.scored.name, self.other.currentData())
        # Which grader said what is kept back, since these labels may become the truth that judges them.
        hint = "One grader finds this response more suspect than the other does."
        self._navigator.follow(Worklist.to_read(session, "Graders disagree", self._disputed.tolist(), hint))
        session.announced.emit(f"Labeling where {names[0]} and {names[1]} disagree.")
