"""A notice of how far the rates can be trusted, with buttons for what would make them firmer."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame, QWidget

from grayzone.gui.estimating.checks import Checks
from grayzone.gui.widgets.parts import STRETCH, button, column, row, set_role
from grayzone.gui.widgets.text import plain_label
from grayzone.strings import counted

if TYPE_CHECKING:
    from grayzone.estimating.basis import Basis


class Standing(QFrame):
    def __init__(self, checks: Checks, *beside: QWidget) -> None:
        super().__init__()
        self._checks = checks
        self._skipped: list[int] = []
        self.headline = plain_label(role="strong", wrap=True)
        self.caveat = plain_label(wrap=True)
        self.audit_button = button("", self._audit)
        self.hand_out = button("Hand it out…", checks.hand_out)
        self.finish = button("Finish it, and show the rates", checks.finish_audit)
        self.other_audit = button("Start another audit…", checks.start_audit)
        self.read_again = button("Read them again", checks.read_again, "primary")
        self.confirm = button("They still hold…", checks.confirm_labels)
        self.read_for_tags = button("", checks.read_for_new_tags, "primary")
        buttons = row(
            self.read_for_tags,
            self.read_again,
            self.confirm,
            self.audit_button,
            self.finish,
            self.hand_out,
            self.other_audit,
            *beside,
            STRETCH,
        )
        self.setLayout(column(self.headline, self.caveat, buttons, margin=8))

    def show_basis(
        self, basis: "Basis", caveat: str, skipped: list[int], headline: str | None = None
    ) -> None:
        """Show what the figures rest on. `skipped` are rows of any audit. `headline` replaces the usual."""
        is_open, unread = self._checks.is_open(), self._checks.unread_rows()
        audit = is_open or bool(unread)
        self._skipped = [] if audit else skipped
        figures = f"{self._checks.kind.figure}s"
        self.finish.setText(f"Finish it, and show the {figures}")
        self.headline.setText(_headline(basis, figures) if headline is None else headline)
        self.headline.setVisible(bool(self.headline.text()))
        self.caveat.setText(caveat)
        if is_open:
            self.audit_button.setText("Go on with the audit")
        elif unread:
            self.audit_button.setText(f"Go on with the audit ({len(unread):,} left)")
        elif skipped:
            self.audit_button.setText(f"Go on with the audit ({len(skipped):,} skipped)")
        else:
            self.audit_button.setText("Audit more…" if basis.audited else "Start an audit…")
        self.audit_button.setVisible(bool(audit or basis.unread or basis.late_tags))
        # An audit that is unfinished serves those rows by itself.
        lacking = self._checks.lacking_tags() if basis.late_tags and not audit else []
        new = "tags" if len(basis.late_tags) > 1 else "tag"
        self.read_for_tags.setText(f"Read {counted(len(lacking), basis.noun)} for the new {new}")
        self.read_for_tags.setVisible(bool(lacking))
        self.finish.setVisible(is_open)
        self.hand_out.setVisible(audit)
        # The unfinished audit may be of other rows than these.
        self.other_audit.setVisible(bool(audit and basis.beyond and not basis.uses_labels))
        for each in (self.read_again, self.confirm):
            each.setVisible(bool(basis.outdated))
        is_next = (basis.skipped or basis.late_tags or not basis.corrected) and not (
            basis.outdated or basis.uses_labels or lacking
        )
        set_role(self.audit_button, "primary" if is_next or is_open else "")
        set_role(
            self, "warning" if (_headline(basis, figures) or basis.late_tags) and not is_open else "notice"
        )

    def _audit(self) -> None:
        if self._skipped:
            self._checks.read_blind(self._skipped)
        else:
            self._checks.audit()


def _headline(basis: "Basis", figures: str) -> str:
    if basis.uses_labels and not basis.corrected:
        return f"Provisional: to measure these {figures}, choose the rows by text or columns, not by label."
    if basis.outdated_answers:
        return "Provisional: the rubric changed after the audit."
    if not basis.corrected:
        return f"Provisional: do not quote these {figures} yet."
    if basis.outdated:
        return "Some labels are older than the rubric."
    if basis.skipped > basis.tied_in_audit:
        return f"The audit has skipped {basis.noun}s."
    return "The audit has ties to settle." if basis.tied_in_audit else ""
