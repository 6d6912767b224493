"""The export's columns from which a reviewer can work out a corrected rate again."""

from typing import Any

import numpy as np

from grayzone.estimating.estimates import Estimator
from grayzone.labeling.row_labels import RowLabels
from grayzone.sources.exports.labeler_columns import OUTDATED_COLUMN
from grayzone.sources.exports.writing import AUDIT_COLUMNS, HELD_OUT_PREFIX
from grayzone.store.question import Question
from grayzone.store.responses import Responses


def audit_columns(row_labels: RowLabels, question: Question, responses: Responses) -> dict[str, Any]:
    """Return the columns, or none until an audit has answers. docs/rates.md has the recipe."""
    estimator = Estimator.of(row_labels, question, responses, freeze=True)
    audits = estimator.audits
    outdated = (
        {OUTDATED_COLUMN: np.where(audits.outdated, "yes", "").tolist()} if audits.outdated.any() else {}
    )
    if not audits.samples:
        return outdated
    # Text, since a column of whole numbers with gaps would be written as 1.0.
    numbers, chances = np.full(len(responses), "", dtype=object), np.full(len(responses), np.nan)
    for number, sample in zip(audits.numbers, audits.samples, strict=True):
        for each in sample.rounds:
            numbers[each.rows], chances[each.rows] = str(number), each.chances
    weights = np.where(estimator.known, estimator.weights.gap, 0).round(6) + 0.0
    held_out = zip(row_labels.answers.names, estimator.guesses.round(6).T, strict=True)
    return {
        **outdated,
        **dict(zip(AUDIT_COLUMNS, (numbers.tolist(), chances.round(8), weights), strict=True)),
        **{HELD_OUT_PREFIX + name: guesses for name, guesses in held_out},
    }
