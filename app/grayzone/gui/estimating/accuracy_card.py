"""The card that shows how right the export is, and whether more labels would pay."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame

from grayzone.estimating.accuracy import PartlyCovered
from grayzone.gui.estimating.curve import LearningCurve
from grayzone.gui.widgets.parts import STRETCH, button, column, row
from grayzone.gui.widgets.text import plain_label
from grayzone.gui.window.actions import Actions

if TYPE_CHECKING:
    from grayzone.estimating.summary import Summary


class AccuracyCard(QFrame):
    def __init__(self, commands: Actions) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._heading = plain_label(role="heading")
        self.figure = plain_label(role="figure")
        self.basis = plain_label(role="muted", wrap=True)
        self.curve = LearningCurve()
        self._key = plain_label(role="muted", wrap=True)
        self.advice = plain_label(wrap=True)
        second_look = button("Second look", commands["second_look"].trigger)
        second_look.setToolTip("Go through the labels that differ most from the predictions")
        buttons = row(second_look, STRETCH)
        parts = self._heading, self.figure, self.basis, (self.curve, 1), self._key, self.advice, buttons
        self.setLayout(column(*parts, margin=12))
        self.clear()

    def clear(self) -> None:
        self._heading.setText("Accuracy of the export")
        for label in (self.figure, self.basis, self._key, self.advice):
            label.setText("")
        self.curve.show_stages([])

    def hold_back(self) -> None:
        self.clear()
        self.basis.setText("Hidden until the audit ends.")

    def show_summary(self, summary: "Summary") -> None:
        accuracy = summary.accuracy if summary.basis.audited else None
        where, basis = "in the subset" if summary.subset else "", summary.accuracy_basis
        if isinstance(accuracy, PartlyCovered):
            where = "where audited"
            basis = (
                f"95% interval: {accuracy.covered.low:.1%} to {accuracy.covered.high:.1%}, from "
                f"{summary.basis.audited:,} audit labels. It covers only {accuracy.covered_rows:,} of the "
                f"{summary.basis.rows:,} {summary.basis.noun}s. The others are not measured."
            )
            accuracy = accuracy.covered
        if summary.counts_exact_ratings:
            self._heading.setText(f"Exact ratings {where or 'in the export'}")
            basis += " A rating that is one step off counts as wrong." * bool(accuracy or summary.curve)
        else:
            self._heading.setText(f"Accuracy {where or 'of the export'}")
        self.figure.setText(f"{accuracy.estimate:.1%}" if accuracy else "Not measured")
        self.basis.setText(basis)
        self.curve.show_stages(summary.curve)
        solid = " Solid: measured by the audit." if accuracy else ""
        self._key.setText(
            f"Dashed: a guess, from how sure the predictions are.{solid}" if summary.curve else ""
        )
        self.advice.setText(summary.advice)
