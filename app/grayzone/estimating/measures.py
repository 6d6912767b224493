"""What is averaged: a value for each class. A rate gives one class 1, and the others 0."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grayzone.arrays import Floats
from grayzone.errors import GrayzoneError
from grayzone.estimating.groups import columns_of
from grayzone.store.answers import Answers
from grayzone.store.kinds import Tags


class Measures(NamedTuple):
    """Some measures by name. `values` is (n_classes, n_measures).

    `is_worth` marks the kind's own values, by which a row counts as its raters' mean or as what is expected.
    """

    names: list[str]
    values: Floats
    is_worth: bool = False


def rate_of(answers: Answers, classes: str | Sequence[str]) -> Measures:
    """Return the rate of one class, or of several that are counted together."""
    names = list(dict.fromkeys(answers.find(name).name for name in columns_of(classes)))
    return Measures([" or ".join(names)], np.isin(answers.names, names)[:, None].astype(float))


def class_rates(answers: Answers, together: Sequence[str] = ()) -> Measures:
    """Return each class's rate, and then that of the classes `together`."""
    if not (names := [each.name for each in answers.own_classes]):
        lacking = "tags" if isinstance(answers.kind, Tags) else "classes"
        raise GrayzoneError(f"There are no rates yet, since the question has no {lacking}.")
    each = Measures(names, np.eye(len(answers.classes), len(names)))
    if (joined := rate_of(answers, together)).values.sum() < 2:
        return each
    return Measures([*each.names, *joined.names], np.hstack([each.values, joined.values]))


def figures_of(answers: Answers) -> Measures:
    """Return what the question's kind reports: its classes' rates, the mean rating, or A's win rate."""
    kind, values = answers.kind, answers.kind.values
    return class_rates(answers) if values is None else Measures([kind.figure], values[:, None], is_worth=True)
