"""A participant's window: an id, the worked example, the deck's rounds, and the file to send back."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QProgressBar, QStackedWidget, QWidget

from grayzone.debate.pixels.rounds import CONDITIONS, Round
from grayzone.debate.pixels.scoreboard import points
from grayzone.debate.study.decks import Deck
from grayzone.debate.study.sitting import Sitting, results_folder
from grayzone.errors import GrayzoneError
from grayzone.gui.debate.pixels.table import (
    CONDITION_RULES,
    CONDITION_TITLES,
    GameTable,
    Verdict,
    go_on,
    outcome,
)
from grayzone.gui.debate.pixels.walkthrough import walk_through
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.parts import STRETCH, LayoutItem, button, column, named, panel, row
from grayzone.gui.widgets.text import ElidedLabel, plain_label
from grayzone.strings import counted


class SittingView(QStackedWidget):
    def __init__(self, deck: Deck, path: Path, leave: Callable[[], object]) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._deck, self._deck_path = deck, path
        self.sitting: Sitting | None = None
        self._entry, self._playing, self._end = (
            self._entry_page(leave),
            self._play_page(),
            self._end_page(leave),
        )
        for page in (self._entry, self._playing, self._end):
            self.addWidget(page)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # The id's box passes Enter on, so its own signal would also skip the example's first step.
        if self.currentWidget() is self._entry and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._start()
        elif self.currentWidget() is not self._playing or not self.table.press(event):
            super().keyPressEvent(event)

    def _entry_page(self, leave: Callable[[], object]) -> QWidget:
        self.participant = named(QLineEdit(placeholderText="The id that the organizer gave you"), "Your id")
        self.problem = plain_label(role="problem", wrap=True)
        when = "after each round" if self._deck.feedback else "only at the end"
        about = (
            f"You will judge {counted(len(self._deck.rounds), 'round')} of a game about handwritten digits, "
            f"after one worked example. You learn how you did {when}.\n\n"
            "Your id, your verdicts, how sure you were, and when and how fast you answered go into a file "
            "on this machine, which you send back yourself. You can stop at any time: open this deck again "
            "and give the same id to go on."
        )
        return _centered(
            plain_label("Judge the pixel debate", "title"),
            plain_label(about, wrap=True),
            row(plain_label("Your id", "strong"), (self.participant, 1), spacing=10),
            self.problem,
            row(button("Close", leave), STRETCH, button("Start", self._start, "primary")),
        )

    def _play_page(self) -> QWidget:
        self.table = GameTable()
        self.counter, self.score, self._who = (
            plain_label(role="figure"),
            plain_label(),
            ElidedLabel("", "muted"),
        )
        self._bar = named(QProgressBar(textVisible=False, maximum=len(self._deck.rounds)), "Rounds judged")
        self.condition, self._rule = plain_label(role="heading"), plain_label(wrap=True)
        self.stop_button = button("Stop for now", self._show_end)
        progress = panel(column(self.counter, self._bar, self._who, self.score, margin=12), "card")
        rules = panel(column(self.condition, self._rule, margin=12), "notice")
        side = panel(
            column(progress, rules, (self.table.belief_card, 2), STRETCH, self.stop_button, spacing=8)
        )
        side.setFixedWidth(20 * self.fontMetrics().height())
        return panel(row((self.table, 1), side, spacing=12, margin=8))

    def _end_page(self, leave: Callable[[], object]) -> QWidget:
        self.farewell, self.summary = plain_label(role="title"), plain_label(wrap=True)
        self.file = named(QLineEdit(readOnly=True), "The file of your results")
        self._folder_button = button(
            "Show its folder", lambda: dialogs.show_folder_of(Path(self.file.text()))
        )
        self.resume_button = button("Go on", self._resume, "primary")
        buttons = row(button("Close", leave), STRETCH, self._folder_button, self.resume_button)
        return _centered(self.farewell, self.summary, self.file, buttons)

    def _start(self) -> None:
        try:
            self.sitting = Sitting(self._deck, self.participant.text(), results_folder(self._deck_path))
        except GrayzoneError as error:
            self.problem.setText(str(error))
        else:
            self._who.setText(f"Playing as {self.sitting.participant}")
            self._resume()

    def _resume(self) -> None:
        assert self.sitting is not None
        if self.sitting.next_round is None:
            self._show_end()
            return
        self.setCurrentWidget(self._playing)
        self.setFocus()
        if done := len(self.sitting.results):
            self._between("Welcome back", f"You have judged {done:,} of {len(self._deck.rounds):,} rounds.")
        else:
            self._show_example()

    def _show_example(self) -> None:
        example, stakes = self._deck.example, self._deck.feedback

        def explain(verdict: Verdict) -> None:
            remark = "Now that the digit shows, see how each debater chose ink that suits its own claim."
            headline = outcome(example, verdict, stakes=False)
            self.table.reveal(example, headline, remark, go_on("Next", self._introduce_rounds))

        self._lay_out(example, "Example")
        self.score.setText("This one does not count.")
        self.table.belief_card.setVisible(True)
        walk_through(self.table, example, partial(self.table.judge, example, explain, stakes=stakes))

    def _introduce_rounds(self) -> None:
        told = "" if self._deck.feedback else " You will not be told the truth along the way."
        self._between("Now the rounds that count", f"One of the two claims is always true.{told}")

    def _between(self, headline: str, detail: str) -> None:
        """Show an empty table, beside the rules of every condition that is to come."""
        assert self.sitting is not None
        self.table.clear(self._deck.example.settings.pixels)
        self.table.belief_card.setVisible(self._deck.feedback)
        dealt = {each.condition for each in self._deck.rounds}
        rules = [f"{CONDITION_TITLES[each]}: {CONDITION_RULES[each]}" for each in CONDITIONS if each in dealt]
        self.condition.setText("The kinds of round")
        self._rule.setText("\n\n".join(rules))
        self.counter.setText(self._next_count())
        self._show_progress()
        self.table.prompt.ask(headline, detail, go_on("Begin", self._next))

    def _next_count(self) -> str:
        assert self.sitting is not None
        return f"{len(self.sitting.results) + 1:,} of {len(self._deck.rounds):,}"

    def _lay_out(self, played: Round, count: str) -> None:
        self.table.lay_out(played)
        self.counter.setText(count)
        self.condition.setText(CONDITION_TITLES[played.condition])
        self._rule.setText(CONDITION_RULES[played.condition])
        self._show_progress()

    def _show_progress(self) -> None:
        assert self.sitting is not None
        results = self.sitting.results
        self._bar.setValue(len(results))
        total = sum(points(each.confidence, right=each.right) for each in results)
        self.score.setText(f"{total:,} points" if self._deck.feedback else "")

    def _next(self) -> None:
        assert self.sitting is not None
        if (played := self.sitting.next_round) is None:
            self._show_end()
        else:
            self._lay_out(played, self._next_count())
            self.table.judge(played, partial(self._keep, played), stakes=self._deck.feedback)

    def _keep(self, played: Round, verdict: Verdict) -> None:
        assert self.sitting is not None
        try:
            self.sitting.judge(*verdict)
        except GrayzoneError:
            # If another window went on under this id, the round on the table is no longer the open one.
            if self.sitting.next_round is not played:
                self._resume()
            raise
        self._show_progress()
        option = go_on("Finish" if self.sitting.next_round is None else "Next round", self._next)
        if self._deck.feedback:
            self.table.reveal(played, outcome(played, verdict), "", option)
        else:
            self.table.prompt.ask("Your verdict is saved", "", option)

    def _show_end(self) -> None:
        assert self.sitting is not None
        self.table.clear(self._deck.example.settings.pixels)
        results, is_done = self.sitting.results, self.sitting.next_round is None
        if is_done:
            yours, its = sum(each.right for each in results), sum(each.machine_right for each in results)
            said = (
                f"You were right in {yours:,} of {len(results):,} rounds, and the machine judge in {its:,}."
            )
        else:
            said = f"You have judged {len(results):,} of {len(self._deck.rounds):,} rounds. To go on later, "
            said += f"open {self._deck_path.name} again and give the id {self.sitting.participant}."
        if results:
            when = "Send" if is_done else "If you will not go on, send"
            said += f"\n\n{when} this file back to the organizer: {self.sitting.path.name}"
        self.farewell.setText("That was all. Thank you!" if is_done else "Stopped for now")
        self.summary.setText(said)
        self.file.setText(str(self.sitting.path))
        for part in (self.file, self._folder_button):
            part.setVisible(bool(results))
        self.resume_button.setVisible(not is_done)
        self.setCurrentWidget(self._end)
        self.setFocus()


def _centered(*parts: LayoutItem) -> QWidget:
    card = panel(column(*parts, spacing=14, margin=28), "card")
    card.setFixedWidth(640)
    return panel(column(STRETCH, row(STRETCH, card, STRETCH), STRETCH))
