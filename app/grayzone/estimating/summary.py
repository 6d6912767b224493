"""All that the progress view and the report say about a question."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from grayzone.estimating.estimates import Estimator
from grayzone.estimating.groups import Groups
from grayzone.estimating.learning_curve import Stage, advice, learning_curve
from grayzone.labeling.predictor import Predictor
from grayzone.stats.intervals import Estimate
from grayzone.store.answers import Source
from grayzone.store.opinions import Aids
from grayzone.store.question import Question
from grayzone.store.responses import FILE_COLUMN, Responses
from grayzone.store.rubrics import Rubric
from grayzone.team.agreement import Agreement, agreement, colleagues


@dataclass(frozen=True, eq=False)
class Summary:
    """A question's figures. `rates` and `accuracies` are by the column `by`, or overall if that is None."""

    question: str
    by: str | None
    estimator: Estimator
    overall_rates: pd.DataFrame
    rates: pd.DataFrame
    accuracy: Estimate | None
    accuracies: dict[str, Estimate]
    curve: list[Stage]
    advice: str
    agreements: list[Agreement]
    rubric: Rubric
    graders: dict[str, int]
    """Those that inform the model, and on how many rows."""

    @property
    def label_counts(self) -> dict[str, int]:
        sources = self.estimator.row_labels.answers.sources
        return {source.word: int((sources == source).sum()) for source in Source if source}

    @property
    def accuracy_basis(self) -> str:
        """What the accuracy was measured on, or why it was not."""
        estimator, accuracy = self.estimator, self.accuracy
        if accuracy and estimator.audited:
            ends = f"{accuracy.low:.1%} to {accuracy.high:.1%}"
            scope = (
                f" It leaves out the {estimator.imported:,} imported labels." if estimator.imported else ""
            )
            return f"95% interval: {ends}, from {estimator.audited:,} audit labels.{scope}"
        if estimator.is_mostly_imported or estimator.row_labels.answers.read.all():
            return "All or nearly all rows have a given label, and nothing here can check those."
        return "You are served the hard cases, so only an audit of a random sample can measure it."

    def rate_table(self) -> pd.DataFrame:
        """Figures in words: a line for each group and then for all rows, and a column for each class."""
        lines = [] if self.by is None else list(self.rates.groupby("group", sort=False))
        table = []
        for at, (group, rates) in enumerate([*lines, ("all", self.overall_rates)]):
            figures = (Estimate(*each) for each in rates[["rate", "low", "high"]].to_numpy())
            cells = [
                f"{each:.1%}" if self.estimator.has_intervals else f"{each.estimate:.1%}" for each in figures
            ]
            if self.accuracy:
                accuracy = self.accuracies.get(str(group)) if at < len(lines) else self.accuracy
                cells.append(f"{accuracy:.1%}" if accuracy else "not measured")
            table.append([group or "(empty)", f"{rates.n.iloc[0]:,}", *cells])
        scope = " without imported rows" if self.estimator.imported else ""
        titles = [*self.overall_rates.label, *([f"accuracy{scope}"] if self.accuracy else [])]
        return pd.DataFrame(
            table, columns=["file" if self.by == FILE_COLUMN else self.by or "", "responses", *titles]
        )

    def to_json(self) -> dict[str, Any]:
        answers = self.estimator.row_labels.answers
        return {
            "question": self.question,
            "classes": {each.name: each.definition for each in answers.classes},
            "responses": len(answers.labels),
            "labels": self.label_counts,
            "audit_labels": self.estimator.audited,
            "corrected": self.estimator.corrected,
            "caveat": self.estimator.caveat,
            "graders": list(self.graders),
            "reference": self.rubric.reference,
            "guidance": self.rubric.guidance,
            "by": self.by,
            "rates": self.rates.to_dict("records"),
            "overall_rates": self.overall_rates.to_dict("records"),
            "accuracy": self.accuracy and asdict(self.accuracy),
            "accuracies": [{"group": group, **asdict(each)} for group, each in self.accuracies.items()],
            "learning_curve": [asdict(stage) for stage in self.curve],
            "advice": self.advice,
            "agreements": [each.to_json() for each in self.agreements],
        }


def summarize(
    responses: Responses, question: Question, predictor: Predictor, aids: Aids, by: str | None
) -> Summary:
    groups = Groups.by(responses, by)
    estimator = Estimator.of(predictor.row_labels(question.history.answers(), aids), question, responses)
    curve = learning_curve(question, predictor, estimator)
    accuracies = estimator.accuracies(groups.codes) if estimator.measures_accuracy else []
    return Summary(
        question.title,
        by,
        estimator,
        estimator.rates(Groups.by(responses, None)),
        estimator.rates(groups),
        estimator.accuracy() if estimator.measures_accuracy else None,
        {group: each for group, each in zip(groups.names, accuracies, strict=False) if each},
        curve,
        advice(curve, estimator),
        [agreement(question, name, responses.conversations) for name in colleagues(question)],
        question.rubric,
        {opinion.name: int(opinion.present.sum()) for opinion in aids.opinions},
    )
