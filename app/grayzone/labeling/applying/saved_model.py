"""The trained model, cut loose from its project so that it can label any responses."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grayzone.arrays import Bools, Floats, Ints, fixed_sample
from grayzone.labeling.model.blend import MemberScores, as_shares
from grayzone.labeling.model.centering import centered_scores
from grayzone.labeling.model.ensemble import Ensemble
from grayzone.labeling.model.evidence import build_evidence
from grayzone.labeling.model.examples import Examples
from grayzone.labeling.model.propagation import DAMPING, spread
from grayzone.labeling.model.views import View, prompt_views, response_views
from grayzone.maps.behavior import BehaviorSpace
from grayzone.maps.graph import NEIGHBORS, nearest_among
from grayzone.maps.phrase_table import PhraseTable
from grayzone.maps.vocabulary import Vocabulary, phrase_table

_MOST_REFERENCES = 4000
# A response is unfamiliar where it is stranger than all but this share of the project's own.
_STRANGEST_SHARE = 0.01


class Labeler:
    """It leaves out the views that need a prompt's other responses or sentence embeddings.

    `texts` has an entry for each point, and `prompts` and `labels` one for each row. At least two
    classes have labels.
    """

    def __init__(
        self, texts: Sequence[str], point_of_row: Ints, prompts: Sequence[str], labels: Ints, bulk: Bools
    ) -> None:
        table = phrase_table(texts)
        self._space = BehaviorSpace(table)
        behavior = self._space.place(table)
        evidence = build_evidence(table, point_of_row, prompts, behavior)
        self._vocabulary = Vocabulary(table.phrases)
        self._prompt_vocabulary = Vocabulary(evidence.prompt_phrases.phrases)
        portable = self._views(table, behavior, [""])
        self._view_names = [name for name in evidence.views if name in portable]
        examples = Examples.from_labels(labels, point_of_row, bulk)
        ensemble = Ensemble(
            replace(evidence, views={n: evidence.views[n] for n in self._view_names}), examples
        )
        self.class_ids = examples.class_ids
        self._linear, self._bayes, self._blend = ensemble.linear, ensemble.bayes.coefficients, ensemble.blend
        self._class_masses = examples.masses.sum(axis=0)

        kept = fixed_sample(len(texts), _MOST_REFERENCES)
        self._references, self._arrived = behavior[kept], spread(evidence.graph, examples)[kept]
        apart = nearest_among(self._references, self._references, 1, own_places=np.arange(len(kept)))[1]
        self._farthest = float(np.quantile(apart, 1 - _STRANGEST_SHARE))
        self._fewest_known = float(np.quantile(_known_share(table), _STRANGEST_SHARE))

    def predict(self, texts: Sequence[str], prompts: Sequence[str]) -> tuple[Floats, Bools]:
        """Probabilities for `class_ids`, and which rows are unlike anything in the project."""
        table = self._vocabulary.read(texts)
        behavior = self._space.place(table)
        views = self._views(table, behavior, prompts)
        nearest, apart = nearest_among(behavior, self._references, min(NEIGHBORS, len(self._references)))
        closeness = as_shares((1 - apart).clip(0) ** 3)
        scores = MemberScores(
            DAMPING * (closeness[:, :, None] * self._arrived[nearest]).sum(axis=1),
            centered_scores(table.evenly_weighted, self._bayes),
            self._linear.scores([views[name] for name in self._view_names]),
            np.broadcast_to(self._class_masses, (len(texts), len(self.class_ids))),
        )
        unfamiliar = (apart[:, 0] > self._farthest + 1e-4) | (_known_share(table) < 0.9 * self._fewest_known)
        return self._blend.probabilities(scores), unfamiliar

    def _views(self, table: PhraseTable, behavior: Floats, prompts: Sequence[str]) -> dict[str, View]:
        of_prompts = prompt_views(self._prompt_vocabulary.read(prompts), np.arange(len(prompts)))
        return response_views(table, np.arange(len(behavior)), behavior) | of_prompts


def _known_share(table: PhraseTable) -> Floats:
    return np.asarray((table.known_tokens + 1) / (table.lengths + 1))
