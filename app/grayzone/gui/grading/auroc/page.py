"""The AUROC page of the Graders tab, which answers "whose scores can be trusted?"."""

from functools import cached_property, partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from grayzone.errors import GrayzoneError
from grayzone.grading.auroc.table import AurocTable
from grayzone.grading.auroc.truth import Truth
from grayzone.gui.grading.auroc.cards import Cards
from grayzone.gui.grading.auroc.truth_picker import TruthPicker
from grayzone.gui.maps.tab import MapTab
from grayzone.gui.session import Session
from grayzone.gui.sources.outputs import Outputs
from grayzone.gui.widgets.parts import Notice, button, column, menu_button, panel, row
from grayzone.gui.widgets.text import ElidedLabel
from grayzone.gui.window.actions import MAP, Actions
from grayzone.project.grader_views import GraderViews

_EXPORTS = {".csv": "Table as CSV", ".png": "Curves as PNG", ".svg": "Curves as SVG"}
_MOST_GROUPS = 40
_WAITING = "Working out the curves…"
_PICKED_ROWS = (
    "These figures are for the labeled rows only. Hard cases and disagreements are not typical of the others."
)
_BATCHES_OUT = "Rows sent in a batch count as missing until you collect it."
_NO_SCORES = (
    "There are no scores yet. A grader scores each response, and this tab shows how well\n"
    "those scores match the truth. Run one, or add a column of your own."
)


class AurocPage(QWidget):
    """Graders against a truth. Its figures are worked out only while it is in front."""

    def __init__(self, session: Session, map_tab: MapTab, commands: Actions, outputs: Outputs) -> None:
        super().__init__()
        self._session = session
        self._commands = commands
        self._outputs = outputs
        self._task = session.new_task()
        self._wanted: object = None
        self.aurocs: AurocTable | None = None
        self.picker = TruthPicker(session)
        self.placeholder = Notice(centered=True)
        self.placeholder.say(_WAITING)
        self._stack = QStackedWidget(self)
        self._make_cards = partial(Cards, self._stack, session, map_tab, commands)
        self._stack.addWidget(self.placeholder)
        self.setLayout(column(self._controls(), (self._stack, 1), spacing=8))
        for signal in (
            self.picker.changed,
            session.scores_changed,
            session.labels_changed,
        ):
            signal.connect(self._refresh)

    @cached_property
    def cards(self) -> Cards:
        """The figures, which are built a frame later than the tab so that neither takes long."""
        cards = self._make_cards()
        self._stack.addWidget(cards)
        cards.matrix.grouping.currentIndexChanged.connect(lambda _: self._refresh())
        return cards

    def showEvent(self, event: QShowEvent) -> None:
        QTimer.singleShot(20, self, self._refresh)

    def export(self, suffix: str) -> None:
        if (aurocs := self.aurocs) is None:
            return
        table = self.cards.table
        records = aurocs.records([*aurocs.results, *aurocs.by_group], table.threshold)
        write = partial(aurocs.save, records=records, curves=table.drawn, bom=True)
        self._outputs.save("Export the graders’ figures", f"auroc{suffix}", {suffix: _EXPORTS[suffix]}, write)

    def _controls(self) -> QWidget:
        self.basis = ElidedLabel(role="muted")
        self._export = menu_button("Export")
        for suffix, title in _EXPORTS.items():
            self._export.menu().addAction(f"{title}…", partial(self.export, suffix))
        trained = (
            button(self._commands[n].text(), self._commands[n].trigger) for n in ("probe", "baselines")
        )
        return panel(row(self.picker, (self.basis, 1), *trained, self._export))

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        graders = GraderViews.of(self._session.project)
        if not graders.all():
            self._wanted = None
            self._explain(_NO_SCORES, "Open the graders demo", "honesty_demo")
            return
        by = self.cards.matrix.grouping.column
        wanted = graders.revision, self._session.answers.version, self.picker.choice, by
        if wanted == self._wanted:
            return
        self._wanted = wanted
        try:
            truth, positive = self.picker.checked_choice()
        except GrayzoneError as error:
            self._explain(str(error), "Start labeling", f"page_{MAP}")
            return
        if self.aurocs is None:
            self.placeholder.say(_WAITING)
        self._task.run(partial(graders.auroc_table, truth, positive, by, _MOST_GROUPS), self._take)

    def _explain(self, message: str, caption: str, command: str) -> None:
        self._task.drop()
        self.aurocs = None
        self.basis.setText("")
        self._export.setEnabled(False)
        self.placeholder.say(message, caption, self._commands[command].trigger)
        self._stack.setCurrentWidget(self.placeholder)

    def _take(self, aurocs: AurocTable) -> None:
        # A table that newer scores have overtaken still shows, or a long run would show nothing.
        if aurocs.results:
            self.aurocs, truth = aurocs, aurocs.truth
            self.basis.setText(truth.sizes)
            self._warn(truth)
            self._export.setEnabled(True)
            self.cards.show_aurocs(aurocs)
            self._stack.setCurrentWidget(self.cards)

    def _warn(self, truth: Truth) -> None:
        notice, by_hand = self.cards.notice, self.picker.source.column is None
        if truth.problem:
            label = self._commands[f"page_{MAP}"].trigger if by_hand else None
            notice.say(truth.problem, "Label on the map", label)
        elif GraderViews.of(self._session.project).batch_servers():
            notice.say(_BATCHES_OUT, "Collect", self._commands["collect"].trigger)
        else:
            picked = _PICKED_ROWS if by_hand and not truth.known.all() else ""
            notice.say(f"{picked} {truth.trust}".strip())
        notice.setVisible(bool(notice.message.text()))
