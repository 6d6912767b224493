"""Predictions and the queue, on snapshots of the answers."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.labeling import second_look
from grayzone.labeling.kept_prediction import Grounds, keep_prediction, kept_prediction
from grayzone.labeling.row_labels import RowLabels
from grayzone.labeling.waiting import Waiting, row_to_open
from grayzone.project.call_group import CallGroup
from grayzone.store.answers import Answers
from grayzone.store.cache import ArrayCache
from grayzone.store.opinions import Aids
from grayzone.store.searches import rows_by_query
from grayzone.subsets.searches import hits_of, lasting_terms

if TYPE_CHECKING:
    from grayzone.labeling.model.searches import Search
    from grayzone.labeling.predictor import SearchLog


class Predictions(CallGroup):
    def row_labels(self, answers: Answers | None = None) -> RowLabels:
        """Return the answers, by default the newest, over a prediction that is fitted to them."""
        if tag := self._question.tag:
            return Predictions(self._file, self._contents, self._question.whole).row_labels().of_tags(tag)
        answers = answers or self._question.history.answers()
        return self._contents.predictor.row_labels(answers, self.aids(), self.search_log())

    def row_labels_to_draw(self, wanted: Bools) -> RowLabels:
        """Return labels by which to draw an audit of these rows.

        Until an audit has drawn one of them, no figure depends on the prediction, and chances need only be
        known. So in a large project, the model then reads only these rows and the labeled ones.
        """
        from grayzone.labeling.excerpt import excerpt_rows, predict_excerpt

        question, contents = self._question, self._contents
        answers, is_begun = question.history.answers(), any(wanted[x].any() for x in question.audits.rows())
        if question.tag or is_begun or (rows := excerpt_rows(wanted, answers)) is None:
            return self.row_labels()
        return predict_excerpt(
            contents.database, contents.responses, rows, answers, self.aids(), self.search_log()
        )

    def kept_row_labels(self, answers: Answers) -> RowLabels:
        """Return the answers over the prediction that `keep_prediction` stored for them, or over none."""
        return RowLabels(
            answers, kept_prediction(ArrayCache(self._contents.database), self._grounds(answers))
        )

    def keep_prediction(self) -> None:
        """Store the latest fit's probabilities for the next opening."""
        if fitted := self._contents.predictor.fitted:
            keep_prediction(ArrayCache(self._contents.database), *fitted)

    def waiting(
        self,
        answers: Answers,
        among: Bools | None = None,
        shown: int | None = None,
        passed: Sequence[int] = (),
    ) -> Waiting:
        """Return the unlabeled rows other than `shown`.

        Last come its twins, and partly read, skipped, `passed` and audit rows.
        """
        responses = self._contents.responses
        rows = np.ones(len(responses), dtype=bool) if among is None else among.copy()
        twins = np.zeros(0, dtype=int)
        if shown is not None:
            rows[shown], twins = False, responses.twins(shown)
        # An audit's rows are to be read without a look at their predictions.
        audit, partly_read = self._question.audits.latest_rows(), np.flatnonzero(answers.partly_read)
        return Waiting.among(
            answers, rows, [twins, partly_read, self._question.skipped(), passed, audit], self.noted(answers)
        )

    def suggest(self, answers: Answers, waiting: Waiting, count: int) -> list[int]:
        return self._contents.predictor.suggest(answers, self.aids(), self.search_log(), waiting, count)

    def row_to_open(self, last_shown: int) -> int:
        answers = self._question.history.answers()
        return row_to_open(answers, last_shown, [*self._question.audits.latest_rows(), *self.noted(answers)])

    def noted(self, answers: Answers) -> list[int]:
        """Return the rows that are done with by a note. A note is an answer only until there are tags."""
        return list(self._question.notes.by_row()) if answers.takes_notes else []

    def doubts(self, count: int) -> list[second_look.Doubt]:
        return second_look.doubts(self._question, self.row_labels(), count)

    def aids(self) -> Aids:
        return self._contents.opinions.aids(self._question)

    def search_log(self) -> "SearchLog":
        from grayzone.labeling.predictor import SearchLog

        return SearchLog(self._rows_by_query, self._search)

    def _grounds(self, answers: Answers) -> Grounds:
        return Grounds(answers, self.aids(), self._contents.maps.topic_source(), self._rows_by_query(answers))

    def _rows_by_query(self, answers: Answers) -> dict[str, Ints]:
        return rows_by_query(self._contents.database, self._question.id, answers)

    def _search(self, query: str, rows: Ints) -> "Search":
        from grayzone.labeling.model.searches import Search

        terms = lasting_terms(query, self._contents.responses)
        seeks_text = any(term.field.is_text and not term.negated for term in terms)
        return Search(rows, partial(self._hits, " ".join(term.typed for term in terms)), seeks_text)

    def _hits(self, query: str) -> Bools:
        known = self._contents.predictor.hits
        if query not in known:
            known[query] = hits_of(query, self._contents.index, self._question)
        return known[query]
