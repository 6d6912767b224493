"""The form that asks which rows to audit and to what margin, and forecasts the reading."""

from functools import partial
from math import floor

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QSpinBox, QWidget

from grayzone.estimating.units import unit_of
from grayzone.gui.estimating.pickers import GroupingPicker
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import STRETCH, Choice, column, named, row
from grayzone.gui.widgets.text import one_line, plain_label
from grayzone.project.audits import Auditing
from grayzone.project.rates import Rates
from grayzone.store.kinds import QuestionKind, Tags
from grayzone.strings import counted
from grayzone.subsets.subset import Subset

_USUAL_HAND_OUT = 150  # Until the forecast is there.
_WHAT_IT_IS = (
    "You label random rows without seeing predictions, until every {} of these {}s is within the "
    "margin. You can pause or finish at any row, and what you have read counts."
)
_CHOSEN_BY_LABELS = (
    "This question’s own labels or predictions choose those rows, and they change as you label, so no "
    "sample can speak for them. To audit a subset, choose it by text or by columns."
)


class MarginBox(QDoubleSpinBox):
    """A margin in the unit of the kind's figure."""

    def __init__(self, kind: QuestionKind, margin: float | None = None) -> None:
        self.unit = unit = unit_of(kind)
        span = unit.factor * unit.span
        super().__init__(prefix="± ", suffix=unit.points, decimals=unit.decimals, maximum=span / 2)
        self.setMinimum(10**-unit.decimals)
        self.setSingleStep(5 * self.minimum())
        named(self, "Margin").show_margin(margin or unit.span / 20)

    @property
    def margin(self) -> float:
        return round(self.value() / self.unit.factor, 3)

    def show_margin(self, margin: float) -> None:
        with QSignalBlocker(self):
            self.setValue(self.unit.factor * margin)


class AuditForm(QWidget):
    """An audit's settings, each with a default. `is_new` says that earlier audits left out `subset`."""

    def __init__(
        self,
        session: Session,
        subset: Subset,
        columns: tuple[str, ...],
        *,
        for_colleagues: bool,
        is_new: bool = False,
    ) -> None:
        super().__init__()
        self._session, self._subset, self._is_new = session, Subset.of(session.responses, subset), is_new
        self._unread = ~session.answers.read
        self._is_margin_named = self._is_count_named = False
        self.task = session.new_task()
        rows = f"{session.responses.noun}s"
        self.covering = Choice([f"The new {rows}" if is_new else "The subset", f"All {rows}"])
        self.coverage = plain_label(wrap=True)
        self.grouping = GroupingPicker(session, columns)
        self.margin = MarginBox(session.answers.kind)
        self.forecast = plain_label(role="muted", wrap=True)
        self.readers = Choice(["Me", "Colleagues"], ["", "Next, you say who gets how many"])
        self.count = named(QSpinBox(minimum=1, singleStep=25, suffix=" rows"), "Rows to hand out")
        self._lay_out()
        self.covering.show_choice(int(subset.is_all or bool(self._obstacle())))
        self.covering.buttons[0].setEnabled(not self._obstacle())
        self.readers.show_choice(int(for_colleagues))
        self.readers.buttons[1].setEnabled(bool(session.answers.own_classes))
        self.count.setVisible(for_colleagues)
        self.readers.chosen.connect(lambda index: self.count.setVisible(bool(index)))
        self.covering.chosen.connect(self._replan)
        self.grouping.chosen.connect(self._replan)
        self.margin.valueChanged.connect(self._name_margin)
        self.count.valueChanged.connect(self._name_count)
        self._replan()
        QTimer.singleShot(0, self, self.margin.setFocus)  # Once it is in its dialog.
        self.margin.selectAll()

    @property
    def rows(self) -> Subset:
        return Subset.of(self._session.responses, None) if self.covering.index else self._subset

    def _lay_out(self) -> None:
        form, figure = QFormLayout(), self._session.answers.kind.figure
        if not self._subset.is_all:
            form.addRow("Draw from", row(self.covering, STRETCH))
        form.addRow("" if not self._subset.is_all else "Draw from", self.coverage)
        form.addRow(f"A {figure} for each", self.grouping)
        form.addRow("Margin", self.margin)
        form.addRow("", self.forecast)
        form.addRow("To be read by", row(self.readers, self.count, STRETCH))
        # Room for the longest words, so that the dialog does not jump.
        for label, lines in ((self.forecast, 2), (self.coverage, 1 if self._subset.is_all else 2)):
            label.setAlignment(Qt.AlignmentFlag.AlignTop)
            label.setMinimumSize(400, lines * label.fontMetrics().lineSpacing())
        self.setLayout(
            column(plain_label(_WHAT_IT_IS.format(figure, self._subset.noun), wrap=True), form, spacing=12)
        )

    def _obstacle(self) -> str:
        """Return why the subset cannot be audited, or an empty string."""
        if self._subset.uses_labels:
            return _CHOSEN_BY_LABELS
        return "" if self._unread[self._subset.mask].any() else f"It has no unread {self._subset.noun}."

    def _describe_rows(self) -> str:
        if self._is_new and not self.covering.index:
            new = counted(len(self._subset), self._subset.noun)
            return f"The {new} that no earlier audit covers. The others keep their figures."
        if not self.covering.index:
            return f"{one_line(str(self._subset), 240)} The audit will not measure the others."
        everything = f"All {counted(len(self._unread), self._subset.noun)}"
        if self._subset.is_all:
            return f"{everything}."
        if self._is_new:
            return f"{everything}, also those that were audited before, whose figures may then move."
        return f"{everything}, not only the subset {one_line(self._subset.query, 120)}. {self._obstacle()}"

    def _name_margin(self) -> None:
        self._is_margin_named, self._is_count_named = True, False
        self._replan()

    def _name_count(self) -> None:
        self._is_count_named = True

    def _suggest_count(self, count: int) -> None:
        with QSignalBlocker(self.count):
            self.count.setMaximum(int(self._unread[self.rows.mask].sum()))
            if not self._is_count_named:
                self.count.setValue(count)

    def _replan(self) -> None:
        self.coverage.setText(self._describe_rows())
        self.forecast.setText("Working out how many rows that takes…")
        self._suggest_count(_USUAL_HAND_OUT)
        auditing, named_margin = Auditing.of(self._session.project), self._is_margin_named
        look = partial(auditing.auditor, self.grouping.columns, self.rows, self._session.predicted())
        usual = partial(Rates.of(self._session.project).usual_margin, self.grouping.columns, self.rows)
        asked, unit = self.margin.margin, self.margin.unit
        ticks = unit.factor * 10**unit.decimals

        def forecast() -> tuple[float | None, float, int | None]:
            auditor, margin = look(), asked if named_margin else usual()
            if not named_margin and auditor.margin is not None and auditor.is_sharp(margin):
                # That takes about twice the reading so far.
                margin = max(floor(0.7 * ticks * auditor.margin), 1) / ticks
            return auditor.margin, margin, auditor.rows_left(margin)

        self.task.drop()
        self.task.run(
            forecast,
            lambda found: self._take(*found),
            lambda why: self.forecast.setText(f"No forecast. {why}"),
        )

    def _take(self, now: float | None, margin: float, rows_left: int | None) -> None:
        if not self._is_margin_named and margin != self.margin.margin:
            self.margin.show_margin(margin)
            self.margin.selectAll()
        unit = self.margin.unit
        said = "" if now is None else f"It is {unit.margin(now)} now. "
        if rows_left is None:
            lacking = "tags" if isinstance(self._session.answers.kind, Tags) else "classes"
            said += f"Add {lacking} to see how many rows that takes."
        elif rows_left:
            said += f"Reaching {unit.margin(margin, bare=True)} takes about {counted(rows_left, 'more row')}."
            self._suggest_count(rows_left)
        self.forecast.setText(said)
