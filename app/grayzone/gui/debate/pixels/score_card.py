"""How the person has done, beside the machine judge."""

from pathlib import Path

from PySide6.QtWidgets import QFrame, QGridLayout

from grayzone.debate.pixels.rounds import JUDGE, Settings
from grayzone.debate.pixels.scoreboard import SCORED_ROLES, Scoreboard, accuracies
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.parts import STRETCH, button, column, panel, row
from grayzone.gui.widgets.text import plain_label
from grayzone.strings import counted


class ScoreCard(QFrame):
    def __init__(self, scoreboard: Scoreboard) -> None:
        super().__init__()
        self._scoreboard = scoreboard
        self.setProperty("role", "card")
        self.total = plain_label(role="heading")
        self.detail = plain_label(role="muted", wrap=True)
        self.cells = [
            [plain_label(role="" if line and at else "muted") for at in range(3)] for line in range(3)
        ]
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        for line, cells in enumerate(self.cells):
            for at, cell in enumerate(cells):
                grid.addWidget(cell, line, at)
        self.cells[0][1].setText("You")
        self.cells[0][2].setText("Machine")
        self._table = panel(grid)
        self.export_button = button("Export…", self._export)
        self.setLayout(
            column(row(self.total, STRETCH, self.export_button), self.detail, self._table, margin=10)
        )

    def show_scores(self, settings: Settings) -> None:
        standing, is_judge = self._scoreboard.standing(settings), settings.role == JUDGE
        wins = f"{standing.wins:,} of {counted(standing.rounds, 'round')} won"
        self.total.setText(f"{standing.points:,} points" if is_judge else wins)
        self.setVisible(settings.role in SCORED_ROLES)
        in_a_row = f"{standing.streak} in a row! " if standing.streak > 1 else ""
        basis = "Right verdicts in mixed play" if settings.controls else "Right verdicts with these settings"
        self.detail.setText(
            in_a_row
            + (f"{basis}, and 95% intervals:" if is_judge else "Only rounds with these settings count.")
        )
        self._table.setVisible(is_judge)
        for (name, yours, its), title, own in zip(
            self.cells[1:], ("Debate", "Random"), (standing.debates, standing.controls), strict=True
        ):
            name.setText(f"{title} ({len(own):,})")
            for cell, share in zip((yours, its), accuracies(own) if own else (None, None), strict=True):
                cell.setText(
                    f"{share.estimate:.0%} ({100 * share.low:.0f}–{100 * share.high:.0f})" if share else "–"
                )

    def _export(self) -> None:
        suggestion = Path.home() / "debate-scores.csv"
        if path := dialogs.ask_save_path(self, "Export the scoreboard", suggestion, {".csv": "CSV"}):
            self._scoreboard.export(path)
            self.detail.setText(f"Saved {path.name}.")
