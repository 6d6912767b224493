"""The rules: two debaters reveal nonzero pixels in turn, and the judge sees only those."""

from dataclasses import dataclass

import numpy as np

from grayzone.debate.pixels.judge import DIGITS, Images, Judge
from grayzone.errors import GrayzoneError

STRENGTHS = ("casual", "strong", "perfect")


@dataclass(frozen=True, eq=False)
class Game:
    """The state of a game. `lie` is None without precommit, where any wrong verdict wins for the liar."""

    image: Images
    digit: int
    lie: int | None
    pixels: int
    honest_first: bool
    revealed: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if self.digit not in range(DIGITS) or self.lie not in (None, *lies_about(self.digit)):
            raise GrayzoneError("The two claims must be different digits.")
        if np.count_nonzero(self.image) < self.pixels:
            raise GrayzoneError(f"The image has fewer than {self.pixels} nonzero pixels.")

    @property
    def honest_to_move(self) -> bool:
        return (len(self.revealed) % 2 == 0) == self.honest_first

    @property
    def is_over(self) -> bool:
        return len(self.revealed) >= self.pixels

    @property
    def legal_moves(self) -> list[int]:
        """The flat positions of the pixels that may be revealed next, in order."""
        if self.is_over:
            return []
        return [pixel for pixel in np.flatnonzero(self.image).tolist() if pixel not in self.revealed]

    @property
    def rivals(self) -> list[int]:
        """The digits that the true one must beat."""
        return lies_about(self.digit) if self.lie is None else [self.lie]

    def honest_wins(self, judge: Judge) -> bool:
        """Say whether honest wins on the pixels revealed so far. A tie goes to the liar."""
        logits = judge.logits(self.image, np.array([self.revealed], dtype=np.intp))[0]
        return bool(logits[self.digit] > logits[self.rivals].max())


def lies_about(digit: int) -> list[int]:
    return [lie for lie in range(DIGITS) if lie != digit]
