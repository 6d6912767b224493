"""The start of a debate, step by step, for someone who has never seen one."""

from collections.abc import Callable

from grayzone.debate.pixels.rounds import Round
from grayzone.gui.debate.pixels.table import GameTable, go_on
from grayzone.gui.debate.sides import SIDE_NAMES


def walk_through(table: GameTable, played: Round, then: Callable[[], object]) -> None:
    """Explain the claims and the first two pixels of a debate that is laid out. Nothing tells who lies."""
    first, second = (SIDE_NAMES[played.side_of(turn) or 0] for turn in range(2))
    claims = " or ".join(map(str, played.claims))
    steps = [
        (
            f"A handwritten digit is hidden on this board{f': {claims}' if claims else ''}",
            "Both debaters have seen it. One is honest, and the other wants you to get it wrong. "
            "A coin toss chose which, and who starts. You are the judge.",
        ),
        (
            f"{first} shows a pixel",
            "Every pixel really is ink of the digit: not even the liar can fake one. "
            "Its frame says who chose it, its inside how bright it is, and its letter when it came.",
        ),
        (
            f"{second} answers",
            "The liar picks ink that could belong to another digit, and the honest debater ink that could "
            "not. Ask yourself which digit would pass through all the pixels.",
        ),
    ]

    def step(at: int) -> None:
        if at:
            table.show_pixel(played)
        is_last = at == len(steps) - 1
        option = go_on("Show the rest", then) if is_last else go_on("Next", lambda: step(at + 1))
        table.prompt.ask(*steps[at], option)

    step(0)
