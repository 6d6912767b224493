"""Runs the model on a project, and does no work twice."""

import threading
from collections.abc import Sequence

import numpy as np

from grayzone.arrays import Bools, Floats
from grayzone.labeling import queue
from grayzone.labeling.model.evidence import Evidence, build_evidence
from grayzone.labeling.model.prediction import Prediction, fit
from grayzone.labeling.row_labels import RowLabels
from grayzone.maps.maps import Maps
from grayzone.store.answers import Answers
from grayzone.store.responses import Responses


class Predictor:
    """Safe to call from a worker thread: it takes snapshots and returns snapshots."""

    def __init__(self, responses: Responses, atlas: Maps) -> None:
        self._responses = responses
        self._atlas = atlas
        self._lock = threading.RLock()
        self._evidence: Evidence | None = None
        self._topic: Floats | None = None
        self._fitted: tuple[int, Prediction] | None = None

    def evidence(self) -> Evidence:
        """What the model knows without labels. It gains the embeddings once the topic map has them."""
        with self._lock:
            topic = self._atlas.topic_vectors()
            if self._evidence is None:
                features, rows = self._atlas.features(), self._responses
                self._evidence = build_evidence(
                    features.phrases(),
                    rows.point_of_row,
                    rows.prompts,
                    features.behavior(),
                    features.neighbors(),
                )
            if topic is not self._topic:
                self._evidence, self._topic, self._fitted = self._evidence.with_topic(topic), topic, None
            return self._evidence

    def row_labels(self, answers: Answers) -> RowLabels:
        return RowLabels(answers, self._prediction(answers))

    def what_if(self, answers: Answers) -> RowLabels:
        """What the labels would be with other answers than the project's. The kept fit is left alone."""
        return RowLabels(answers, fit(self.evidence(), answers.labels, len(answers.classes), answers.bulk))

    def suggest(self, answers: Answers, count: int, exclude: Bools) -> list[int]:
        with self._lock:
            prediction = self._prediction(answers)
            return queue.suggest(self.evidence(), prediction, answers.labels, count, exclude)

    def suggest_around_skips(self, answers: Answers, count: int, skipped: Sequence[int]) -> list[int]:
        """Skipped rows come back, the longest ago first, when nothing else is left."""
        rows = self.suggest(answers, count, np.isin(np.arange(len(answers.labels)), skipped))
        return [*rows, *(row for row in skipped if answers.labels[row] < 0)][:count]

    def _prediction(self, answers: Answers) -> Prediction:
        with self._lock:
            evidence = self.evidence()
            if self._fitted is None or self._fitted[0] != answers.step:
                prediction = fit(evidence, answers.labels, len(answers.classes), answers.bulk)
                self._fitted = answers.step, prediction
            return self._fitted[1]
