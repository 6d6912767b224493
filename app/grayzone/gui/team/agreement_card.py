"""Agreement with a second analyst."""

from PySide6.QtWidgets import QComboBox, QFrame

from grayzone.gui.team.commands import TeamCommands
from grayzone.gui.widgets.confusion_table import ConfusionTable
from grayzone.gui.widgets.parts import STRETCH, button, column, named, row
from grayzone.gui.widgets.text import one_line, plain_caption, plain_label
from grayzone.gui.window.actions import Actions
from grayzone.team.agreement import Agreement


class AgreementCard(QFrame):
    def __init__(self, team: TeamCommands, commands: Actions) -> None:
        super().__init__()
        self._team = team
        self._agreements: list[Agreement] = []
        self.setProperty("role", "card")
        self.colleague = named(QComboBox(), "Colleague")
        self.colleague.activated.connect(self._show_chosen)
        self.verdict = plain_label(wrap=True)
        self.confusion = ConfusionTable()
        self.settle = button("", commands["settle"].trigger)
        load = button("Import their export…", commands["import_colleague"].trigger)
        heading = row(plain_label("Second analyst", "heading"), self.colleague, STRETCH, self.settle, load)
        self.setLayout(column(heading, self.verdict, self.confusion, margin=12))
        self.show_agreements([])

    def show_agreements(self, agreements: list[Agreement]) -> None:
        self._agreements = agreements
        names = [agreement.colleague for agreement in agreements]
        self.colleague.clear()
        self.colleague.addItems([one_line(name, 24) for name in names])
        self.colleague.setVisible(len(names) > 1)
        self._show_chosen(names.index(self._team.colleague) if self._team.colleague in names else 0)

    def _show_chosen(self, index: int) -> None:
        agreement = self._agreements[index] if self._agreements else None
        self._team.colleague = agreement.colleague if agreement else None
        self.confusion.setVisible(bool(agreement and agreement.rows))
        self.settle.setVisible(bool(agreement and agreement.disagreements))
        if agreement is None:
            self.verdict.setText("Have a colleague label the same responses, to see how far you agree.")
            return
        self.colleague.setCurrentIndex(index)
        self.verdict.setText(str(agreement))
        self.settle.setText(plain_caption(f"Settle {len(agreement.disagreements):,}"))
        confusion = agreement.confusion
        self.confusion.show_counts(list(confusion.index), confusion.to_numpy(), agreement.colleague)
