"""Predicting a small part of a large project, such as its newest week, without reading the other rows."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from grayzone.arrays import Bools, Ints, fixed_sample
from grayzone.labeling.bare_prediction import HeldOut
from grayzone.labeling.predictor import Predictor, SearchLog
from grayzone.labeling.row_labels import RowLabels
from grayzone.maps.maps import Maps
from grayzone.store.answers import Answers
from grayzone.store.database import Database
from grayzone.store.new_rows import add_responses
from grayzone.store.opinions import Aids
from grayzone.store.responses import Responses
from grayzone.store.tags import TagAnswers

# An excerpt's features are made anew, and cost about five times as much a row as those that are kept.
_FEWEST_LEFT_OUT, _MOST_ROWS, _LARGEST_SHARE = 10_000, 30_000, 0.2
_MOST_LABELED = 2000


def excerpt_rows(wanted: Bools, answers: Answers) -> Ints | None:
    """Return the wanted rows with labeled ones to learn from, or None if that would save little."""
    chosen = wanted.copy()
    for labeled in map(np.flatnonzero, (answers.answered & ~answers.in_bulk, answers.in_bulk)):
        chosen[labeled[fixed_sample(len(labeled), _MOST_LABELED)]] = True
    rows = np.flatnonzero(chosen)
    is_small = len(rows) <= max(_MOST_ROWS, _LARGEST_SHARE * len(chosen))
    return rows if is_small and len(chosen) - len(rows) >= _FEWEST_LEFT_OUT else None


def predict_excerpt(
    database: Database, responses: Responses, rows: Ints, answers: Answers, aids: Aids, log: SearchLog
) -> RowLabels:
    """Fit the model as if the project had only these rows. Nothing is known of the others."""
    # Every column is copied, since any may be the reference.
    cells = responses.cells_of(rows)
    files = {key: replace(file, columns=tuple(cells)) for key, file in responses.files.items()}
    own_files = map(files.__getitem__, responses.file_of_row[rows].tolist())
    with closing(Database(database.path, in_memory=True)) as scratch:
        add_responses(scratch, zip(own_files, map(list, zip(*cells.values(), strict=True)), strict=True))
        excerpt = Responses(scratch)
        searches = log.searches(log.rows_by_query(answers))
        fitted = Predictor(excerpt, Maps(scratch, excerpt)).fit_as_excerpt(rows, answers, aids, searches)
    unknown = 0.5 if isinstance(answers, TagAnswers) else 0.0
    probabilities = np.full((len(responses), fitted.held_out.shape[1]), unknown)
    probabilities[rows] = fitted.held_out
    return RowLabels(answers, HeldOut(probabilities, kind=answers.kind))
