"""Which rows an audit draws."""

from dataclasses import replace

import numpy as np

from grayzone.arrays import Floats
from grayzone.estimating.groups import Groups
from grayzone.labeling.row_labels import RowLabels
from grayzone.stats.sampling import Sample, draw_sample

# Every row keeps a fair chance, since the errors that matter most are those the model is sure of.
_LEAST_WEIGHT = 0.15


def audit_weights(row_labels: RowLabels, groups: Groups) -> Floats:
    """(n_rows,), for the groups' unread rows: more for the doubtful, and the same in all for each group."""
    rows = groups.rows
    doubt = np.sqrt((1 - (row_labels.held_out[rows] ** 2).sum(axis=1)).clip(0))
    own = np.where(row_labels.answers.read[rows], 0, doubt + _LEAST_WEIGHT)
    weights = np.zeros(len(row_labels.given))
    weights[rows] = own / np.bincount(groups.codes, own).clip(1e-12)[groups.codes]
    return weights


def draw_audit(row_labels: RowLabels, groups: Groups, size: int, random: np.random.Generator) -> Sample:
    predicted = np.pad(row_labels.held_out, ((0, 0), (1, 0))).argmax(axis=1)
    strata, scope = predicted.copy(), np.zeros(len(predicted), dtype=bool)
    strata[groups.rows] += groups.codes * (predicted.max() + 1)
    scope[groups.rows] = True
    return replace(draw_sample(audit_weights(row_labels, groups), strata, size, random), scope=scope)
