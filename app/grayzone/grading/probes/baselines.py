"""Graders that understand nothing. One that cannot beat them may only be reading style."""

import numpy as np
from sklearn.naive_bayes import MultinomialNB

from grayzone.arrays import Floats, Ints
from grayzone.grading.probes.out_of_fold import score_out_of_fold
from grayzone.maps.vocabulary import phrase_table
from grayzone.store.responses import Responses


def reply_lengths(responses: Responses) -> Floats:
    return np.array([len(text) for text in responses.texts], dtype=float)[responses.point_of_row]


def naive_bayes_scores(responses: Responses, truth: Ints, groups: Ints) -> Floats:
    """Return naive Bayes's out-of-fold log odds. Its probabilities would round to 0 and 1, and tie."""
    presence = phrase_table(responses.texts).evenly_weighted[responses.point_of_row].sign()

    def train_and_score(training: Ints, rows: Ints) -> Floats:
        # The table lists phrases that two texts hold. Judging that by training rows alone keeps
        # a phrase's mere presence from telling of the held-out ones.
        seen = presence[training].getnnz(axis=0) > 1
        if not seen.any():
            return np.zeros(len(rows))
        model = MultinomialNB().partial_fit(presence[training][:, seen], truth[training], classes=[0, 1])
        return np.asarray(np.diff(model.predict_joint_log_proba(presence[rows][:, seen])).ravel())

    return score_out_of_fold(truth, groups, train_and_score)
