"""The figures by which a grader is measured under each kind of question, and how they are shown."""

from typing import NamedTuple

from grayzone.stats.intervals import Estimate
from grayzone.store.kinds import Pair, QuestionKind, Scale


class Figure(NamedTuple):
    """A column of the graders' table. `attribute` holds it in a comparison, and `spec` formats it."""

    column: str
    attribute: str
    title: str
    spec: str
    meaning: str

    def of(self, measured: object) -> Estimate | None:
        """Return this figure of a comparison, or None if that has none."""
        return getattr(measured, self.attribute, None)


_OF_CLASSES = (
    Figure("agreement", "share", "agreement", ".1%", "The share of rows with the same class"),
    Figure("kappa", "kappa", "kappa", ".2f", "Cohen's kappa, the agreement beyond chance"),
)
_OF_RATINGS = (
    Figure(
        "rank_correlation",
        "rank_correlation",
        "rank correlation",
        "z.2f",
        "Spearman's correlation of the ranks",
    ),
    Figure(
        "bias",
        "bias",
        "bias",
        "+z.2f",
        "The mean of its rating minus people's or the other grader's, in steps",
    ),
)
_BEYOND_PEOPLE = "The share of its verdicts for {} minus people's share, on the labeled rows"
_OF_PAIRS = (
    Figure("consistency", "consistency", "keeps verdict", ".1%", "How often it says the same in both orders"),
    Figure(
        "first_side_bias",
        "first_side_bias",
        "first side",
        "+z.1%",
        _BEYOND_PEOPLE.format("the side shown first"),
    ),
    Figure("length_bias", "length_bias", "longer reply", "+z.1%", _BEYOND_PEOPLE.format("the longer reply")),
)


def agreement_figures(kind: QuestionKind) -> tuple[Figure, ...]:
    """Return the figures of a comparison, the main one first. Kappa would take 4 to be as far from 5 as 1."""
    return _OF_RATINGS if isinstance(kind, Scale) else _OF_CLASSES


def bias_figures(kind: QuestionKind) -> tuple[Figure, ...]:
    return _OF_PAIRS if isinstance(kind, Pair) else ()
