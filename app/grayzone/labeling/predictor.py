"""Runs the model on a project, and does no work twice."""

import threading
from dataclasses import replace

import numpy as np

from grayzone.arrays import Floats
from grayzone.errors import GrayzoneError
from grayzone.labeling import queue
from grayzone.labeling.kept_prediction import Grounds
from grayzone.labeling.model.evidence import Evidence, build_evidence
from grayzone.labeling.model.portable import PortableModel
from grayzone.labeling.model.prediction import Prediction, fit
from grayzone.labeling.model.signals import Signal
from grayzone.labeling.row_labels import RowLabels
from grayzone.labeling.signal_cache import SignalCache
from grayzone.labeling.waiting import Waiting
from grayzone.maps.maps import Maps
from grayzone.store.answers import Answers
from grayzone.store.opinions import Aids
from grayzone.store.responses import Responses


class Predictor:
    """Safe to call from a worker thread: it takes snapshots and returns snapshots."""

    def __init__(self, responses: Responses, maps: Maps) -> None:
        self._responses = responses
        self._maps = maps
        self._lock = threading.RLock()
        self._evidence: Evidence | None = None
        self._topic: Floats | None = None
        self._topic_source = ""
        self._signals = SignalCache(responses)
        self.fitted: tuple[Grounds, Prediction] | None = None

    def evidence(self) -> Evidence:
        """What the model knows without labels and aids. It gains the topic map's embeddings in time."""
        with self._lock:
            self._topic_source, topic = self._maps.topic()
            if self._evidence is None:
                features, rows = self._maps.features(), self._responses
                self._evidence = build_evidence(
                    features.phrases(),
                    rows.point_of_row,
                    rows.prompts,
                    features.behavior(),
                    features.neighbors(),
                    features.passages(),
                )
            if topic is not self._topic:
                self._evidence, self._topic = self._evidence.with_topic(topic), topic
            return self._evidence

    def row_labels(self, answers: Answers, aids: Aids) -> RowLabels:
        return RowLabels(answers, self._prediction(answers, aids))

    def what_if(self, now: RowLabels, answers: Answers) -> RowLabels:
        """What `now` would be with other answers and the same aids. The kept fit is left alone."""
        evidence = now.prediction.evidence if isinstance(now.prediction, Prediction) else self.evidence()
        return RowLabels(answers, _fit(evidence, answers))

    def suggest(self, answers: Answers, aids: Aids, waiting: Waiting, count: int) -> list[int]:
        prediction = self._prediction(answers, aids)
        rows = queue.suggest(prediction.evidence, prediction, answers.labels, count, ~waiting.fresh)
        return [*rows, *waiting.postponed[:count]][:count]

    def portable(self, answers: Answers, aids: Aids) -> tuple[Prediction, PortableModel]:
        """The model without the views that only a project has: what it says of our rows, and itself."""
        if np.count_nonzero(answers.counts) < 2:
            raise GrayzoneError(
                "The project needs labels in at least two classes before it can label others."
            )
        plain = self.evidence().portable()
        # A log's column has the verdicts, but not how sure the grader was.
        opinions = (
            replace(o, scores=np.full_like(o.scores, np.nan)) if o.words else o for o in aids.opinions
        )
        graders = [Signal.of_grader(opinion, list(plain.views.values())) for opinion in opinions]
        with self._lock:
            signals = [*graders, self._signals.reference(aids)]
        fitted = _fit(plain.with_signals(signals, fills_gaps=False), answers)
        features = self._maps.features()
        return fitted, PortableModel.of(fitted, features.space(), features.conduct())

    def _prediction(self, answers: Answers, aids: Aids) -> Prediction:
        with self._lock:
            evidence = self._signals.aided(self.evidence(), aids)
            if self.fitted is not None:
                grounds, prediction = self.fitted
                is_same = (grounds.answers.version, grounds.answers.names) == (answers.version, answers.names)
                if is_same and prediction.evidence is evidence:
                    return prediction
            self.fitted = Grounds(answers, aids, self._topic_source), _fit(evidence, answers)
            return self.fitted[1]


def _fit(evidence: Evidence, answers: Answers) -> Prediction:
    return fit(evidence, answers.labels, answers.names, answers.bulk)
