"""All that the Rates tab and the report say about a question."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import pandas as pd

from grayzone.estimating.accuracy import Accuracy
from grayzone.estimating.basis import Basis
from grayzone.estimating.chart import TOGETHER_COLOR
from grayzone.estimating.comparing.comparison import Comparison
from grayzone.estimating.debated import Debated
from grayzone.estimating.estimates import Estimator
from grayzone.estimating.figures import MeanRatings, WinRates, figures_for
from grayzone.estimating.groups import SEPARATOR, By, columns_of
from grayzone.estimating.learning_curve import Stage, advice, learning_curve
from grayzone.estimating.tag_rates import TagRates
from grayzone.estimating.trend import Trend, trend_of
from grayzone.labeling.predictor import Predictor
from grayzone.stats.intervals import Estimate
from grayzone.store.answers import Source
from grayzone.store.opinions import Aids
from grayzone.store.question import Question
from grayzone.store.responses import FILE_COLUMN
from grayzone.store.rubrics import Rubric
from grayzone.store.scores import Grader
from grayzone.strings import NO_VALUE
from grayzone.team.agreement import Agreement
from grayzone.team.overview import Overview


class Rate(NamedTuple):
    label: str
    color: str
    figure: Estimate
    corrected: bool


@dataclass(frozen=True)
class GroupRates:
    """One group's figures, as they are shown."""

    name: str
    size: int
    rates: list[Rate]
    corrected: bool
    has_intervals: bool
    accuracy: Estimate | None

    def words(self, rate: Rate) -> str:
        return f"{rate.figure:.1%}" if self.has_intervals else f"{rate.figure.estimate:.1%}"


@dataclass(frozen=True, eq=False)
class Summary:
    """A question's figures on a subset. `rates` and `accuracies` are for the groups of `by`."""

    question: str
    by: By
    together: Sequence[str]
    estimator: Estimator
    caveat: str
    overall_rates: pd.DataFrame
    rates: pd.DataFrame
    accuracy: Estimate | None
    accuracies: dict[str, Estimate]
    curve: list[Stage]
    advice: str
    team: Overview
    agreements: list[Agreement]
    rubric: Rubric
    graders: dict[str, int]
    """The graders that inform the model, and on how many rows."""
    debated: Debated
    figures: MeanRatings | WinRates | None
    tags: TagRates | None
    trend: Trend | None
    comparison: Comparison | None = None

    @property
    def basis(self) -> Basis:
        return self.estimator.basis

    @property
    def counts_exact_ratings(self) -> bool:
        """Whether the accuracy is that of ratings, of which a near miss is as wrong as any."""
        return isinstance(self.figures, MeanRatings)

    @property
    def subset(self) -> str:
        """Which rows the figures cover, unless that is all."""
        return str(self.estimator.subset)

    @property
    def label_counts(self) -> dict[str, int]:
        sources = self.estimator.foremost.row_labels.answers.sources[self.estimator.subset.mask]
        return {source.word: int((sources == source).sum()) for source in Source if source}

    @property
    def accuracy_basis(self) -> str:
        """What the accuracy was measured on, or why it was not."""
        basis, accuracy = self.basis, self.accuracy
        if accuracy and basis.audited:
            whole = " A row is right only if all its tags are." * bool(self.tags)
            ends = f"{accuracy.low:.1%} to {accuracy.high:.1%}"
            scope = (
                f" It covers the {basis.rows - basis.imported:,} rows whose label was not imported."
                if basis.imported
                else ""
            )
            return f"95% interval: {ends}, from {basis.audited:,} audit labels.{scope}{whole}"
        if basis.has_lagging_tags:
            return "It needs every tag to be measured."
        if basis.is_mostly_imported or not basis.unread:
            return "All or nearly all rows have a given label, and nothing here can check those."
        if basis.audited:
            return "The audit does not hold for these rows and classes."
        return "You are served the hard cases, so only an audit of a random sample can measure it."

    @property
    def overall(self) -> GroupRates:
        return self._group("all", self.overall_rates, self.accuracy)

    @property
    def groups(self) -> list[GroupRates]:
        """Each group's figures. There are none without `by`."""
        step = len(self.overall_rates)
        parts = [self.rates[at : at + step] for at in range(0, len(self.rates) if self.by else 0, step)]
        named = ((own.group.iloc[0], own) for own in parts)
        return [self._group(name or NO_VALUE, own, self.accuracies.get(name)) for name, own in named]

    def trend_of_rates(self, together: Sequence[str]) -> Trend | None:
        """Return the trend of the classes' rates, even if `trend` follows a mean or a win rate."""
        return trend_of(self.estimator, self.by, together, of_rates=True) if self.figures else self.trend

    @property
    def grouping(self) -> str:
        """The columns that make the groups, in words."""
        return SEPARATOR.join("file" if each == FILE_COLUMN else each for each in columns_of(self.by))

    def rate_table(self) -> pd.DataFrame:
        """Return each class's rate in words, with a line for each group and a last one for all rows.

        Tags go down the side instead, since they are many, and the groups across, unless those are periods.
        """
        if (tags := self.tags) and not self.trend:
            groups = [self.overall, *self.groups]
            by_tag = [{x.label: tags.words(x.figure, x.corrected) for x in each.rates} for each in groups]
            return pd.DataFrame(
                [[tag.name, *(own[tag.name] for own in by_tag)] for tag in tags.all_lines],
                columns=["tag", *(f"{each.name} ({each.size:,})" for each in groups)],
            )
        table, lines = [], [*self.groups, self.overall]
        is_mixed = len({rate.corrected for line in lines for rate in line.rates}) > 1
        for line in lines:
            cells = [line.words(x) + " uncorrected" * (is_mixed and not x.corrected) for x in line.rates]
            if self.accuracy:
                cells.append(f"{line.accuracy:.1%}" if line.accuracy else "not measured")
            table.append([line.name, f"{line.size:,}", *cells])
        scope = " without imported rows" if self.basis.imported else ""
        accuracy = "exactly right" if self.counts_exact_ratings else "label accuracy"
        titles = [*self.overall_rates.label, *([accuracy + scope] if self.accuracy else [])]
        return pd.DataFrame(table, columns=[self.grouping, f"{self.basis.noun}s", *titles])

    def to_json(self, *, text: bool = True) -> dict[str, Any]:
        answers = self.estimator.row_labels.answers
        return {
            "question": self.question,
            "kind": str(answers.kind) or "classes",
            **(self.figures.to_json() if self.figures else {}),
            **({"tags": self.tags.to_json(with_text=text)} if self.tags else {}),
            "classes": {each.name: each.definition for each in answers.own_classes},
            "responses": self.basis.rows,
            "subset": self.subset,
            "over": self.estimator.over,
            "labels": self.label_counts,
            "audit_labels": self.basis.audited,
            "corrected": self.basis.corrected and bool(self.overall_rates.corrected.all() or not self.tags),
            "caveat": self.caveat,
            "graders": list(self.graders),
            "after_debate": asdict(self.debated),
            "reference": self.rubric.reference,
            "guidance": self.rubric.guidance,
            "by": self.by,
            "rates": self.rates.to_dict("records"),
            "overall_rates": self.overall_rates.to_dict("records"),
            "accuracy": self.accuracy and asdict(self.accuracy),
            "accuracies": [{"group": group, **asdict(each)} for group, each in self.accuracies.items()],
            "learning_curve": [asdict(stage) for stage in self.curve],
            "advice": self.advice,
            "team": self.team.to_json(),
            "agreements": [each.to_json() for each in self.agreements],
            **({"trend": self.trend.to_json()} if self.trend else {}),
            **({"differences": self.comparison.to_json()} if self.comparison else {}),
        }

    def _group(self, name: str, rates: pd.DataFrame, accuracy: Estimate | None) -> GroupRates:
        colors = {each.name: each.color for each in self.estimator.row_labels.answers.classes}
        figures = rates[["label", "rate", "low", "high", "corrected"]].to_numpy().tolist()
        shown = [
            Rate(label, colors.get(label, TOGETHER_COLOR), Estimate(*figure), corrected)
            for label, *figure, corrected in figures
        ]
        corrected = bool(rates.corrected.any())
        has_intervals = corrected and (
            self.basis.is_audited or self.basis.prompts is not None or bool(self.basis.sample)
        )
        return GroupRates(name, int(rates.n.iloc[0]), shown, corrected, has_intervals, accuracy)


def summarize(
    estimator: Estimator,
    question: Question,
    predictor: Predictor,
    aids: Aids,
    by: By,
    together: Sequence[str],
    team: Overview,
    agreements: list[Agreement],
    informing: Sequence[Grader],
) -> Summary:
    used = [each for each in informing if each.name in {opinion.name for opinion in aids.opinions}]
    groups, accuracy = estimator.groups(by), Accuracy(estimator, question)
    overall_rates, is_measured = estimator.rates(None, together), estimator.basis.measures_accuracy
    curve, overall = learning_curve(accuracy, predictor), accuracy.overall() if is_measured else None
    return Summary(
        question.title,
        by,
        together,
        estimator,
        estimator.caveat(groups),
        overall_rates,
        estimator.rates(by, together) if by else overall_rates,
        overall,
        accuracy.by_group(groups) if is_measured else {},
        curve,
        advice(curve, estimator, overall),
        team,
        agreements,
        question.rubric,
        {opinion.name: int(opinion.present[estimator.subset.mask].sum()) for opinion in aids.opinions},
        Debated.of(question, estimator.foremost.row_labels.answers, estimator.subset.mask, used),
        figures_for(estimator, by),
        TagRates.of(estimator, question, overall_rates, columns_of(together))
        if estimator.tag_estimator
        else None,
        trend_of(estimator, by, together),
    )
