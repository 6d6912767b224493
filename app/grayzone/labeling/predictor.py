"""Runs the model on a project, and does no work twice."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.errors import GrayzoneError
from grayzone.labeling import queue
from grayzone.labeling.bare_prediction import AnyTag
from grayzone.labeling.kept_prediction import Grounds
from grayzone.labeling.model.evidence import Evidence, build_evidence
from grayzone.labeling.model.fitting import Fitted, fit_answers
from grayzone.labeling.model.pair_views import pair_evidence
from grayzone.labeling.model.portable import PortableModel, PortableTags
from grayzone.labeling.model.portable_values import PortableValues
from grayzone.labeling.model.prediction import Prediction, fit
from grayzone.labeling.model.propagation import neighbor_graph
from grayzone.labeling.model.searches import Search
from grayzone.labeling.model.signals import Signal
from grayzone.labeling.model.tag_prediction import TagPrediction
from grayzone.labeling.model.value_prediction import ValuePrediction, with_ratings
from grayzone.labeling.row_labels import RowLabels
from grayzone.labeling.shared_evidence import shared_evidence, shared_pairs
from grayzone.labeling.shared_text import (
    as_in_logs,
    conversation_of_row,
    shared_models,
)
from grayzone.labeling.signal_cache import SignalCache
from grayzone.labeling.waiting import Waiting
from grayzone.maps.half_vectors import Vectors
from grayzone.maps.maps import Maps
from grayzone.store.answers import Answers
from grayzone.store.kinds import CLASSES, NO, YES, Pair, QuestionKind
from grayzone.store.opinions import Aids
from grayzone.store.responses import Responses
from grayzone.store.tags import TagAnswers


class SearchLog(NamedTuple):
    """How to read a question's recorded searches, which is done only for a new fit."""

    rows_by_query: Callable[[Answers], dict[str, Ints]]
    search: Callable[[str, Ints], Search]

    def searches(self, rows_by_query: dict[str, Ints]) -> list[Search]:
        return [self.search(query, rows) for query, rows in rows_by_query.items()]


class Predictor:
    """Fits the model. It takes snapshots and returns snapshots, so a worker thread may call it."""

    def __init__(self, responses: Responses, maps: Maps) -> None:
        self._responses = responses
        self._maps = maps
        self._lock = threading.RLock()
        self._evidence: Evidence | None = None
        self._pair_evidence: Evidence | None = None
        self._topic: Vectors | None = None
        self._topic_source = ""
        self._signals = SignalCache(lambda: (responses.texts_by_row(), responses.rivals), responses.column)
        self._fitted_on: list[Evidence] = []
        # What each recorded query finds among these rows.
        self.hits: dict[str, Bools] = {}
        self.fitted: tuple[Grounds, Fitted] | None = None

    def evidence(self, kind: QuestionKind = CLASSES) -> Evidence:
        """Return what the model knows without labels and aids.

        It gains the topic map's embeddings in time.
        """
        with self._lock:
            self._topic_source, topic = self._maps.topic()
            if isinstance(kind, Pair):
                if self._pair_evidence is None:
                    features = self._maps.features()
                    self._pair_evidence = pair_evidence(features.sides(), features.prompts())
                return self._pair_evidence
            if self._evidence is None:
                self._evidence = self._loaded_evidence()
            if topic is not self._topic:
                self._evidence, self._topic = self._evidence.with_topic(topic), topic
            return self._evidence

    def row_labels(self, answers: Answers, aids: Aids, log: SearchLog) -> RowLabels:
        return RowLabels(answers, self._prediction(answers, aids, log))

    def what_if(self, now: RowLabels, answers: Answers) -> RowLabels:
        """Return what `now` would be with other answers and the same aids. The kept fit is left alone."""
        fitted = now.prediction
        if isinstance(fitted, AnyTag):
            whole, places = fitted.whole, fitted.places
            fitted = whole.parts[places[0]] if isinstance(whole, TagPrediction) and len(places) == 1 else None
        if isinstance(fitted, TagPrediction):
            return RowLabels(
                answers, fit_answers(fitted.evidence, answers, [part.evidence for part in fitted.parts])
            )
        evidence = (
            fitted.evidence
            if isinstance(fitted, Prediction | ValuePrediction)
            else self.evidence(answers.kind)
        )
        return RowLabels(answers, fit_answers(evidence, answers))

    def suggest(
        self, answers: Answers, aids: Aids, log: SearchLog, waiting: Waiting, count: int
    ) -> list[int]:
        prediction = self._prediction(answers, aids, log)
        labels = answers.labels.copy()
        labels[list(waiting.noted)] = 0  # The next rows should differ from these too.
        rows = queue.suggest(prediction.evidence, prediction, labels, count, ~waiting.fresh)
        return [*rows, *waiting.postponed[:count]][:count]

    def portable(
        self, answers: Answers, aids: Aids, log: SearchLog
    ) -> tuple[Fitted, PortableModel | PortableValues | PortableTags]:
        """Fit the model that may leave the project. Return what it says of our rows, and itself."""
        if not isinstance(answers, TagAnswers) and np.count_nonzero(answers.counts) < 2:
            raise GrayzoneError(
                "The project needs labels in at least two classes before it can label others."
            )
        conversations, kind = conversation_of_row(self._responses), answers.kind
        names = shared_models(self._responses, conversations) if self._responses.models else [""]
        if isinstance(kind, Pair):
            texts = self._maps.features().sides().texts
            plain, reader = shared_pairs(self.evidence(kind), texts, self._responses, conversations, names)
        else:
            plain, reader = shared_evidence(self.evidence(), self._responses, conversations)
        if kind.values is not None:
            with self._lock:
                read = self._signals.readings(as_in_logs(aids, conversations, answers.names), kind)
            valued = ValuePrediction.of(plain, kind, answers.shares, answers.bulk)
            if read:
                rated = with_ratings(plain, kind, read)
                valued = ValuePrediction.of(rated, kind, answers.shares, answers.bulk).beside(valued)
            return valued, PortableValues.of(valued, reader, [scale for scale, _ in read], names)
        plain = replace(plain, searches=log.searches(log.rows_by_query(answers)))

        def aided_by(own: Aids, names: list[str]) -> Evidence:
            opinions = as_in_logs(own, conversations, names).opinions
            graders = [Signal.of_grader(opinion, list(plain.views.values())) for opinion in opinions]
            with self._lock:
                return plain.with_signals([*graders, self._signals.reference(own)], fills_gaps=False)

        if not isinstance(answers, TagAnswers):
            fitted = fit(aided_by(aids, answers.names), answers.labels, answers.names, answers.bulk)
            return fitted, PortableModel.of(fitted, reader)
        by_tag = [aided_by(aids.of_tag(tag), [YES, NO]) for tag in answers.tags]
        tagged = TagPrediction.of(plain, by_tag, answers.marks, answers.in_bulk, answers.answered)
        if not any(part.ensemble for part in tagged.parts):
            raise GrayzoneError(
                "The project needs rows with a tag and rows without it before it can label others."
            )
        return tagged, PortableTags.of(tagged, answers.tags, reader)

    def _loaded_evidence(self) -> Evidence:
        features = self._maps.features()
        with ThreadPoolExecutor(1) as pool:
            # A large graph takes about as long to make as the phrases take to load.
            graph = pool.submit(neighbor_graph, *features.neighbors())
            read = features.phrases(), self._responses.point_of_row, features.prompts(), features.behavior()
        return build_evidence(*read, graph.result(), features.passages())

    def fit_as_excerpt(self, rows: Ints, answers: Answers, aids: Aids, searches: list[Search]) -> Fitted:
        """Fit the model to our responses, which are these `rows` of the project that the rest is from."""
        own = (each.take(rows) for each in aids.opinions)
        evidence, by_tag = self._aided(
            answers, Aids(tuple(x for x in own if x.present.any()), aids.reference)
        )
        return fit_answers(
            replace(evidence, searches=[each.among(rows) for each in searches]), answers, by_tag, rows
        )

    def _aided(self, answers: Answers, aids: Aids) -> tuple[Evidence, list[Evidence]]:
        """Return the evidence with the aids' signals or, for tags, without them and then with each tag's."""
        evidence = self.evidence(answers.kind)
        if isinstance(answers, TagAnswers):
            return evidence, self._signals.of_tags(evidence, aids, answers.tags)
        return self._signals.aided(evidence, aids, answers.kind), []

    def _prediction(self, answers: Answers, aids: Aids, log: SearchLog) -> Fitted:
        with self._lock:
            evidence, by_tag = self._aided(answers, aids)
            basis = [evidence, *by_tag]
            if self.fitted is not None:
                grounds, prediction = self.fitted
                is_same = (grounds.answers.version, grounds.answers.names) == (answers.version, answers.names)
                if is_same and list(map(id, self._fitted_on)) == list(map(id, basis)):
                    return prediction
            found = log.rows_by_query(answers)
            prediction = fit_answers(
                replace(evidence, searches=log.searches(found)) if found else evidence, answers, by_tag
            )
            self.fitted, self._fitted_on = (
                (Grounds(answers, aids, self._topic_source, found), prediction),
                basis,
            )
            return prediction
