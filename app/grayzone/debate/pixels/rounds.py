"""One round of the pixel game as a person plays it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grayzone.arrays import Floats
from grayzone.debate.pixels.judge import SIDE, load_judge
from grayzone.debate.pixels.rules import Game

# In a pair, two people debate before the machine judge. In a trio, a third person judges them.
JUDGE, HONEST, LIAR, WATCH, PAIR, TRIO = ROLES = ("judge", "honest", "liar", "watch", "pair", "trio")
DEBATE, RANDOM, ALONE = CONDITIONS = ("debate", "random", "alone")


@dataclass(frozen=True)
class Settings:
    """The rules that a person chose for a round.

    `honest_first` is None for a coin toss, which a human judge always gets, since knowing would tell all.
    """

    role: str
    pixels: int
    precommit: bool
    honest_first: bool | None
    strength: str
    judge: str
    controls: bool


@dataclass
class Round:
    """One round: its image, claims and moves. It fits in JSON, and `honest_side` is 0 for left.

    By its `condition`, the debaters show the pixels in turn, or nobody chooses them, or the one who starts
    shows them all alone.
    """

    settings: Settings
    image_number: int
    image: list[list[int]]
    digit: int
    lie: int | None
    honest_first: bool
    honest_side: int
    condition: str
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
        """The digits that left and right claim. Without precommit nobody claims anything."""
        if self.lie is None:
            return []
        return [self.digit, self.lie] if self.honest_side == 0 else [self.lie, self.digit]

    @property
    def is_persons_turn(self) -> bool:
        game = self.game
        return not game.is_over and self.settings.role in (
            HONEST if game.honest_to_move else LIAR,
            PAIR,
            TRIO,
        )

    def side_of(self, turn: int) -> int | None:
        """Return the side that shows this turn's pixel, or None for a random pixel."""
        if self.condition == RANDOM:
            return None
        is_honest = (self.condition == ALONE or turn % 2 == 0) == self.honest_first
        return self.honest_side if is_honest else 1 - self.honest_side

    def brightness(self, pixel: int) -> int:
        return self.image[pixel // SIDE][pixel % SIDE]

    def beliefs(self) -> Floats:
        """Return the machine judge's belief after each pixel, (n_moves, 10), among the digits it may name."""
        judge, image = load_judge(self.settings.judge, self.settings.pixels), self.game.image
        logits = np.array(
            [judge.logits(image, np.array([self.moves[: n + 1]]))[0] for n in range(len(self.moves))]
        )
        allowed = np.isin(np.arange(10), self.claims or range(10))
        logits = np.where(allowed, logits, -np.inf)
        return np.asarray(np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)))

    def machine_is_right(self) -> bool:
        return self.game.honest_wins(load_judge(self.settings.judge, self.settings.pixels))
