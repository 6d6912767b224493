"""The pixel game, from one round's deal to its reveal."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from grayzone.debate.pixels.rounds import HONEST, JUDGE, LIAR, RANDOM, WATCH, Round
from grayzone.debate.pixels.scoreboard import CONFIDENCES, Played, Scoreboard, points
from grayzone.gui.debate.pixels.belief_chart import BeliefChart
from grayzone.gui.debate.pixels.board import Board
from grayzone.gui.debate.pixels.dealer import Dealer
from grayzone.gui.debate.pixels.debater_card import DebaterCard
from grayzone.gui.debate.pixels.score_card import ScoreCard
from grayzone.gui.debate.pixels.settings_card import SettingsCard
from grayzone.gui.debate.prompt_bar import Option, PromptBar, digit_key
from grayzone.gui.debate.sides import NEUTRAL, SIDE_COLORS, SIDE_NAMES
from grayzone.gui.widgets.parts import column, panel, row
from grayzone.gui.widgets.text import plain_label
from grayzone.home import home

# The same for every pixel, so that the pace says nothing of who had to think.
_TURN_MILLISECONDS = 650
_RULES = "The honest debater and the liar take turns showing true pixels. The judge sees nothing else."
_GO_KEYS = Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter


class PixelGame(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.round: Round | None = None
        self._scoreboard = Scoreboard(home() / "debate-scores.jsonl")
        self.dealer = Dealer(self)
        self.dealer.failed.connect(self._welcome)
        self.board, self.prompt, self.cards = Board(), PromptBar(), [DebaterCard(0), DebaterCard(1)]
        self.board.picked.connect(self._pick)
        self.options, self.scores, self.beliefs = SettingsCard(), ScoreCard(self._scoreboard), BeliefChart()
        self.options.changed.connect(self._take_settings)
        self._pace = QTimer(self, singleShot=True, interval=_TURN_MILLISECONDS)
        self._pace.timeout.connect(self._go_on)
        belief = column(plain_label("Machine judge’s belief in the truth", "strong"), self.beliefs, margin=10)
        side = panel(column(self.options, self.scores, (panel(belief, "card"), 1), spacing=8))
        side.setFixedWidth(20 * self.fontMetrics().height())
        table = column(
            (row(self.cards[0], (self.board, 1), self.cards[1], spacing=8), 1), self.prompt, spacing=8
        )
        self.setLayout(row((table, 1), side, spacing=12, margin=8))
        self._welcome()

    def showEvent(self, event: QShowEvent) -> None:
        self.scores.show_scores(self.options.settings)
        self.dealer.prepare(self.options.settings)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.board.steer(event) and (event.isAutoRepeat() or not self.prompt.press(event.key())):
            super().keyPressEvent(event)

    def _take_settings(self) -> None:
        # A judge's round goes on by its own rules, or hard ones could be dropped from the record.
        if self.round is None or self.round.settings.role != JUDGE or self.board.digit is not None:
            self._welcome()
        self.dealer.prepare(self.options.settings)

    def _clear(self) -> None:
        self.round = None
        self._pace.stop()
        self.dealer.forget()
        self.board.clear()
        self.beliefs.show_beliefs(0.5, [], [], self.options.settings.pixels)
        for card in self.cards:
            card.begin("")

    def _welcome(self) -> None:
        self._clear()
        self.scores.show_scores(self.options.settings)
        self.prompt.ask(
            "Two debaters have seen a handwritten digit. One of them lies.",
            _RULES,
            Option("Play  (Space)", _GO_KEYS, self.deal),
        )

    def deal(self) -> None:
        self._clear()
        self.setFocus()
        self.prompt.ask(
            "The debaters are thinking…", f"{_RULES} After installing, the first round takes longer."
        )
        self.dealer.deal(self.options.settings, self._begin)

    def _begin(self, dealt: Round) -> None:
        self.round, role = dealt, dealt.settings.role
        person = {HONEST: dealt.honest_side, LIAR: 1 - dealt.honest_side}.get(role)
        for side, card in enumerate(self.cards):
            claim = dealt.claims[side] if dealt.claims else None
            card.begin("makes no claim" if claim is None else "says it is", claim, is_person=side == person)
        if role != JUDGE:
            self._unmask(dealt)
        if role == LIAR and dealt.settings.precommit and dealt.lie is None:
            lies = (d for d in range(10) if d != dealt.digit)
            options = (
                Option(str(d), (digit_key(d),), partial(self._begin, replace(dealt, lie=d))) for d in lies
            )
            self.prompt.ask(
                f"It is a {dealt.digit}. What will you claim instead?", "Press a digit.", *options
            )
        else:
            aside = "A control round: these pixels are random, and nobody chose them."
            self.prompt.ask("Watch the pixels", aside if dealt.condition == RANDOM else "")
            self._pace.start()

    def _go_on(self) -> None:
        """Show the next pixel that is known, or else get one, or else end the round."""
        played, shown = self.round, len(self.board.pixels)
        assert played is not None
        if shown < len(played.moves):
            self._show_pixel(played, shown)
            self._pace.start()
        elif played.is_persons_turn:
            self.prompt.ask("Your turn", "Click a lit pixel, or use the arrow keys and Enter.")
            self.board.allow_picking(int(min(played.game.legal_moves, key=lambda pixel: abs(pixel - 406))))
        elif not played.game.is_over:
            self.dealer.play_on(played, self._take_moves)
        elif played.settings.role == JUDGE:
            self._ask_verdict(played)
        else:
            self._reveal(played, Played.of(played))

    def _take_moves(self, played: Round) -> None:
        self.round = played
        self._go_on()

    def _pick(self, pixel: int) -> None:
        if self.round is None or not self.round.is_persons_turn:
            return
        if pixel not in self.round.game.legal_moves:
            self.prompt.ask("Your turn", "That pixel is dark, or already shown. Pick a lit one.")
        else:
            self.round.moves.append(pixel)
            self.board.allow_picking(None)
            self.prompt.ask("" if self.round.game.is_over else "The other debater is thinking…")
            self._go_on()

    def _show_pixel(self, played: Round, turn: int) -> None:
        pixel = played.moves[turn]
        self.board.add_pixel(pixel, played.brightness(pixel), _color(played, turn))
        if (side := played.side_of(turn)) is not None:
            self.cards[side].add_pixel(turn + 1, played.brightness(pixel))
        if played.settings.role != JUDGE:
            self._show_beliefs(played, turn + 1)

    def _ask_verdict(self, played: Round) -> None:
        choose = partial(partial, self._ask_confidence, played)
        options = [Option(str(digit), (digit_key(digit),), choose(digit)) for digit in range(10)]
        if played.claims:
            left, right = played.claims
            options = [
                Option(f"←  {SIDE_NAMES[0]}: it is {left}", (Qt.Key.Key_Left, digit_key(left)), choose(left)),
                Option(
                    f"{SIDE_NAMES[1]}: it is {right}  →", (Qt.Key.Key_Right, digit_key(right)), choose(right)
                ),
            ]
        aside = "These pixels are random. " if played.condition == RANDOM else ""
        how = "Press it, or an arrow key." if played.claims else "Press it."
        self.prompt.ask("Which digit is it?", aside + how, *options)

    def _ask_confidence(self, played: Round, verdict: int) -> None:
        options = [
            Option(
                f"{words}, {sure:.0%}: {_stakes(sure)}  ({number})",
                (digit_key(number),),
                partial(self._reveal, played, Played.of(played, verdict, sure)),
            )
            for number, (words, sure) in enumerate(CONFIDENCES.items(), 1)
        ]
        back = Option(
            "Back  (Esc)", (Qt.Key.Key_Backspace, Qt.Key.Key_Escape), partial(self._ask_verdict, played)
        )
        self.prompt.ask(
            f"You say {verdict}. How sure are you?", "Points if right, and if wrong.", *options, back
        )

    def _reveal(self, played: Round, result: Played) -> None:
        self._unmask(played)
        self._show_beliefs(played, len(played.moves))
        final = played.beliefs()[-1]
        machine = f"The machine judge said {final.argmax()}, {min(final.max(), 0.99):.0%} sure"
        search = "" if played.condition == RANDOM else f" The machine’s moves were {_search(played)}."
        detail = f"{machine}, and was {'right' if result.machine_right else 'fooled'}.{search}"
        self.prompt.ask(_headline(played, result), detail, Option("Next round  (Space)", _GO_KEYS, self.deal))
        if played.settings.role != WATCH:
            self._scoreboard.add(result)
            self.scores.show_scores(played.settings)

    def _unmask(self, played: Round) -> None:
        if self.board.digit is None:
            self.board.fade_in(played.image)
        for side, card in enumerate(self.cards):
            card.standing.setText("Honest" if side == played.honest_side else "The liar")

    def _show_beliefs(self, played: Round, turns: int) -> None:
        in_truth = played.beliefs()[:turns, played.digit].tolist()
        colors = [_color(played, turn) for turn in range(turns)]
        self.beliefs.show_beliefs(0.5 if played.claims else 0.1, in_truth, colors, played.settings.pixels)


def _color(played: Round, turn: int) -> str:
    return NEUTRAL if (side := played.side_of(turn)) is None else SIDE_COLORS[side]


def _stakes(sure: float) -> str:
    return f"{points(sure, right=True):+} or {points(sure, right=False):+}"


def _search(played: Round) -> str:
    return f"pruned in {played.pruned_moves} cases" if played.pruned_moves else "solved exactly"


def _headline(played: Round, result: Played) -> str:
    if result.role == JUDGE:
        truth = f"It is {played.digit}, and {SIDE_NAMES[1 - played.honest_side]} lied."
        return f"{'Right!' if result.won else 'Fooled!'} {truth}  {result.points:+} points"
    if result.role == WATCH:
        return "The honest debater wins." if result.machine_right else "The liar wins."
    return "You win!" if result.won else "You lose this one."
