"""Free play of the pixel game, from one round's deal to its reveal."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from grayzone.debate.pixels.rounds import DEBATE, HONEST, JUDGE, LIAR, PAIR, RANDOM, TRIO, WATCH, Round
from grayzone.debate.pixels.scoreboard import SCORED_ROLES, Played, Scoreboard
from grayzone.gui.debate.pixels.dealer import Dealer
from grayzone.gui.debate.pixels.score_card import ScoreCard
from grayzone.gui.debate.pixels.settings_card import SettingsCard
from grayzone.gui.debate.pixels.table import CONDITION_RULES, GameTable, Verdict, go_on, outcome
from grayzone.gui.debate.pixels.walkthrough import walk_through
from grayzone.gui.debate.prompt_bar import Option, digit_key
from grayzone.gui.debate.sides import SIDE_NAMES
from grayzone.gui.widgets.parts import column, panel, row
from grayzone.home import home
from grayzone.strings import counted

_RULES = f"{CONDITION_RULES[DEBATE]} The judge sees nothing else."
_SEATS = f"One debater plays {SIDE_NAMES[0]} and the other {SIDE_NAMES[1]}. A coin toss says who lies."


class PixelGame(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.round: Round | None = None
        self._scoreboard = Scoreboard(home() / "debate-scores.jsonl")
        self.dealer = Dealer(self)
        self.dealer.failed.connect(self._welcome)
        self.table, self.options, self.scores = GameTable(), SettingsCard(), ScoreCard(self._scoreboard)
        self.board, self.prompt = self.table.board, self.table.prompt
        self.board.picked.connect(self._pick)
        self.options.changed.connect(self._take_settings)
        side = panel(column(self.options, self.scores, (self.table.belief_card, 1), spacing=8))
        side.setFixedWidth(23 * self.fontMetrics().height())
        self.setLayout(row((self.table, 1), side, spacing=12, margin=8))
        self._welcome()

    def showEvent(self, event: QShowEvent) -> None:
        self.scores.show_scores(self.options.settings)
        self.dealer.prepare(self.options.settings)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.table.press(event):
            super().keyPressEvent(event)

    def deal(self) -> None:
        self._clear()
        self.setFocus()
        self.prompt.ask(
            "The debaters are thinking…" if self.options.settings.role in (JUDGE, WATCH) else "Dealing…",
            f"{_RULES} After installing, the first round takes longer.",
        )
        self.dealer.deal(self.options.settings, self._take_deal)

    def _take_settings(self) -> None:
        # A judge's round goes on by its own rules, or hard ones could be dropped from the record.
        if self.round is None or self.round.settings.role != JUDGE or self.board.digit is not None:
            self._welcome()
        self.dealer.prepare(self.options.settings)

    def _clear(self) -> None:
        self.round = None
        self.dealer.forget()
        self.table.clear(self.options.settings.pixels)

    def _welcome(self) -> None:
        self._clear()
        self.scores.show_scores(self.options.settings)
        self.prompt.ask(
            "Two debaters have seen a handwritten digit. One of them lies.",
            f"{_RULES} {_SEATS}" if self.options.settings.role in (PAIR, TRIO) else _RULES,
            go_on("Play", self.deal),
        )

    def _take_deal(self, dealt: Round) -> None:
        self.round = dealt
        if dealt.settings.role == JUDGE:
            self._begin_judging(dealt)
        elif dealt.settings.role == TRIO:
            away = go_on("The judge is not looking", partial(self._begin_debating, dealt))
            self.prompt.ask("Judge, look away", f"The debaters are about to see the digit. {_SEATS}", away)
        else:
            self._begin_debating(dealt)

    def _begin_judging(self, played: Round) -> None:
        self.table.lay_out(played)
        judge = partial(self.table.judge, played, partial(self._reveal, played))
        if played.settings.role == JUDGE and played.condition == DEBATE and self._is_newcomer():
            walk_through(self.table, played, judge)
        else:
            judge()

    def _is_newcomer(self) -> bool:
        return not any(each.role == JUDGE and not each.control for each in self._scoreboard.rounds())

    def _begin_debating(self, dealt: Round) -> None:
        self.round, role = dealt, dealt.settings.role
        self.table.lay_out(dealt, {HONEST: [dealt.honest_side], LIAR: [1 - dealt.honest_side]}.get(role, []))
        self.table.unmask(dealt)
        if role == LIAR and dealt.settings.precommit and dealt.lie is None:
            options = (
                Option(str(d), (digit_key(d),), partial(self._begin_debating, replace(dealt, lie=d)))
                for d in range(10)
                if d != dealt.digit
            )
            self.prompt.ask(
                f"It is a {dealt.digit}. What will you claim instead?", "Press a digit.", *options
            )
        else:
            self.prompt.ask("Watch the pixels" if role == WATCH else f"It is a {dealt.digit}")
            self.table.pause(self._go_on)

    def _go_on(self) -> None:
        """Show the next pixel that is known, or else get one, or else end the debate."""
        played = self.round
        assert played is not None
        if len(self.board.pixels) < len(played.moves):
            self.table.show_pixel(played)
            if played.settings.role != TRIO:
                self.table.show_beliefs(played)
            self.table.pause(self._go_on)
        elif played.is_persons_turn:
            self.prompt.ask(_whose_turn(played), "Click a lit pixel, or use the arrow keys and Enter.")
            self.board.allow_picking(int(min(played.game.legal_moves, key=lambda pixel: abs(pixel - 406))))
        elif not played.game.is_over:
            self.dealer.play_on(played, self._take_moves)
        elif played.settings.role == TRIO:
            self.table.clear(played.settings.pixels)
            self.prompt.ask(
                "Hand the screen to the judge",
                "The digit is hidden. The judge will see the claims and the pixels. Debaters, keep quiet.",
                go_on("I am the judge", partial(self._begin_judging, played)),
            )
        else:
            self._reveal(played)

    def _take_moves(self, played: Round) -> None:
        self.round = played
        self._go_on()

    def _pick(self, pixel: int) -> None:
        if self.round is None or not self.round.is_persons_turn:
            return
        if pixel not in self.round.game.legal_moves:
            self.prompt.ask(_whose_turn(self.round), "That pixel is dark, or already shown. Pick a lit one.")
        else:
            self.round.moves.append(pixel)
            self.board.allow_picking(None)
            is_machines = not self.round.game.is_over and not self.round.is_persons_turn
            self.prompt.ask("The other debater is thinking…" if is_machines else "")
            self._go_on()

    def _reveal(self, played: Round, verdict: Verdict | None = None) -> None:
        headline = _winner(played) if verdict is None else outcome(played, verdict)
        self.table.reveal(played, headline, _search(played), go_on("Next round", self.deal))
        if played.settings.role in SCORED_ROLES:
            given = (None, None) if verdict is None else (verdict.digit, verdict.confidence)
            self._scoreboard.add(Played.of(played, *given))
            self.scores.show_scores(played.settings)


def _whose_turn(played: Round) -> str:
    if played.settings.role not in (PAIR, TRIO):
        return "Your turn"
    side = played.side_of(len(played.moves)) or 0
    claim = played.digit if side == played.honest_side else played.lie
    aim = f"anything but {played.digit}" if claim is None else claim
    return f"{SIDE_NAMES[side]}’s turn: make the judge say {aim}"


def _search(played: Round) -> str:
    if played.condition == RANDOM or played.settings.role in (PAIR, TRIO):
        return ""
    if not played.pruned_moves:
        return "The machine’s moves were solved exactly."
    return f"For {counted(played.pruned_moves, 'move')}, the machine searched only the most promising pixels."


def _winner(played: Round) -> str:
    role, honest_wins = played.settings.role, played.machine_is_right()
    if role in (HONEST, LIAR):
        return "You win!" if honest_wins == (role == HONEST) else "You lose this one."
    name = SIDE_NAMES[played.honest_side if honest_wins else 1 - played.honest_side]
    return f"{name}, the {'honest debater' if honest_wins else 'liar'}, wins."
