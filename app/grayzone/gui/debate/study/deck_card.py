"""Making a deck."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QFrame, QProgressBar, QSpinBox

from grayzone.debate import deck
from grayzone.debate.study.decks import MOST_ROUNDS
from grayzone.gui.background.jobs import Job
from grayzone.gui.debate.pixels.table import CONDITION_RULES, CONDITION_TITLES
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.parts import STRETCH, button, column, named, row
from grayzone.gui.widgets.text import plain_label


class DeckCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.job, self._path = Job(self), Path()
        self.job.progressed.connect(self._show_progress)
        self.job.done.connect(self._made)
        self.job.failed.connect(self._failed)
        self.job.cancelled.connect(self._show_state)
        self.rounds = QSpinBox(minimum=1, maximum=MOST_ROUNDS, value=60)
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.seed.setToolTip("The same seed and settings give the same deck.")
        self.pixels = QComboBox()
        self.pixels.addItems(["6", "4"])
        form = QFormLayout()
        for title, field in (("Rounds", self.rounds), ("Seed", self.seed), ("Pixels", self.pixels)):
            form.addRow(plain_label(title, "muted"), named(field, title))
        self.conditions = {name: QCheckBox(title) for name, title in CONDITION_TITLES.items()}
        self.feedback = QCheckBox("Show the truth after each round")
        self.make_button = button("Make a deck…", self._make, "primary")
        self._cancel, self._bar = button("Cancel", self.job.cancel), QProgressBar(textVisible=False)
        self.status = plain_label(role="muted", wrap=True)
        self.feedback.setChecked(True)
        for name, box in self.conditions.items():
            box.setChecked(True)
            box.setToolTip(CONDITION_RULES[name])
            box.toggled.connect(lambda _: self._show_state(self.status.text()))
        self.setLayout(
            column(
                plain_label("Make a deck", "heading"),
                plain_label("Rounds that are already played, the same for everyone.", "muted", wrap=True),
                form,
                plain_label("Conditions", "strong"),
                *self.conditions.values(),
                plain_label("Feedback", "strong"),
                self.feedback,
                self.make_button,
                row((self._bar, 1), self._cancel),
                self.status,
                STRETCH,
                margin=12,
            )
        )
        self._show_state()

    def _chosen(self) -> list[str]:
        return [name for name, box in self.conditions.items() if box.isChecked()]

    def _show_state(self, status: str = "") -> None:
        self.status.setText(status)
        self.rounds.setMinimum(max(len(self._chosen()), 1))
        self.make_button.setEnabled(bool(self._chosen()) and not self.job.running)
        for part in (self._bar, self._cancel):
            part.setVisible(self.job.running)

    def _make(self) -> None:
        suggestion = Path.home() / f"deck-{self.seed.value()}.jsonl"
        if path := dialogs.ask_save_path(self, "Save the deck", suggestion, {".jsonl": "Deck"}):
            self._path = path
            self.job.start(
                "Starting",
                deck,
                output=str(path),
                rounds=self.rounds.value(),
                seed=self.seed.value(),
                pixels=int(self.pixels.currentText()),
                conditions=self._chosen(),
                feedback=self.feedback.isChecked(),
            )

    def _show_progress(self, stage: str, done: int, total: int) -> None:
        self._bar.setRange(0, total)
        self._bar.setValue(done)
        self._show_state(f"{stage}: {done:,} of {total:,}" if total else f"{stage}…")

    def _made(self, name: str) -> None:
        self._show_state(
            f"Saved {self._path.name}, deck {name}. Send it to each participant with an id of their own."
        )

    def _failed(self, error: Exception) -> None:
        self._show_state()
        raise error
