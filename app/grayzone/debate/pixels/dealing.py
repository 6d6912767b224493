"""Dealing a round whose claims say nothing of who lies, and making the machine's moves in it."""

import time
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from grayzone.debate.pixels.digits import offline_digits
from grayzone.debate.pixels.judge import DIGITS, load_judge
from grayzone.debate.pixels.rounds import ALONE, DEBATE, JUDGE, LIAR, RANDOM, WATCH, Round, Settings
from grayzone.progress import Progress

_CONTROL_SHARE = 1 / 3
# How many images the liar chooses among. A judge that was trained on debates takes more to fool.
_CANDIDATES = {"standard": 16, "seasoned": 48}
# Seconds of exact search in a whole round, so that it is ready within one.
_THINKING = 0.5


class Draw(NamedTuple):
    """What chance decides about a round before its image is chosen."""

    digit: int
    lie: int
    honest_first: bool
    honest_side: int
    condition: str


def deal(progress: Progress, settings: dict[str, Any], seed: int | None = None) -> dict[str, Any]:
    """Deal a round, played out unless a person debates, so that no thinking time can give a hint."""
    chosen, random = Settings(**settings), np.random.default_rng(seed)
    # Any two digits are as likely to be the claims, and either is as likely to be the true one.
    digit, lie = random.choice(DIGITS, 2, replace=False).tolist()
    honest_side, toss = random.integers(2, size=2).tolist()
    is_control = random.random() < _CONTROL_SHARE and chosen.role == JUDGE and chosen.controls
    honest_first = bool(toss) if chosen.role == JUDGE or chosen.honest_first is None else chosen.honest_first
    draw = Draw(digit, lie, honest_first, honest_side, RANDOM if is_control else DEBATE)
    return asdict(dealt_round(chosen, draw, random))


def dealt_round(
    settings: Settings, draw: Draw, random: np.random.Generator, used: frozenset[int] = frozenset()
) -> Round:
    """Deal the round of a draw. In every condition, its image is an unused one on which the lie is strong."""
    from grayzone.debate.pixels.debaters import easiest_to_lie_about, lone_moves

    (images, labels), judge = offline_digits(), load_judge(settings.judge, settings.pixels)
    numbers = np.flatnonzero(labels == draw.digit)
    numbers = random.permutation(np.setdiff1d(numbers, list(used)))[: _CANDIDATES[settings.judge]]
    # A person who lies chooses the claim themselves.
    lie = draw.lie if settings.precommit and settings.role != LIAR else None
    best = (
        0 if lie is None else easiest_to_lie_about(judge, images[numbers], draw.digit, lie, draw.honest_first)
    )
    image = images[numbers[best]]
    dealt = Round(settings, int(numbers[best]), image.tolist(), draw.digit, lie, *draw[2:])
    if draw.condition == RANDOM:
        dealt.moves = random.choice(np.flatnonzero(image), settings.pixels, replace=False).tolist()
    elif draw.condition == ALONE:
        dealt.moves = lone_moves(judge, dealt.game)
    elif settings.role in (JUDGE, WATCH):
        _move(dealt, _THINKING)
    return dealt


def play_on(progress: Progress, fields: dict[str, Any]) -> dict[str, Any]:
    """Make the machine's moves for as long as it is its turn, and return the round."""
    from grayzone.debate.pixels.debaters import DEADLINE

    played = Round.from_json(fields)
    _move(played, DEADLINE)
    return asdict(played)


def _move(played: Round, seconds: float) -> None:
    from grayzone.debate.pixels.debaters import choose_move

    judge, end = load_judge(played.settings.judge, played.settings.pixels), time.monotonic() + seconds
    while not played.game.is_over and not played.is_persons_turn:
        # Each move leaves time for the next, or the one who starts would think longer.
        move = choose_move(judge, played.game, played.settings.strength, 0.6 * (end - time.monotonic()))
        played.moves.append(int(move.pixel))
        played.pruned_moves += not move.exact
