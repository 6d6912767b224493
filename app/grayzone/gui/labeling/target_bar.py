"""The bar that says whether the keys label the whole selection, or only the row being read."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame

from grayzone.gui.labeling.commands import LabelingCommands
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope
from grayzone.gui.widgets.parts import STRETCH, Choice, button, column, row
from grayzone.gui.widgets.text import plain_label
from grayzone.store.kinds import Tags
from grayzone.strings import counted


class TargetBar(QFrame):
    def __init__(self, session: Session, scope: Scope, labeling: LabelingCommands) -> None:
        super().__init__()
        self._session = session
        self._scope = scope
        self._labeling = labeling
        self.setProperty("role", "notice")
        self.target = Choice([f"This {session.responses.noun}", ""], ["B switches", "B switches"])
        self.target.chosen.connect(lambda index: labeling.aim(index == 1))
        self.overwrite = QCheckBox()
        self.overwrite.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.overwrite.clicked.connect(self._allow_overwrite)
        choices = row(
            plain_label("Label"), self.target, STRETCH, button("Deselect", lambda: scope.select([]))
        )
        self.setLayout(column(choices, self.overwrite, spacing=3, margin=5))
        for signal in (scope.changed, labeling.target_changed):
            signal.connect(self._refresh)
        self.hide()

    def _allow_overwrite(self, allowed: bool) -> None:
        self._labeling.overwrite = allowed

    def _refresh(self) -> None:
        selection = self._scope.selection
        self.setVisible(len(selection) > 0)
        self.target.buttons[1].setText(f"All {len(selection):,} selected")
        self.target.show_choice(int(self._labeling.bulk))
        read = int(self._session.row_labels.answers.read[selection].sum())
        self.overwrite.setVisible(self._labeling.bulk and read > 0)
        # A tag that is given in bulk never changes a row that was read.
        verb = "Del also clears" if isinstance(self._session.answers.kind, Tags) else "Also replace"
        self.overwrite.setText(f"{verb} {counted(read, 'hand label')}")
        self.overwrite.setChecked(self._labeling.overwrite)
