"""The two orders in which a pair is shown. Each is stored as a grader, and the two are shown as one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grayzone.store.kinds import TIE, Pair, QuestionKind
from grayzone.store.opinions import Opinion
from grayzone.store.scores import Grader, Score

# These end a grader's name, and an LLM's condition.
AS_FILED, SWAPPED = ORDERS = ("_ab", "_ba")


def split_order(name: str) -> tuple[str, str]:
    """Return a name without the order that ends it, and that order or nothing."""
    return (name[:-3], name[-3:]) if name.endswith(ORDERS) else (name, "")


def with_orders_joined(graders: Sequence[Grader], kind: QuestionKind) -> list[Grader]:
    """Return the graders, with one in place of each two that are the orders of one judge."""
    named = {each.name: each for each in graders}
    for first in graders if isinstance(kind, Pair) else ():
        stem, order = split_order(first.name)
        if order == AS_FILED and (second := named.pop(stem + SWAPPED, None)):
            name = f"{stem}_both" if stem in named or not stem else stem
            condition = split_order(first.condition)[0]
            named[first.name] = replace(first, name=name, condition=condition, orders=(first, second))
    return list(named.values())


def joined_opinion(name: str, first: Opinion, second: Opinion) -> Opinion:
    """Return one opinion for both orders. A verdict that flips is a tie with no sureness.

    One order alone would lean to a side, so a row needs both.
    """
    if not (first.words or second.words):
        return Opinion.of_scores(name, first.column, (first.scores + second.scores) / 2)
    sides = Pair().names
    one, other = first.classes(sides), second.classes(sides)
    verdicts = np.select([(one < 0) | (other < 0), one == other], [-1, one], sides.index(TIE))
    sureness = (one == other) * np.nan_to_num([first.scores, second.scores], nan=1).mean(axis=0)
    return Opinion(name, first.column, np.where(verdicts < 0, np.nan, sureness), verdicts, tuple(sides))


def joined_score(first: Score, second: Score) -> Score:
    """Return what a judge said of one row in both orders."""
    if first.is_missing and second.is_missing:
        return first
    lines = [
        f"With {side} shown first: {each.in_words}. {each.reasoning or each.problem}".strip()
        for side, each in (("A", first), ("B", second))
    ]
    joined = joined_opinion("", *(Opinion.of_verdicts("", "", [x.verdict]) for x in (first, second)))
    verdict = joined.words[joined.verdicts[0]] if joined.present[0] else ""
    if joined.scores[0] == 0:
        lines.insert(0, "Its verdict changed with the order, which counts as doubt.")
    return Score(first.row, None, verdict=verdict, reasoning="\n".join(lines))
