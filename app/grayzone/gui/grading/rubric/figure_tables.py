"""A grader's rates for each class, and the graders' agreement with each other."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QTableWidget, QWidget

from grayzone.grading.agreement import GraderReport
from grayzone.grading.ratings import Correlation
from grayzone.gui.widgets.dialogs import Dialog
from grayzone.gui.widgets.parts import STRETCH, button, column, row
from grayzone.gui.widgets.tables import fill_table, fit_lines, style_figures_table
from grayzone.gui.widgets.text import plain_label
from grayzone.project.grader_views import GraderViews
from grayzone.stats.intervals import Estimate
from grayzone.store.kinds import YES
from grayzone.team.agreement import Agreement

_TPR = "Of the rows that you gave this class, the share that the grader gave it too"
_TNR = "Of the rows that you gave another class, the share that the grader did not give this one"
_WEIGHTED = ". Audit rows are weighted to stand for all unread rows."
_RATE_TITLES = {
    "Class": "",
    "True positive rate": f"{_TPR}, on the tuning rows",
    "True negative rate": f"{_TNR}, on the tuning rows",
    "True positive, audit": _TPR + _WEIGHTED,
    "True negative, audit": _TNR + _WEIGHTED,
}
_AGREEMENT_TITLES = {"Grader": "", "Against": "", "Rows": "Rows that both graded"}
_MOST_LINES = 3


class RatesTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__(0, len(_RATE_TITLES))
        style_figures_table(self, "The grader's rates for each class", _RATE_TITLES)

    def show_reports(self, reports: Sequence[GraderReport]) -> None:
        """Show one grader's rates: a line for each class, or for each tag's report."""
        rates = [
            [x.tag or name, *(_figure(rate, ".0%") for rate in (*own, *x.audit.rates[name]))]
            for x in reports
            if isinstance(x.tuning, Agreement) and isinstance(x.audit, Agreement) and not x.biases
            for name, own in x.tuning.rates.items()
            if name == YES or not x.tag
        ]
        fill_table(self, rates, 60)
        if heading := self.horizontalHeaderItem(0):
            heading.setText("Tag" if reports[0].tag else "Class")
        fit_lines(self, min(self.rowCount(), _MOST_LINES))
        self.setVisible(bool(rates) and any(each.overall.rows for each in reports))


class AgreementDialog(Dialog):
    def __init__(self, parent: QWidget, graders: GraderViews) -> None:
        super().__init__(parent, "Graders against each other")
        self._figures = graders.figures()[0]
        titles = (
            _AGREEMENT_TITLES
            | {each.title.capitalize(): each.meaning for each in self._figures}
            | {"Tag": ""}
        )
        self.table = QTableWidget(0, len(titles))
        style_figures_table(self.table, self.windowTitle(), titles)
        self._remark = plain_label("Comparing…", "muted", wrap=True)
        done = row(STRETCH, button("Close", self.accept, "primary"))
        self.setLayout(column(self._remark, (self.table, 1), done, spacing=10, margin=16))
        self.resize(820, 380)
        self._task = self.new_task()
        self.finished.connect(self.deleteLater)
        self._task.run(graders.pairs, self._show)
        self.open()

    def _show(self, pairs: Mapping[str, Sequence[Agreement | Correlation]]) -> None:
        self._remark.setText(
            "No label is used here. Graders that agree can be wrong together."
            if any(pairs.values())
            else "No two graders have given like verdicts on the same rows. The AUROC page compares scores."
        )
        lines = [
            [
                x.first,
                x.second,
                f"{x.rows:,}",
                *(_figure(each.of(x), each.spec) for each in self._figures),
                tag,
            ]
            for tag, own in pairs.items()
            for x in own
        ]
        self.table.setColumnHidden(self.table.columnCount() - 1, not any(pairs))
        fill_table(self.table, lines, 60)


def _figure(estimate: Estimate | None, spec: str) -> str:
    return format(estimate, spec) if estimate else "–"
