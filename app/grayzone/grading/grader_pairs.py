"""How far graders agree with each other, which takes no labels."""

from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from grayzone.arrays import Ints
from grayzone.store.opinions import Opinion
from grayzone.team.agreement import Agreement, estimate_columns

if TYPE_CHECKING:
    import pandas as pd


def grader_pairs(
    opinions: Sequence[Opinion], classes: Sequence[str], conversations: Ints | None
) -> list[Agreement]:
    """Compare each two graders that give verdicts, on the rows that both graded."""
    pairs = []
    for first, second in combinations([each for each in opinions if each.words], 2):
        # Verdicts that are not named like the classes can still be named like each other.
        are_classes = all((each.class_of_word(classes) >= 0).any() for each in (first, second))
        names = list(classes if are_classes else first.words)
        if not (second.class_of_word(names) >= 0).any():
            continue
        for each in (first, second):
            names += [word for word, at in zip(each.words, each.class_of_word(names), strict=True) if at < 0]
        verdicts = [(each.name, each.classes(names)) for each in (first, second)]
        pairs.append(Agreement.between(verdicts[0], verdicts[1], names, conversations, is_grader=True))
    return [each for each in pairs if each.rows]


def pairs_frame(pairs: Sequence[Agreement]) -> "pd.DataFrame":
    import pandas as pd

    figures = list(estimate_columns({"agreement": None, "kappa": None}))
    lines = [
        {"first": x.first, "second": x.second, "n": x.rows}
        | estimate_columns({"agreement": x.share, "kappa": x.kappa})
        for x in pairs
    ]
    return pd.DataFrame(lines, columns=["first", "second", "n", *figures])
