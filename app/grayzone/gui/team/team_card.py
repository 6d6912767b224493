"""The card that shows who labeled how much, and how far they agree."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame

from grayzone.gui.team.kappa_table import KappaTable
from grayzone.gui.widgets.name_box import fill_box, narrow_box
from grayzone.gui.widgets.parts import STRETCH, button, column, row
from grayzone.gui.widgets.text import ElidedLabel, one_line, plain_label, plain_tooltip
from grayzone.gui.window.actions import Actions
from grayzone.strings import counted
from grayzone.team.agreement import FEWEST_ROWS

if TYPE_CHECKING:
    from grayzone.team.overview import Overview

_MOST_CONFUSIONS = 2


class TeamCard(QFrame):
    """The team's labels and agreement. For someone who works alone, it is one line."""

    def __init__(self, commands: Actions) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._team: Overview | None = None
        self._chosen: str | None = None
        self.tag = narrow_box("Tag whose agreement is shown")
        self.tag.activated.connect(self._choose)
        self.alpha = plain_label(role="strong", wrap=True)
        self.basis = plain_label(role="muted", wrap=True)
        self.kappas = KappaTable()
        self.confusions = [ElidedLabel() for _ in range(_MOST_CONFUSIONS)]
        self.settle = button("", commands["settle"].trigger, "primary")
        self.hand_out = hand_out = button("Hand out…", commands["hand_out"].trigger)
        hand_out.setToolTip("Have colleagues label rows blind, to see how far you agree")
        take_back = button("Take back…", commands["import_colleague"].trigger)
        take_back.setToolTip("Read the labels in colleagues’ hand-outs or exports")
        heading = row(plain_label("Team", "heading"), STRETCH, self.settle, hand_out, take_back, spacing=4)
        self._figures = self.tag, self.alpha, self.basis, self.kappas, *self.confusions
        self.setLayout(column(heading, *self._figures, spacing=4, margin=12))
        self.clear()

    def clear(self) -> None:
        for part in (*self._figures, self.settle):
            part.hide()

    def show_team(self, team: "Overview") -> None:
        self.clear()
        if len(team.labelers) < 2:
            return
        self.show()
        self._team = team
        most_disputed = max(team.tags, key=lambda tag: team.tags[tag].disputes, default=None)
        captions = {tag: _caption(tag, own) for tag, own in team.tags.items()}
        fill_box(self.tag, captions, self._chosen if self._chosen in captions else most_disputed)
        self.tag.setVisible(bool(team.tags))
        self._show_figures()
        self.settle.setText(f"Settle {team.disputes:,}")
        self.settle.setToolTip(f"{counted(team.disputes, 'dispute')}, with {counted(team.ties, 'tie')}")
        self.settle.setVisible(bool(team.disputes))

    def _choose(self) -> None:
        self._chosen = self.tag.currentData()
        self._show_figures()

    def _show_figures(self) -> None:
        assert self._team is not None
        team = self._team.tags.get(self.tag.currentData(), self._team)
        name = team.alpha_name.replace("'", "’")
        self.alpha.setText(f"{name}: {team.alpha:.2f}" if team.alpha else "No agreement figure yet")
        self.basis.setText(_basis(team))
        self.basis.setToolTip(plain_tooltip(str(self._team)))
        self.kappas.show_team(team)
        for part in (self.alpha, self.basis, self.kappas):
            part.show()
        for line, (one, other, rows) in zip(self.confusions, self._team.confused, strict=False):
            line.setText(f"Confused on {counted(rows, 'row')}: {one_line(one, 40)} and {one_line(other, 40)}")
            line.show()


def _caption(tag: str, team: "Overview") -> str:
    alpha = f"alpha {team.alpha.estimate:.2f}" if team.alpha else "no alpha"
    return f"{one_line(tag, 40)}: {alpha}, {team.disputes:,} disputed"


def _basis(team: "Overview") -> str:
    if not team.shared:
        return "No row has two labelers’ answers. Hand out rows that overlap."
    rows = counted(team.shared, "shared row")
    said = [
        f"95% interval, from each person’s first answer on {rows}."
        if team.alpha
        else f"Everyone gave the same answer, on {rows}."
    ]
    if team.shared < FEWEST_ROWS:
        said.append("That is too few to rely on.")
    if any(pair.rows < FEWEST_ROWS for pair in team.pairs):
        said.append(f"A starred figure has under {FEWEST_ROWS} rows.")
    if team.in_sight:
        said.append(f"On {team.in_sight:,}, a labeler could see another’s label.")
    return " ".join(said)
