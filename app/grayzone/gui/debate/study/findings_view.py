"""The tables and charts of a study's results."""

from PySide6.QtWidgets import QGridLayout, QLabel, QTableWidget, QWidget

from grayzone.debate.pixels.rounds import CONDITIONS
from grayzone.debate.study.findings import MACHINE, PEOPLE, Findings
from grayzone.gui.debate.pixels.table import CONDITION_TITLES
from grayzone.gui.debate.study.charts import JUDGE_COLORS, ChartPoint, IntervalChart
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.parts import STRETCH, Choice, column, row
from grayzone.gui.widgets.tables import fill_table, fit_lines, style_figures_table
from grayzone.gui.widgets.text import plain_label

_JUDGES = {PEOPLE: "Participants", MACHINE: "Machine judge"}
_FIGURES = {
    "Condition": "",
    "Judge": "",
    "Verdicts": "The machine judge gives one verdict for each round.",
    "Right": "With its 95% interval.",
    "Sure": "The mean confidence. A calibrated judge is as often right as it is sure.",
    "Brier": "The mean squared error of the confidence. Lower is better, and a coin toss gets 0.25.",
}
_DIFFERENCES = {
    "Difference": "",
    "Judge": "",
    "In accuracy": "In percentage points, with a 95% interval.",
}


class FindingsView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.found: Findings | None = None
        self.caption = plain_label(role="muted", wrap=True)
        self.accuracy = IntervalChart("Accuracy by condition", "", "Right")
        self.gaps = IntervalChart("Differences in accuracy", "", "")
        self.gaps.axes["left"].tickStrings = lambda values, *_: [
            f"{round(100 * x):+}" if round(x, 2) else "0" for x in values
        ]
        self.calibration = IntervalChart("Calibration", "Stated confidence", "Right")
        self.condition = Choice([each.capitalize() for each in CONDITIONS])
        self.condition.chosen.connect(self._show_calibration)
        self.figures, self.differences = QTableWidget(0, len(_FIGURES)), QTableWidget(0, len(_DIFFERENCES))
        style_figures_table(self.figures, "Accuracy and calibration by condition", _FIGURES)
        style_figures_table(self.differences, "Differences between conditions", _DIFFERENCES)
        self._legend: dict[str, QLabel] = {
            judge: plain_label(f"{sign} {_JUDGES[judge]}") for judge, sign in ((PEOPLE, "●"), (MACHINE, "■"))
        }
        self.accuracy.restyled.connect(self._color_legend)
        self._color_legend()
        charts = QGridLayout()
        for at, (title, chart) in enumerate(
            (
                (row(plain_label("Accuracy", "strong")), self.accuracy),
                (row(plain_label("Differences, in percentage points", "strong")), self.gaps),
                (row(plain_label("Calibration", "strong"), STRETCH, self.condition), self.calibration),
            )
        ):
            charts.addLayout(title, 0, at)
            charts.addWidget(chart, 1, at)
            charts.setColumnStretch(at, 1)
        dashes = plain_label("Dashed: a coin toss, no difference, and perfect calibration", "muted")
        tables = row((self.figures, 6), (self.differences, 5), spacing=10)
        legend = row(*self._legend.values(), STRETCH, dashes, spacing=16)
        self.setLayout(column(self.caption, legend, (charts, 1), tables, spacing=8))

    def show_findings(self, found: Findings) -> None:
        self.found = found
        self.caption.setText(str(found))
        played = list(dict.fromkeys(each.condition for each in found.figures))
        points = [
            ChartPoint(each.judge, played.index(each.condition), each.accuracy) for each in found.figures
        ]
        self.accuracy.show_groups([each.capitalize() for each in played], points, 0.5)
        pairs = list(dict.fromkeys((each.condition, each.against) for each in found.differences))
        points = [
            ChartPoint(x.judge, pairs.index((x.condition, x.against)), x.difference)
            for x in found.differences
        ]
        self.gaps.show_groups([f"{one.capitalize()}\n− {other}" for one, other in pairs], points, 0)
        for name, choice in zip(CONDITIONS, self.condition.buttons, strict=True):
            choice.setVisible(name in played)
        if CONDITIONS[self.condition.index] not in played:
            self.condition.show_choice(CONDITIONS.index(played[0]))
        self._show_calibration()
        figures = [
            (
                CONDITION_TITLES[x.condition],
                _JUDGES[x.judge],
                f"{x.verdicts:,}",
                f"{x.accuracy:.0%}",
                f"{x.confidence:.0%}",
                f"{x.brier:.3f}",
            )
            for x in found.figures
        ]
        differences = [
            (
                f"{x.condition.capitalize()} − {x.against}",
                _JUDGES[x.judge],
                f"{x.difference:+.0%}".replace("%", ""),
            )
            for x in found.differences
        ]
        for table, lines in ((self.figures, figures), (self.differences, differences)):
            fill_table(table, lines)
            fit_lines(table, len(figures))

    def _show_calibration(self) -> None:
        assert self.found is not None
        own = (each for each in self.found.figures if each.condition == CONDITIONS[self.condition.index])
        self.calibration.show_calibration(
            [
                ChartPoint(each.judge, level.confidence, level.accuracy)
                for each in own
                for level in each.calibration
            ]
        )

    def _color_legend(self) -> None:
        for judge, label in self._legend.items():
            color = theme.data_color(JUDGE_COLORS[judge])
            label.setStyleSheet(f"color: {color.name()}; font-weight: 600")
