"""Groups of alike notes: Ward's tree, cut and then refined by k-means.

On notes with known kinds, that is purer than k-means from random starts, and it gives the same every time.
"""

import math

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans
from sklearn.metrics import euclidean_distances, silhouette_score

from grayzone.arrays import Ints, fixed_sample
from grayzone.themes.vectors import Vectors

USUAL_MOST = 12
# The tree's cost is quadratic, so it is grown on a sample.
_MOST_IN_TREE = 2000
_FEWEST_TO_CUT, _MOST_WITH_LONERS = 6, 300
_NEIGHBORS, _MOST_COMPARED = 5, 5000


def grouped(vectors: Vectors, notes: Ints, count: int | None = None) -> list[Ints]:
    """Return the notes in `count` groups, or in as many as suit them. Identical notes are never parted."""
    if count is not None or len(notes) > _MOST_WITH_LONERS:
        return _cut(vectors, notes, count)
    alike = np.vstack(list(vectors.likeness(notes, notes))) >= vectors.least_alike
    if len(notes) < _FEWEST_TO_CUT:
        return _parts(notes, connected_components(alike, directed=False)[1])
    # A note that is like no other stands alone while there is room, or its row would get a wrong tag.
    np.fill_diagonal(alike, False)
    is_loner = ~alike.any(axis=1)
    if is_loner.any() and not is_loner.all():
        groups = [*grouped(vectors, notes[~is_loner]), *notes[is_loner, None]]
        if len(groups) <= USUAL_MOST:
            return groups
    return _cut(vectors, notes, None)


def _cut(vectors: Vectors, notes: Ints, count: int | None) -> list[Ints]:
    points = vectors.joined[notes]
    sample = points[fixed_sample(len(notes), max(_MOST_IN_TREE, count or 0))]
    if len(notes) < 2 or count == 1:
        return [notes]
    distances = euclidean_distances(sample)
    tree = linkage(squareform(distances, checks=False), "ward")
    distinct = 1 + int((tree[:, 2] > 0.05).sum())  # Below that is only rounding.
    counts = sorted({min(each, distinct) for each in ([count] if count else _suitable_counts(len(notes)))})
    if counts == [1]:
        return [notes]
    cuts = [cut_tree(tree, each)[:, 0] if each < len(distances) else np.arange(each) for each in counts]
    cut = cuts[0]
    if len(cuts) > 1:
        # More themes must be clearly better, since each is one more to read.
        scores = [silhouette_score(distances, each, metric="precomputed") for each in cuts]
        enough = max(scores) - 0.1 * abs(max(scores))
        cut = next(each for each, score in zip(cuts, scores, strict=True) if score >= enough)
    members = sparse.csr_matrix((1 / np.bincount(cut)[cut], (cut, np.arange(len(cut)))), dtype=np.float32)
    centers = (members @ sample).toarray()
    return _parts(notes, KMeans(len(centers), init=centers, n_init=1, max_iter=30).fit_predict(points))


def nearest_groups(vectors: Vectors, notes: Ints, groups: list[Ints]) -> Ints:
    """Return the group that each note belongs in, or -1 where it is like none.

    Its nearest notes vote, since a group that was merged by hand has no one center.
    """
    share = _MOST_COMPARED // max(1, len(groups)) + 1
    samples = [group[fixed_sample(len(group), share)] for group in groups]
    group_of = np.repeat(np.arange(len(groups)), [len(each) for each in samples])
    if not len(group_of) or not len(notes):
        return np.full(len(notes), -1)
    found = []
    for alike in vectors.likeness(notes, np.concatenate(samples)):
        nearest = np.argpartition(-alike, min(_NEIGHBORS, len(group_of)) - 1, axis=1)[:, :_NEIGHBORS]
        weights = (np.take_along_axis(alike, nearest, axis=1) - vectors.least_alike).clip(0) ** 2
        votes = np.zeros((len(alike), len(groups)))
        np.add.at(votes, (np.arange(len(alike))[:, None], group_of[nearest]), weights)
        found.append(np.where(votes.any(axis=1), votes.argmax(axis=1), -1))
    return np.concatenate(found)


def typical_first(vectors: Vectors, notes: Ints) -> Ints:
    """Return the notes in order of their nearness to the group's center."""
    if not len(notes):
        return notes
    points = vectors.joined[notes]
    # A note that lists several faults is near any center, and a short one shows the theme better.
    nearness = points @ np.asarray(points.mean(axis=0)).ravel() / vectors.lengths[notes] ** 0.15
    return notes[np.argsort(-nearness.round(5), kind="stable")]


def _suitable_counts(notes: int) -> range:
    """Return the counts worth trying: 3 to 6 for 15 notes, and 12 from about 300 on."""
    fewest = min(USUAL_MOST, round(math.sqrt(notes / 2)))
    return range(fewest, max(fewest, min(USUAL_MOST, int(notes / 2.5))) + 1)


def _parts(notes: Ints, labels: Ints) -> list[Ints]:
    return sorted((notes[labels == each] for each in np.unique(labels)), key=lambda x: (-len(x), x[0]))
