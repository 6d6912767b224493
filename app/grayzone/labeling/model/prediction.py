"""From labels to a prediction for every row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from grayzone.arrays import Bools, Floats, Ints
from grayzone.labeling.model.blend import as_shares
from grayzone.labeling.model.ensemble import Ensemble
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.examples import Examples
from grayzone.maps.phrases import join_tokens

MEMBERS = ("Propagation", "Naive Bayes", "Linear model")


@dataclass(frozen=True, eq=False)
class Prediction:
    """The model's opinion of every row, labeled ones included."""

    probabilities: Floats
    """(n_rows, n_classes); all zero where nothing is known."""
    evidence: Evidence
    examples: Examples
    ensemble: Ensemble | None
    """None until two classes have labels."""

    @cached_property
    def best(self) -> Ints:
        """(n_rows,) the likeliest class; -1 where nothing is known."""
        return np.asarray(np.pad(self.probabilities, ((0, 0), (1, 0))).argmax(axis=1) - 1)

    @cached_property
    def uncertainty(self) -> Floats:
        """(n_rows,) one minus the lead of the likeliest class over the next."""
        ranked = np.sort(np.pad(self.probabilities, ((0, 0), (2, 0))), axis=1)
        return np.asarray(1 - ranked[:, -1] + ranked[:, -2])

    @cached_property
    def opinions(self) -> dict[str, Floats]:
        """Each member's own (n_rows, n_classes) probabilities."""
        if self.ensemble is None:
            return dict.fromkeys(MEMBERS, self.probabilities)
        scores = self.ensemble.scores
        members = (
            as_shares(scores.arrived),
            softmax(scores.bayes, axis=1),
            self.ensemble.blend.linear_alone(scores),
        )
        widened = (_widen(shares, self.examples, self._class_count) for shares in members)
        return dict(zip(MEMBERS, widened, strict=True))

    @cached_property
    def held_out(self) -> Floats:
        """(n_rows, n_classes): the probabilities had each row's own label, if any, not been known."""
        if self.ensemble is None:
            return self.probabilities
        shares = self.ensemble.held_out()
        probabilities = self.probabilities.copy()
        probabilities[self.examples.rows] = _widen(shares, self.examples, self._class_count)
        return probabilities

    @property
    def view_weights(self) -> dict[str, float]:
        """How much each view of the evidence counts in the linear model."""
        views = self.evidence.views
        if self.ensemble is None:
            return {name: view.prior_weight for name, view in views.items()}
        return dict(zip(views, self.ensemble.weighting.views.tolist(), strict=True))

    def weighed_phrases(self, row: int, count: int = 6) -> list[tuple[str, int, float]]:
        """What Naive Bayes weighed in a row: (phrase, class it speaks for, weight), heaviest first."""
        if self.ensemble is None:
            return []
        table = self.evidence.phrases
        held = table.take(self.evidence.point_of_row[[row]]).columns
        weights = self.ensemble.bayes.phrase_weights[:, held]
        strongest, classes = weights.max(axis=0), self.examples.class_ids[weights.argmax(axis=0)]
        return [
            (join_tokens(table.phrases.texts[held[i]].split()), int(classes[i]), float(strongest[i]))
            for i in np.argsort(-strongest, kind="stable")[:count]
            if strongest[i] > 0
        ]

    @property
    def _class_count(self) -> int:
        return int(self.probabilities.shape[1])


def fit(evidence: Evidence, labels: Ints, class_count: int, bulk: Bools | None = None) -> Prediction:
    """`labels` is (n_rows,), -1 where there is none. `bulk` marks those given to many rows at once."""
    examples = Examples.from_labels(labels, evidence.point_of_row, bulk)
    if len(examples.class_ids) < 2:
        # With nothing to tell it from, a lone class would spread everywhere, and look certain.
        return Prediction(np.zeros((len(labels), class_count)), evidence, examples, None)
    ensemble = Ensemble(evidence, examples)
    shares = ensemble.blend.probabilities(ensemble.scores)
    return Prediction(_widen(shares, examples, class_count), evidence, examples, ensemble)


def _widen(shares: Floats, examples: Examples, class_count: int) -> Floats:
    """Add a column of zeros for each class without labels."""
    widened = np.zeros((len(shares), class_count))
    widened[:, examples.class_ids] = shares
    return widened
