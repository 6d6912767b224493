"""What an audit is to cover and how large it is to be, with a forecast of what that buys."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QSpinBox, QWidget

from grayzone.errors import GrayzoneError
from grayzone.estimating.basis import PROMPTS
from grayzone.gui.estimating.pickers import GroupingPicker
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import STRETCH, Choice, column, row
from grayzone.gui.widgets.text import one_line, plain_label
from grayzone.project.project import handle_on
from grayzone.strings import counted

if TYPE_CHECKING:
    from grayzone.estimating.audit_plan import AuditPlan
    from grayzone.subsets.subset import Subset

_USUAL_AUDIT = 150
_WHAT_IT_IS = (
    "You label a random sample without seeing predictions. That measures their errors and corrects "
    "the rates. You can stop at any time, and what you have done counts."
)
_CHOSEN_BY_LABELS = (
    "This question’s own labels or predictions choose those rows, and they change as you label, so no "
    "sample can speak for them. To audit a subset, choose it by text or by columns."
)
_OUTDATED = "Some labels are older than a class, which no new audit mends. See the Rates tab first."


class _MarginBox(QDoubleSpinBox):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            # Whoever enters a margin wants to see its size, and has not yet agreed to draw it.
            event.accept()


class AuditForm(QWidget):
    """The size and the margin set each other. Whichever the user gave last stays as the rest changes."""

    def __init__(self, session: Session, subset: "Subset", columns: tuple[str, ...], over: str) -> None:
        super().__init__()
        self._project = handle_on(session.project, keep_rows=True)
        self._subset, self._over = subset, over
        self._unread = ~session.answers.read
        self._plan: AuditPlan | None = None
        self._keeps_margin = False
        self.task = session.new_task()
        self.covering = Choice(["The subset", "All responses"])
        self.coverage = plain_label(wrap=True)
        self.grouping = GroupingPicker(session.responses, columns)
        self.count = QSpinBox(minimum=1, maximum=_USUAL_AUDIT, value=_USUAL_AUDIT, singleStep=25)
        self.margin = _MarginBox(prefix="± ", suffix=" points", decimals=1, singleStep=0.5)
        self.forecast = plain_label(role="muted", wrap=True)
        self.readers = Choice(["Me", "Colleagues"], ["", "Next, you say who gets how many"])
        self._lay_out()
        self.covering.show_choice(int(self._subset.is_all or bool(self._obstacle())))
        self.covering.buttons[0].setEnabled(not self._obstacle())
        self.covering.chosen.connect(self._replan)
        self.grouping.chosen.connect(self._replan)
        self.count.valueChanged.connect(lambda: self._settle(keep_margin=False))
        self.margin.valueChanged.connect(lambda: self._settle(keep_margin=True))
        self._replan()

    @property
    def rows(self) -> "Subset | None":
        return None if self.covering.index else self._subset

    def _lay_out(self) -> None:
        form = QFormLayout()
        if not self._subset.is_all:
            form.addRow("Draw from", row(self.covering, STRETCH))
        form.addRow("" if not self._subset.is_all else "Draw from", self.coverage)
        form.addRow("Spread evenly over", self.grouping)
        form.addRow("Responses to read", self.count)
        form.addRow("Margin of each rate", self.margin)
        form.addRow("", self.forecast)
        form.addRow("To be read by", row(self.readers, STRETCH))
        # Room for the longest words, so that the dialog does not jump.
        for label, lines in ((self.forecast, 3), (self.coverage, 1 if self._subset.is_all else 2)):
            label.setAlignment(Qt.AlignmentFlag.AlignTop)
            label.setMinimumSize(440, lines * label.fontMetrics().lineSpacing())
        outdated = [plain_label(_OUTDATED, "problem", wrap=True)] if self._project.outdated_labels() else []
        final = plain_label("Once drawn, an audit cannot be taken back.", "strong")
        self.setLayout(column(plain_label(_WHAT_IT_IS, wrap=True), form, *outdated, final, spacing=12))

    def _obstacle(self) -> str:
        """Why the subset cannot be audited, if so."""
        if self._subset.uses_labels:
            return _CHOSEN_BY_LABELS
        return "" if self._unread[self._subset.mask].any() else "It has no unread response."

    def _describe_rows(self) -> str:
        if self.rows is not None:
            return f"{one_line(str(self.rows), 240)} The audit will not speak for the others."
        everything = f"All {counted(len(self._unread), 'response')}"
        if self._subset.is_all:
            return f"{everything}."
        return f"{everything}, not only the subset {one_line(self._subset.query, 120)}. {self._obstacle()}"

    def _replan(self) -> None:
        rows, columns = self.rows, self.grouping.columns
        self._plan = None
        self.coverage.setText(self._describe_rows())
        with QSignalBlocker(self.count):
            self.count.setMaximum(int((self._unread if rows is None else self._unread[rows.mask]).sum()))
        self.margin.setEnabled(False)
        self.forecast.setText("Working out the forecast…")
        plan = partial(self._project.audit_plan, by=columns, rows=rows, over=self._over)
        self.task.run(plan, self._take, self._fail)

    def _take(self, plan: "AuditPlan") -> None:
        if not self.task.busy:  # Or else the choices have changed since.
            self._plan = plan
            self.margin.setEnabled(True)
            self._settle(keep_margin=self._keeps_margin)

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, GrayzoneError):
            raise error
        self.forecast.setText(f"No forecast. {error}")

    def _settle(self, *, keep_margin: bool) -> None:
        self._keeps_margin, plan = keep_margin, self._plan
        if plan is None:
            return
        with QSignalBlocker(self.count), QSignalBlocker(self.margin):
            needed = plan.count(self.margin.value() / 100) if keep_margin else self.count.value()
            self.count.setValue(plan.unread if needed is None else needed)
            points = 100 * plan.margin(self.count.value())
            if not keep_margin:
                self.margin.setValue(points)
        if needed is None:
            said = f"There are too few prompts for that. Reading all should give a margin of ±{points:.1f}."
        else:
            over = ", for prompts like these" if self._over == PROMPTS else ""
            said = f"The margin is a forecast{over}, on average over groups and classes."
        self.forecast.setText(
            f"{said} It comes out wider if the model errs more than it expects. "
            "Type a margin to get the size that it needs."
        )
