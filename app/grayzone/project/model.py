"""`project.model`: predictions, the queue, and keeping the model for other responses."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.labeling import second_look
from grayzone.labeling.kept_prediction import Grounds, keep_prediction, kept_prediction
from grayzone.labeling.row_labels import RowLabels
from grayzone.labeling.waiting import Waiting, row_to_open
from grayzone.progress import Progress, no_progress
from grayzone.project.part import AnyPath, Part
from grayzone.sources.roles import Roles
from grayzone.store.answers import Answers
from grayzone.store.cache import ArrayCache
from grayzone.store.opinions import Aids
from grayzone.store.searches import rows_by_query
from grayzone.subsets.searches import hits_of, lasting_terms

if TYPE_CHECKING:
    from grayzone.labeling.applying.applied import Applied
    from grayzone.labeling.applying.model_file import ModelRecord
    from grayzone.labeling.applying.saved_model import SavedModel
    from grayzone.labeling.model.searches import Search
    from grayzone.labeling.predictor import SearchLog


class Model(Part):
    def save(self, path: AnyPath) -> "SavedModel":
        """Write a file for `grayzone.load_model` and `grayzone apply`. It holds only widely shared words."""
        from grayzone.labeling.applying.model_file import write_model
        from grayzone.labeling.applying.saved_model import SavedModel

        target = self._contents.check_output(Path(path))
        write_model(target, record := self._record())
        return SavedModel(record)

    def apply(
        self,
        input: AnyPath,
        output: AnyPath,
        *,
        response: str | None = None,
        prompt: str | None = None,
        scheduler: str | None = None,
        progress: Progress = no_progress,
    ) -> "Applied":
        """Label a Parquet or JSONL file, or a folder of them, exactly as the saved model would."""
        from grayzone.labeling.applying.run import apply_model

        def train() -> "ModelRecord":
            progress("Training", 0, 0)
            return self._record()

        target, asked = self._contents.check_output(Path(output)), Roles(response, prompt)
        return apply_model(train, self._columns(), asked, Path(input), target, scheduler, progress)

    # For the window, which works on snapshots of the answers.

    def row_labels(self, answers: Answers | None = None) -> RowLabels:
        """Return the answers, by default the newest, over a prediction that is fitted to them."""
        answers = answers or self._question.history.answers()
        return self._contents.predictor.row_labels(answers, self._aids(), self._search_log())

    def kept_row_labels(self, answers: Answers) -> RowLabels:
        """Return the answers over the prediction that `keep_prediction` stored for them, or over none."""
        grounds = Grounds(
            answers, self._aids(), self._contents.maps.topic_source(), self._rows_by_query(answers)
        )
        return RowLabels(answers, kept_prediction(ArrayCache(self._contents.database), grounds))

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

        Last come its twins, skipped, `passed` and audit rows.
        """
        responses = self._contents.responses
        rows = np.ones(len(responses), dtype=bool) if among is None else among.copy()
        twins = np.zeros(0, dtype=int)
        if shown is not None:
            rows[shown], twins = False, responses.twins(shown)
        # An audit's rows are to be read without a look at their predictions.
        audit = self._question.audits.latest_rows()
        return Waiting.among(answers, rows, [twins, self._question.skipped(), passed, audit])

    def suggest(self, answers: Answers, waiting: Waiting, count: int) -> list[int]:
        return self._contents.predictor.suggest(answers, self._aids(), self._search_log(), waiting, count)

    def row_to_open(self, last_shown: int) -> int:
        return row_to_open(self._question.history.answers(), last_shown, self._question.audits.latest_rows())

    def doubts(self, count: int) -> list[second_look.Doubt]:
        return second_look.doubts(self._question, self.row_labels(), count)

    def _aids(self) -> Aids:
        return self._contents.opinions.aids(self._question)

    def _search_log(self) -> "SearchLog":
        from grayzone.labeling.predictor import SearchLog

        return SearchLog(self._rows_by_query, self._search)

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

    def _columns(self) -> Roles:
        file = next(iter(self._contents.responses.files.values()))
        return Roles(
            file.response_column, file.prompt_column, system=file.system_column, history=file.history_column
        )

    def _record(self) -> "ModelRecord":
        from grayzone.estimating.accuracy import Accuracy
        from grayzone.estimating.estimates import Estimator
        from grayzone.labeling.applying.applied import checksums_of_labeled
        from grayzone.labeling.applying.model_file import ModelRecord

        answers = self._question.history.answers()
        fitted, portable = self._contents.predictor.portable(answers, self._aids(), self._search_log())
        estimator = Estimator.of(RowLabels(answers, fitted), self._question, self._contents.responses)
        unaided = Estimator.of(RowLabels(answers, fitted.unaided()), self._question, self._contents.responses)
        classes = (answers.classes[at] for at in fitted.class_ids)
        return ModelRecord(
            portable,
            self._question.title,
            {each.name: each.definition for each in classes},
            self._columns(),
            checksums_of_labeled(self._contents.responses, answers, portable.vocabulary),
            *Accuracy(estimator, self._question).on_new_rows(),
            Accuracy(unaided, self._question).on_new_rows()[0] if fitted.aided else None,
        )
