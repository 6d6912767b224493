"""From labels to a prediction for every row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from scipy.special import softmax

from grayzone.arrays import Bools, Floats, Ints
from grayzone.labeling.bare_prediction import BarePrediction
from grayzone.labeling.model.aided import Aided, by_verdicts, widen
from grayzone.labeling.model.blend import as_shares
from grayzone.labeling.model.ensemble import Ensemble, ensembles_of
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.examples import TrainingSet
from grayzone.labeling.model.highlights import highlights, says_something
from grayzone.labeling.model.threads import one_thread
from grayzone.maps.phrases import join_tokens

MEMBERS = ("Propagation", "Naive Bayes", "Linear model")
# A fourth, where some row is more than a short single exchange.
PASSAGES = "Passages"
# By how much a passage must multiply the odds of a class to have decided for it.
_DECIDING_ODDS = 10


@dataclass(frozen=True, eq=False)
class Prediction(BarePrediction):
    """The model's opinion of every row, labeled ones included."""

    by_text: Floats
    """The probabilities without graders and reference."""
    evidence: Evidence
    examples: TrainingSet
    ensemble: Ensemble | None = None
    """None until two classes have labels."""
    aided: Aided | None = None
    """None until then too, and without graders and reference."""

    @property
    def class_ids(self) -> Ints:
        """Return the classes that a fitted model can predict."""
        return (self.aided or self.examples).class_ids

    def unaided(self) -> "Prediction":
        """Return the prediction as it would be without graders and reference."""
        return Prediction(
            self.by_text, self.by_text, self.evidence.with_signals([]), self.examples, self.ensemble
        )

    def for_queue(self, rows: Ints | slice) -> Floats:
        """Return the (n, n_classes) probabilities by which the queue judges these rows."""
        share = self.aided.share_in_queue if self.aided else 1
        if share in (0, 1):
            return (self.probabilities if share else self.by_text)[rows]
        return share * self.probabilities[rows] + (1 - share) * self.by_text[rows]

    def opinions_of(self, row: int) -> dict[str, Floats]:
        """Return what stands behind a row's probabilities, by name."""
        members = {name: own for name, (own,) in self.opinions(slice(row, row + 1)).items() if own.any()}
        return {"Text alone": self.by_text[row], **members} if self.aided else members

    def opinions(self, rows: slice = slice(None)) -> dict[str, Floats]:
        """Return each member's own (n, n_classes) probabilities, which go by the text alone."""
        if self.ensemble is None:
            return dict.fromkeys(MEMBERS, self.by_text[rows])
        scores = self.ensemble.scores.take(rows)
        members = [
            as_shares(scores.arrived),
            softmax(scores.bayes, axis=1),
            self.ensemble.blend.linear_alone(scores),
        ]
        if scores.telling is not None:
            members.append(softmax(scores.telling + np.log(scores.class_masses + 1), axis=1))
        widened = (widen(shares, self.examples.class_ids, self._class_count) for shares in members)
        return dict(zip((*MEMBERS, PASSAGES), widened, strict=False))

    @cached_property
    def held_out(self) -> Floats:
        """Return the (n_rows, n_classes) probabilities had each row's own label not been known."""
        if self.ensemble is None:
            return self.probabilities
        shares = self.ensemble.held_out()
        probabilities = self.by_text.copy()
        probabilities[self.examples.rows] = widen(shares, self.examples.class_ids, self._class_count)
        return self.aided.held_out(probabilities) if self.aided else probabilities

    @property
    def view_weights(self) -> dict[str, float]:
        """Return how much each view of the evidence counts in the linear model."""
        views = self.evidence.views
        if self.ensemble is None:
            return {name: view.prior_weight for name, view in views.items()}
        return dict(zip(views, self.ensemble.weighting.views.tolist(), strict=True))

    def weighed_phrases(self, row: int, count: int = 6) -> list[tuple[str, int, float]]:
        """Return a row's telling phrases, surest first, each with its class and Naive Bayes's weight."""
        if self.ensemble is None:
            return []
        text = self.evidence.phrases.take(self.evidence.point_of_row[[row]])
        bayes, class_ids = self.ensemble.bayes, self.examples.class_ids
        return [
            (join_tokens(phrase), int(class_ids[index]), float(bayes.phrase_weights[index, column]))
            for phrase, column, index in islice(highlights(text, bayes), count)
        ]

    def deciding_phrases(self, row: int) -> list[tuple[str, int]]:
        """Return the phrases of the one passage that decided a row, with their classes, strongest first.

        Empty unless that passage alone makes its member choose the predicted class, and the blend heeds it.
        """
        ensemble, passages = self.ensemble, self.evidence.passages
        if ensemble is None or passages is None or (telling := ensemble.members.telling) is None:
            return []
        scores = ensemble.scores.take(np.array([row]))
        assert scores.telling is not None
        logits = scores.telling[0] + np.log(scores.class_masses[0] + 1)
        index = int(logits.argmax())
        if self.examples.class_ids[index] != self.best[row] or telling.slopes[index] <= 0:
            return []
        # What it adds beyond the best passages of the other classes' rows.
        added = scores.telling[0, index] - telling.biases[index]
        logits[index] -= added
        if logits.argmax() == index or ensemble.blend.strengths[-1] * added < np.log(_DECIDING_ODDS):
            return []
        columns = telling.best_passage(passages, row, index)
        phrases = (passages.phrases.texts[at].split() for at in columns)
        return [(join_tokens(each), int(self.best[row])) for each in phrases if says_something(each)]

    @property
    def _class_count(self) -> int:
        return int(self.probabilities.shape[1])


def fit(
    evidence: Evidence, labels: Ints, classes: int | Sequence[str], bulk: Bools | None = None
) -> Prediction:
    """Predict every row.

    `labels` is (n_rows,), -1 where there is none. `bulk` marks those given to many rows at once. `classes` is
    their names, by which verdicts are matched to them, or just their number.
    """
    names = [""] * classes if isinstance(classes, int) else classes
    return fit_each([evidence], [TrainingSet.from_labels(labels, evidence.point_of_row, bulk)], names)[0]


@one_thread()
def fit_each(each: Sequence[Evidence], sets: Sequence[TrainingSet], names: Sequence[str]) -> list[Prediction]:
    """Predict every row from each set of labels. Their evidence may differ only in its signals."""
    ensembles = iter(ensembles_of(each[0], [x for x in sets if len(x.class_ids) > 1]) if each else [])
    return [
        _prediction(evidence, examples, names, next(ensembles) if len(examples.class_ids) > 1 else None)
        for evidence, examples in zip(each, sets, strict=True)
    ]


def _prediction(
    evidence: Evidence, examples: TrainingSet, names: Sequence[str], ensemble: Ensemble | None
) -> Prediction:
    signals = evidence.signals
    if ensemble is None:
        # With nothing to tell it from, a lone class would spread everywhere, and look certain.
        nothing = np.zeros((len(evidence.point_of_row), len(names)))
        return Prediction(by_verdicts(signals, names) if signals else nothing, nothing, evidence, examples)
    by_text = widen(ensemble.probabilities, examples.class_ids, len(names))
    if signals is None:
        return Prediction(by_text, by_text, evidence, examples, ensemble)
    aided = Aided(signals, names, ensemble)
    return Prediction(aided.probabilities(by_text), by_text, evidence, examples, ensemble, aided)
