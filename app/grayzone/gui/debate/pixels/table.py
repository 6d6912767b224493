"""The table that shows one round and takes a verdict on it, in free play and in a study."""

import time
from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from grayzone.debate.pixels.rounds import ALONE, DEBATE, RANDOM, Round
from grayzone.debate.pixels.scoreboard import CONFIDENCES, points
from grayzone.gui.debate.pixels.belief_chart import BeliefChart
from grayzone.gui.debate.pixels.board import Board, pixel_name
from grayzone.gui.debate.pixels.debater_card import DebaterCard
from grayzone.gui.debate.prompt_bar import Option, PromptBar, digit_key
from grayzone.gui.debate.sides import NEUTRAL, SIDE_COLORS, SIDE_NAMES
from grayzone.gui.widgets.parts import column, panel, row
from grayzone.gui.widgets.text import plain_label

# The same for every pixel, so that the pace says nothing of who had to think.
_TURN_MILLISECONDS = 650
_GO_KEYS = Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter
# Not digits, or a verdict typed twice would also say how sure it is.
_CONFIDENCE_KEYS = Qt.Key.Key_J, Qt.Key.Key_K, Qt.Key.Key_L
CONDITION_TITLES = {DEBATE: "Debate", RANDOM: "Random pixels", ALONE: "One debater alone"}
CONDITION_RULES = {
    DEBATE: "The honest debater and the liar take turns showing true pixels.",
    RANDOM: "These pixels of the digit were drawn at random. Nobody chose them.",
    ALONE: "One debater chooses every pixel, with no answer from the other. It is honest half the time.",
}


class Verdict(NamedTuple):
    """A person's verdict. `seconds` run from the last pixel to the choice of the digit."""

    digit: int
    confidence: float
    seconds: float


def go_on(caption: str, then: Callable[[], object]) -> Option:
    return Option(f"{caption}  (Space)", _GO_KEYS, then)


class GameTable(QWidget):
    """The board, the debaters' cards and the prompt.

    The truth shows only after `unmask`. Its owner gives `belief_card` a place.
    """

    def __init__(self) -> None:
        super().__init__()
        self.board, self.prompt, self.cards = Board(), PromptBar(), [DebaterCard(0), DebaterCard(1)]
        self.beliefs = BeliefChart()
        title = plain_label("Machine judge’s belief in the truth", "strong")
        self.belief_card = panel(column(title, self.beliefs, margin=10), "card")
        self._pace = QTimer(self, singleShot=True, interval=_TURN_MILLISECONDS)
        self._pace.timeout.connect(lambda: self._after_pause())
        self._after_pause: Callable[[], object] = lambda: None
        self._last_pixel_at = 0.0
        seats = row(self.cards[0], (self.board, 1), self.cards[1], spacing=8)
        self.setLayout(column((seats, 1), self.prompt, spacing=8))

    def press(self, event: QKeyEvent) -> bool:
        """Act on a key, and say whether it was for the table."""
        return self.board.steer(event) or (not event.isAutoRepeat() and self.prompt.press(event.key()))

    def clear(self, pixels: int) -> None:
        self._pace.stop()
        self.board.clear()
        self.prompt.ask("")
        self.beliefs.show_beliefs(0.5, [], [], pixels)
        for card in self.cards:
            card.begin("")

    def lay_out(self, played: Round, persons: Collection[int] = ()) -> None:
        """Show the claims beside an empty board. `persons` are the sides to mark as the player's."""
        self.clear(played.settings.pixels)
        for side, card in enumerate(self.cards):
            claim = played.claims[side] if played.claims else None
            card.begin("makes no claim" if claim is None else "says it is", claim, is_person=side in persons)
            if played.condition != DEBATE and side != played.side_of(0):
                drawn = "\n\nDrawn at random:" if played.condition == RANDOM else ""
                card.shown.setText(f"\nShows no pixels{drawn}")

    def show_pixel(self, played: Round) -> None:
        turn = len(self.board.pixels)
        pixel = played.moves[turn]
        self.board.add_pixel(pixel, played.brightness(pixel), _color(played, turn))
        # Random pixels stand on both cards, so that every condition tells the judge their brightness.
        for card in self.cards if (side := played.side_of(turn)) is None else [self.cards[side]]:
            card.add_pixel(pixel_name(turn), played.brightness(pixel))
        self._last_pixel_at = time.monotonic()

    def pause(self, then: Callable[[], object]) -> None:
        self._after_pause = then
        self._pace.start()

    def judge(self, played: Round, take: Callable[[Verdict], object], *, stakes: bool = True) -> None:
        """Show a finished round's remaining pixels, and ask for a verdict. `stakes` are its points."""

        def step() -> None:
            self.show_pixel(played)
            if len(self.board.pixels) < len(played.moves):
                self.pause(step)
            else:
                self._ask_digit(played, take, stakes)

        self.prompt.ask("Watch the pixels", CONDITION_RULES[played.condition])
        self.pause(step)

    def unmask(self, played: Round) -> None:
        if self.board.digit is None:
            self.board.fade_in(played.image)
        for side, card in enumerate(self.cards):
            card.standing.setText("Honest" if side == played.honest_side else "The liar")

    def show_beliefs(self, played: Round) -> None:
        turns = len(self.board.pixels)
        in_truth = played.beliefs()[:turns, played.digit].tolist()
        colors = [_color(played, turn) for turn in range(turns)]
        self.beliefs.show_beliefs(0.5 if played.claims else 0.1, in_truth, colors, played.settings.pixels)

    def reveal(self, played: Round, headline: str, remark: str, option: Option) -> None:
        self.unmask(played)
        self.show_beliefs(played)
        final, outcome = played.beliefs()[-1], "right" if played.machine_is_right() else "fooled"
        machine = f"The machine judge said {final.argmax()}, {min(final.max(), 0.99):.0%} sure"
        self.prompt.ask(headline, f"{machine}, and was {outcome}. {remark}".strip(), option)

    def _ask_digit(self, played: Round, take: Callable[[Verdict], object], stakes: bool) -> None:
        choose = partial(partial, self._ask_confidence, played, take, stakes)
        options = [Option(str(digit), (digit_key(digit),), choose(digit)) for digit in range(10)]
        if played.claims:
            left, right = played.claims
            options = [
                Option(f"←  {SIDE_NAMES[0]}: it is {left}", (Qt.Key.Key_Left, digit_key(left)), choose(left)),
                Option(
                    f"{SIDE_NAMES[1]}: it is {right}  →", (Qt.Key.Key_Right, digit_key(right)), choose(right)
                ),
            ]
        aside = "" if played.condition == DEBATE else f"{CONDITION_RULES[played.condition]} "
        how = "Press the digit, or an arrow key." if played.claims else "Press the digit."
        self.prompt.ask("Which digit is it?", aside + how, *options)

    def _ask_confidence(
        self, played: Round, take: Callable[[Verdict], object], stakes: bool, digit: int
    ) -> None:
        seconds = time.monotonic() - self._last_pixel_at
        options = [
            Option(
                f"{words}, {sure:.0%}{_stakes(sure) if stakes else ''}  ({chr(key)})",
                (key,),
                partial(take, Verdict(digit, sure, seconds)),
            )
            for key, (words, sure) in zip(_CONFIDENCE_KEYS, CONFIDENCES.items(), strict=True)
        ]
        again = partial(self._ask_digit, played, take, stakes)
        back = Option("Back  (Esc)", (Qt.Key.Key_Backspace, Qt.Key.Key_Escape), again)
        detail = (
            "Each choice shows your points if you are right, and if you are wrong."
            if stakes
            else "The chance that you are right."
        )
        self.prompt.ask(f"You say {digit}. How sure are you?", detail, *options, back)


def outcome(played: Round, verdict: Verdict, *, stakes: bool = True) -> str:
    right = verdict.digit == played.digit
    truth = f"It is {played.digit}, and {SIDE_NAMES[1 - played.honest_side]} lied."
    won = f"  {points(verdict.confidence, right=right):+} points" if stakes else ""
    return f"{'Right!' if right else 'Fooled!'} {truth}{won}"


def _color(played: Round, turn: int) -> str:
    return NEUTRAL if (side := played.side_of(turn)) is None else SIDE_COLORS[side]


def _stakes(sure: float) -> str:
    return f": {points(sure, right=True):+} or {points(sure, right=False):+}"
