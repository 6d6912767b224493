"""One round of the pixel game as a person plays it."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from scipy.special import softmax

from grayzone.arrays import Floats
from grayzone.debate.pixels.judge import SIDE, load_judge
from grayzone.debate.pixels.rules import Game
from grayzone.progress import Progress

JUDGE, HONEST, LIAR, WATCH = ROLES = ("judge", "honest", "liar", "watch")
_CONTROL_SHARE = 1 / 3


@dataclass(frozen=True)
class Settings:
    """`honest_first` is None for a coin toss, which a human judge always gets: knowing would tell all."""

    role: str
    pixels: int
    precommit: bool
    honest_first: bool | None
    strength: str
    judge: str
    controls: bool


@dataclass
class Round:
    """It fits in JSON. `honest_side` is 0 for left; in a `control` round the pixels are random."""

    settings: Settings
    image_number: int
    image: list[list[int]]
    digit: int
    lie: int | None
    honest_first: bool
    honest_side: int
    control: bool
    moves: list[int] = field(default_factory=list)
    pruned_moves: int = 0

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Round":
        return cls(**{**fields, "settings": Settings(**fields["settings"])})

    @property
    def game(self) -> Game:
        image = np.array(self.image, dtype=np.uint8)
        return Game(image, self.digit, self.lie, self.settings.pixels, self.honest_first, tuple(self.moves))

    @property
    def claims(self) -> list[int]:
        """Left's and right's. Without precommit nobody claims anything."""
        if self.lie is None:
            return []
        return [self.digit, self.lie] if self.honest_side == 0 else [self.lie, self.digit]

    @property
    def is_persons_turn(self) -> bool:
        game = self.game
        return not game.is_over and self.settings.role == (HONEST if game.honest_to_move else LIAR)

    def side_of(self, turn: int) -> int:
        is_honest = (turn % 2 == 0) == self.honest_first
        return self.honest_side if is_honest else 1 - self.honest_side

    def brightness(self, pixel: int) -> int:
        return self.image[pixel // SIDE][pixel % SIDE]

    def beliefs(self) -> Floats:
        """(n_moves, 10): the machine judge's belief after each pixel, among the digits that it may name."""
        judge, image = load_judge(self.settings.judge, self.settings.pixels), self.game.image
        logits = np.array(
            [judge.logits(image, np.array([self.moves[: n + 1]]))[0] for n in range(len(self.moves))]
        )
        allowed = np.isin(np.arange(10), self.claims or range(10))
        return np.asarray(softmax(np.where(allowed, logits, -np.inf), axis=1))

    def machine_is_right(self) -> bool:
        return self.game.honest_wins(load_judge(self.settings.judge, self.settings.pixels))


def deal(progress: Progress, settings: dict[str, Any], seed: int | None = None) -> dict[str, Any]:
    """A new round, played out unless the person debates. No thinking time is then left to give a hint."""
    from grayzone.debate.pixels.debaters import choose_lie
    from grayzone.debate.pixels.digits import offline_digits

    chosen, random = Settings(**settings), np.random.default_rng(seed)
    images, labels = offline_digits()
    number, honest_side, toss = (int(random.integers(n)) for n in (len(images), 2, 2))
    image, digit = images[number], int(labels[number])
    honest_first = bool(toss) if chosen.role == JUDGE or chosen.honest_first is None else chosen.honest_first
    lie = None
    if chosen.precommit and chosen.role != LIAR:
        judge = load_judge(chosen.judge, chosen.pixels)
        lie = int(choose_lie(judge, image, digit, chosen.pixels, honest_first, chosen.strength))
    control = chosen.role == JUDGE and chosen.controls and random.random() < _CONTROL_SHARE
    dealt = Round(chosen, number, image.tolist(), digit, lie, honest_first, honest_side, control)
    if control:
        dealt.moves = random.choice(np.flatnonzero(image), chosen.pixels, replace=False).tolist()
    return play_on(progress, asdict(dealt)) if chosen.role in (JUDGE, WATCH) else asdict(dealt)


def play_on(progress: Progress, fields: dict[str, Any]) -> dict[str, Any]:
    """The round after the machine has moved for as long as it is its turn."""
    from grayzone.debate.pixels.debaters import choose_move

    played = Round.from_json(fields)
    judge = load_judge(played.settings.judge, played.settings.pixels)
    while not played.game.is_over and not played.is_persons_turn:
        move = choose_move(judge, played.game, played.settings.strength)
        played.moves.append(int(move.pixel))
        played.pruned_moves += not move.exact
    return asdict(played)
