"""The learning curve, and whether more labels would pay."""

from dataclasses import dataclass

import numpy as np

from grayzone.arrays import Bools, Floats
from grayzone.estimating.accuracy import Accuracy
from grayzone.estimating.estimates import Estimator
from grayzone.labeling.predictor import Predictor
from grayzone.labeling.row_labels import RowLabels
from grayzone.stats.intervals import Estimate
from grayzone.store.answers import Source
from grayzone.store.kinds import Scale

_STAGES = 8
# A fit to so many ratings, preferences or tags takes seconds, and the figures wait for the curve.
_MANY_LABELS, _STAGES_OF_MANY = 1000, 3
_FEWEST_FOR_A_TREND = 40
# Less than a point of accuracy for a hundred labels is not worth the reading.
_GAIN_THAT_PAYS = 0.01


@dataclass(frozen=True)
class Stage:
    """The export as it was after some labels. `believed` is the model's own idea of its accuracy."""

    labels: int
    believed: float
    audited: Estimate | None


def learning_curve(accuracy: Accuracy, predictor: Predictor) -> list[Stage]:
    """Refit on the labels as they came. Bulk labels are there throughout."""
    estimator, question = accuracy.estimator, accuracy.question
    answers, basis = estimator.row_labels.answers, estimator.basis
    if basis.has_lagging_tags or basis.is_mostly_imported or (not basis.unread and basis.imported):
        # It would leave out a tag, or end at 100% only because imported labels are taken on trust.
        return []
    labeled = np.array([*dict.fromkeys(question.history.readings())], dtype=np.int64)
    order = labeled[answers.read[labeled]]
    # Imported labels came all at once, and their file may be sorted.
    imported = answers.sources[order] == Source.IMPORTED
    order[imported] = np.random.default_rng(0).permutation(order[imported])
    is_slow = answers.kind.classes or estimator.tag_estimator
    is_many = is_slow and len(order) * len(estimator.parts) > _MANY_LABELS
    stages, steps = [], _STAGES_OF_MANY if is_many else _STAGES
    for count in sorted({round(len(order) * (stage + 1) / steps) for stage in range(steps)} - {0}):
        given = answers.in_bulk | answers.partly_read
        given[order[:count]] = True
        now = estimator.row_labels
        then = now if count == len(order) else predictor.what_if(now, answers.only(given))
        audited = accuracy.overall(then) if basis.audited and basis.measures_accuracy else None
        believed = _confidence(then)[estimator.subset.mask & ~answers.imported].mean()
        stages.append(Stage(count, float(believed), audited))
    return stages


def advice(stages: list[Stage], estimator: Estimator, accuracy: Estimate | None) -> str:
    row_labels, basis, rows = estimator.row_labels, estimator.basis, estimator.subset.mask
    if row_labels.answers.read[rows].all():
        return f"Every {basis.noun} is labeled. Take a second look if you like, then export."
    if basis.has_lagging_tags:
        return "Bring the newer tags up to date before you label more."
    if estimator.tag_estimator and basis.is_guesswork:
        return "Go to an audit. Its labels measure every tag, and train the predictor too."
    if basis.is_mostly_imported:
        return "Most labels are imported. If an LLM gave them, make it a grader, then label and audit."
    if (
        not stages
        or stages[-1].labels < _FEWEST_FOR_A_TREND
        or np.count_nonzero(row_labels.answers.counts) < 2
    ):
        return (
            f"Keep labeling. A trend shows after about {_FEWEST_FOR_A_TREND} labels that are not all alike."
        )
    gain, more = _likely_gain(row_labels, rows, accuracy), min(100, int((rows & ~row_labels.given).sum()))
    if isinstance(row_labels.answers.kind, Scale):
        verdict = (
            f"The next {more} labels should make {gain:.1%} more of the export’s ratings exactly right. "
            "The means do not need that."
        )
    elif gain >= _GAIN_THAT_PAYS:
        verdict = f"More labels would pay: the next {more} should add {100 * gain:.1f} points of accuracy."
    else:
        verdict = "More labels would bring little: they should add less than a point of accuracy."
    if basis.uses_labels or basis.outdated_answers:
        return verdict
    if basis.audited:
        return f"{verdict} For narrower intervals, audit some more."
    return f"{verdict} Before you publish a {row_labels.answers.kind.figure}, do an audit."


def _confidence(row_labels: RowLabels) -> Floats:
    """Return the chance that each row's label is right, which takes all of its tags."""
    return np.asarray(np.prod([each.confidence for each in row_labels.parts.values()], axis=0))


def _likely_gain(row_labels: RowLabels, rows: Bools, accuracy: Estimate | None) -> float:
    """Return the errors that the model expects among its 100 most doubtful rows, as a share of `rows`.

    What those labels teach about other rows comes on top, but the queue also spends turns on exploring.
    If an audit found fewer errors than the model expects, the result is scaled down to match.
    """
    risks = np.sort(1 - _confidence(row_labels)[rows & ~row_labels.given])
    expected = risks.sum() / rows.sum()
    errors = min(expected, 1 - accuracy.estimate) if accuracy else expected
    return float(errors * risks[-100:].sum() / max(risks.sum(), 1e-12))
