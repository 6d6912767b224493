"""Scoring each row by a model that never saw it, nor its pair, nor its text."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold

from grayzone.arrays import Floats, Ints
from grayzone.errors import GrayzoneError

_FOLDS = 5
_FEWEST_GROUPS_OF_A_CLASS = 4


def leak_groups(pairs: Ints, point_of_row: Ints) -> Ints:
    """Group the rows that must share a fold: those linked, at any remove, by a pair or by identical text."""
    rows = np.arange(len(pairs))
    links = sparse.hstack(
        [sparse.csr_matrix((np.ones(len(rows)), (rows, key))) for key in (pairs, point_of_row)]
    )
    graph = sparse.bmat([[None, links], [links.T, None]])
    return np.asarray(connected_components(graph, directed=False)[1][: len(rows)])


def check_trainable(truth: Ints, groups: Ints) -> None:
    if min(len(np.unique(groups[truth == value])) for value in (0, 1)) < _FEWEST_GROUPS_OF_A_CLASS:
        raise GrayzoneError(
            f"Training needs at least {_FEWEST_GROUPS_OF_A_CLASS} unrelated responses of the positive class, "
            "and as many of the others. Label some more."
        )


def folds(truth: Ints, groups: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Yield each fold's training and held-out positions."""
    count = min(_FOLDS, *(len(np.unique(groups[truth == value])) for value in (0, 1)))
    yield from StratifiedGroupKFold(max(count, 2), shuffle=True, random_state=0).split(truth, truth, groups)


def score_out_of_fold(truth: Ints, groups: Ints, train_and_score: Callable[[Ints, Ints], Floats]) -> Floats:
    """Score each row by a model that was trained without its group.

    `truth` is 1, 0, or -1 where unknown. `train_and_score` takes the rows to train on and those to score.
    """
    check_trainable(truth, groups)
    known, scores = np.flatnonzero(truth >= 0), np.zeros(len(truth))
    scored = np.zeros(len(truth), dtype=bool)
    for training, held_out in folds(truth[known], groups[known]):
        # Unlabeled kin go with their fold, since they may be labeled and scored against later.
        rows = np.flatnonzero(np.isin(groups, groups[known[held_out]]))
        if len(rows):
            scores[rows], scored[rows] = train_and_score(known[training], rows), True
    if not scored.all():
        scores[~scored] = train_and_score(known, np.flatnonzero(~scored))
    return scores
