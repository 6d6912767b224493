"""A fitted model that needs no project: it reads new texts with the project's vocabulary and directions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from grayzone.arrays import Bools, Floats, fixed_sample
from grayzone.labeling.model.blend import Blend, as_shares
from grayzone.labeling.model.ensemble import Members
from grayzone.labeling.model.prediction import Prediction
from grayzone.labeling.model.propagation import DAMPING, spread
from grayzone.labeling.model.views import prompt_views, response_views
from grayzone.maps.behavior import BehaviorSpace
from grayzone.maps.graph import NEIGHBORS, nearest_among
from grayzone.maps.phrase_table import PhraseTable
from grayzone.maps.vocabulary import Vocabulary

_MOST_LANDMARKS = 4000
# A response is unfamiliar where it is stranger than all but this share of the project's own.
_STRANGEST_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class PortableModel:
    """A new row has no place in the project's graph, so its labels arrive from the nearest landmarks."""

    vocabulary: Vocabulary
    prompt_vocabulary: Vocabulary
    space: BehaviorSpace
    view_names: list[str]
    members: Members
    blend: Blend
    landmarks: Floats
    """(n_landmarks, d): the behavior vectors of a sample of the project's texts."""
    arrived: Floats
    """(n_landmarks, n_classes): what propagation brought to each."""
    farthest: float
    """How far from every landmark a familiar response may be."""
    fewest_known: float
    """How small a share of a familiar response's words may be in the vocabulary."""

    @classmethod
    def of(cls, fitted: Prediction, space: BehaviorSpace) -> Self:
        """`fitted` comes from portable evidence, with labels in two or more classes."""
        evidence, ensemble = fitted.evidence, fitted.ensemble
        assert ensemble is not None
        kept = fixed_sample(len(evidence.behavior), _MOST_LANDMARKS)
        landmarks = evidence.behavior[kept]
        _, apart = nearest_among(landmarks, landmarks, 1, own_places=np.arange(len(kept)))
        return cls(
            Vocabulary(evidence.phrases.phrases),
            Vocabulary(evidence.prompt_phrases.phrases),
            space,
            list(evidence.views),
            ensemble.members,
            ensemble.blend,
            landmarks,
            spread(evidence.graph, fitted.examples)[kept],
            float(np.quantile(apart, 1 - _STRANGEST_SHARE)),
            float(np.quantile(_known_share(evidence.phrases), _STRANGEST_SHARE)),
        )

    def predict(self, texts: Sequence[str], prompts: Sequence[str]) -> tuple[Floats, Bools]:
        """The probabilities of the classes that had labels, and which rows are unlike the project's."""
        rows, table = np.arange(len(texts)), self.vocabulary.read(texts)
        behavior = self.space.place(table)
        views = response_views(table, rows, behavior)
        views |= prompt_views(self.prompt_vocabulary.read(prompts), rows)
        nearest, apart = nearest_among(behavior, self.landmarks, min(NEIGHBORS, len(self.landmarks)))
        closeness = as_shares((1 - apart).clip(0) ** 3)
        arrived = DAMPING * (closeness[:, :, None] * self.arrived[nearest]).sum(axis=1)
        scores = self.members.scores(arrived, table, rows, [views[name] for name in self.view_names])
        unfamiliar = (apart[:, 0] > self.farthest + 1e-4) | (_known_share(table) < 0.9 * self.fewest_known)
        return self.blend.probabilities(scores), unfamiliar


def _known_share(table: PhraseTable) -> Floats:
    return np.asarray((table.known_tokens + 1) / (table.lengths + 1))
