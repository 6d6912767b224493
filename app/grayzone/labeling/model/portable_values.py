"""A fitted model of a scale or of pairs that needs no project."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from grayzone.arrays import Floats
from grayzone.labeling.model.evidence import read_prompts
from grayzone.labeling.model.linear import Linear
from grayzone.labeling.model.pair_views import pair_evidence
from grayzone.labeling.model.portable import Novelty, Reader
from grayzone.labeling.model.ratings import ratings_of, unrated
from grayzone.labeling.model.scales import Scale
from grayzone.labeling.model.value_prediction import ValueModel, ValuePrediction, outputs_of
from grayzone.labeling.model.views import View
from grayzone.maps.graph import nearest_among
from grayzone.maps.sides import Models, Pairs, Sides
from grayzone.store.kinds import Pair, QuestionKind
from grayzone.store.points import Transcript


@dataclass(frozen=True, eq=False)
class PortableValues:
    """A model for new rows. Those without any grader's opinion or reference go `by_text`."""

    reader: Reader
    kind: QuestionKind
    by_text: ValueModel
    aided: ValueModel | None
    scales: list[Scale]
    smoothers: list[Linear | None]
    model_names: list[str]
    """The LLMs that it knows to have given sides of pairs, after a blank for all others."""

    @classmethod
    def of(cls, fitted: ValuePrediction, reader: Reader, scales: list[Scale], model_names: list[str]) -> Self:
        plain = fitted.unaided().fit
        assert plain is not None
        aided = fitted.fit.model if fitted.fit and fitted.aided else None
        smoothers = [rating.smoother for rating in fitted.evidence.ratings]
        return cls(reader, fitted.kind, plain.model, aided, scales, smoothers, model_names)

    def predict(
        self, transcripts: Sequence[Transcript], readings: Sequence[Floats] = (), models: Models = None
    ) -> tuple[Floats, Novelty]:
        """Return the probabilities, and which rows are unlike the project's. `readings` go with `scales`."""
        differences: dict[str, View] = {}
        if isinstance(self.kind, Pair):
            views, differences, novelty = self._read_pairs(Pairs.of_transcripts(transcripts, models))
        else:
            read = self.reader.read(transcripts)
            views, novelty = read.views, read.novelty
        shares = self.by_text.probabilities(outputs_of(views, differences, []))
        if self.aided:
            rows, used = len(transcripts), list((differences or views).values())
            given = ratings_of(self.kind, list(zip(self.scales, readings, strict=True)))
            ratings = [
                replace(rating, smoother=own, smoothed=own.scores(used)[:, 0] if own else np.zeros(rows))
                for rating, own in zip(given, self.smoothers, strict=True)
            ]
            aided = self.aided.probabilities(outputs_of(views, differences, ratings))
            shares = np.where(unrated(ratings), shares, aided)
        return shares, novelty

    def _read_pairs(self, pairs: Pairs) -> tuple[dict[str, View], dict[str, View], Novelty]:
        reader = self.reader
        sides = Sides.read(pairs, reader.vocabulary, reader.space, self.model_names)
        evidence = pair_evidence(sides, read_prompts(pairs.prompts, reader.prompt_vocabulary))
        behavior = evidence.behavior[:]
        apart = nearest_among(behavior, reader.landmarks, 1)[1][:, 0]
        _, is_far, is_crowded = reader.novelty(behavior, apart, np.zeros(len(behavior), dtype=bool))
        is_strange = is_far[evidence.point_of_row] | reader.has_strange_words(sides.table)[sides.texts].any(
            axis=0
        )
        if len(self.model_names) > 1:
            is_strange |= (sides.models == 0).any(axis=0)
        # Landmarks are whole pairs, so only the labeled replies can show that one side is not new.
        novelty = Novelty(np.ones_like(is_strange), is_strange, is_crowded[evidence.point_of_row])
        return {name: evidence.views[name] for name in reader.view_names}, evidence.differences, novelty
