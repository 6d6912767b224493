"""Fitting the model that suits a question's kind."""

from collections.abc import Sequence

from grayzone.arrays import Ints
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.prediction import Prediction, fit
from grayzone.labeling.model.tag_prediction import TagPrediction
from grayzone.labeling.model.value_prediction import ValuePrediction
from grayzone.store.answers import Answers
from grayzone.store.tags import TagAnswers

Fitted = Prediction | ValuePrediction | TagPrediction


def fit_answers(
    evidence: Evidence, answers: Answers, by_tag: Sequence[Evidence] = (), rows: Ints | slice = slice(None)
) -> Fitted:
    """Fit to the answers of `rows`, which are those of the evidence. `by_tag` has each tag's signals."""
    if isinstance(answers, TagAnswers):
        aided = by_tag or [evidence] * len(answers.tags)
        return TagPrediction.of(
            evidence, aided, answers.marks[rows], answers.in_bulk[rows], answers.answered[rows]
        )
    if answers.kind.values is not None:
        return ValuePrediction.of(evidence, answers.kind, answers.shares[rows], answers.bulk[rows])
    return fit(evidence, answers.labels[rows], answers.names, answers.bulk[rows])
