"""How far graders agree with each other, which takes no labels."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from grayzone.arrays import Ints
from grayzone.grading.agreement import figure_columns
from grayzone.grading.figures import agreement_figures
from grayzone.grading.ratings import Correlation, Ratings
from grayzone.store.answers import Answers
from grayzone.store.kinds import QuestionKind, Scale, Tags
from grayzone.store.opinions import Opinion
from grayzone.team.agreement import Agreement

if TYPE_CHECKING:
    import pandas as pd


def grader_pairs(
    opinions: Sequence[Opinion], answers: Answers, conversations: Ints | None
) -> Sequence[Agreement | Correlation]:
    """Compare each two graders on the rows that both graded. A bias is the first's minus the second's."""
    if isinstance(answers.kind, Scale):
        ratings = [Ratings.of(each, answers.kind) for each in opinions]
        found = (Correlation.between(*two, conversations) for two in combinations(ratings, 2))
        return [each for each in found if each.rows]
    pairs, classes = [], answers.names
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


def pairs_frame(pairs: Mapping[str, Sequence[Agreement | Correlation]], kind: QuestionKind) -> "pd.DataFrame":
    """Return a row for each comparison. `pairs` go by tag."""
    import pandas as pd

    figures = agreement_figures(kind)
    lines = [
        {"first": x.first, "second": x.second, "tag": tag, "n": x.rows} | figure_columns(figures, x)
        for tag, own in pairs.items()
        for x in own
    ]
    return pd.DataFrame(
        lines,
        columns=["first", "second", *["tag"] * isinstance(kind, Tags), "n", *figure_columns(figures, None)],
    )
