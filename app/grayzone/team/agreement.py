"""How far two labelers, or a labeler and a grader, agree."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.display import View, displayed, table_of
from grayzone.errors import GrayzoneError
from grayzone.stats.agreement import confusion_counts, krippendorffs_alpha, weighted_agreement
from grayzone.stats.intervals import Estimate
from grayzone.store.kinds import CLASSES, QuestionKind
from grayzone.store.question import Question
from grayzone.strings import counted

if TYPE_CHECKING:
    import pandas as pd

FEWEST_ROWS = 30
KAPPA, ALPHA, ORDINAL_ALPHA = "Cohen's kappa", "Krippendorff's alpha", "Krippendorff's ordinal alpha"
YOU = "you"


class ClassRates(NamedTuple):
    """A class's true positive and true negative rate. Each is None where no row could show it."""

    tpr: Estimate | None
    tnr: Estimate | None


class _Sample(NamedTuple):
    """The compared rows' two answers, weights and conversations."""

    first: Ints
    second: Ints
    weights: Floats
    draws: Ints | None

    def rate(self, class_index: int, is_positive: bool) -> Estimate | None:
        if not (own := (self.first == class_index) == is_positive).any():
            return None
        first, second = ((each[own] == class_index).astype(int) for each in (self.first, self.second))
        draws = None if self.draws is None else self.draws[own]
        return weighted_agreement(first, second, self.weights[own], 2, draws)[0]


@displayed
@dataclass(frozen=True, eq=False)
class Agreement:
    """The answers of `first` against those of `second`, on the `compared` rows that both answered.

    `counts` has the first's class down the side. `share` and `kappa` are None where they are undefined.
    Ratings on a scale have ordinal `alpha` in place of kappa, to which 4 is as far from 5 as 1 is.
    `disagreements` lists the rows that are still to be looked at.
    """

    first: str
    second: str
    is_grader: bool
    classes: Sequence[str]
    compared: Ints
    counts: Ints
    share: Estimate | None
    kappa: Estimate | None
    _sample: _Sample = field(repr=False)
    disagreements: list[int] = field(default_factory=list)
    is_ordinal: bool = False
    alpha: Estimate | None = None
    tag: str = ""
    """The tag whose yes and no these are, under a question of tags."""

    @classmethod
    def between(
        cls,
        first: tuple[str, Ints],
        second: tuple[str, Ints],
        classes: Sequence[str],
        conversations: Ints | None,
        weights: Floats | Bools | None = None,
        *,
        is_grader: bool = False,
        kind: QuestionKind = CLASSES,
    ) -> Self:
        """Compare two names' classes for each row, which are -1 for none. A conversation is one draw.

        A row counts by its weight, and not at all where that is 0.
        """
        (first_name, ours), (second_name, theirs) = first, second
        weights = np.ones(len(ours)) if weights is None else weights
        rows = np.flatnonzero((weights > 0) & (ours >= 0) & (theirs >= 0))
        pair, share, kappa = (ours[rows], theirs[rows]), None, None
        draws = None if conversations is None else conversations[rows]
        sample = _Sample(*pair, weights[rows].astype(float), draws)
        is_ordinal, alpha = kind.averages_raters, None
        if len(rows) and is_ordinal:
            share = weighted_agreement(
                np.ones_like(rows), 1 * (pair[0] == pair[1]), sample.weights, 2, draws
            )[0]
            one = np.eye(len(classes), dtype=int)
            alpha = krippendorffs_alpha(one[pair[0]] + one[pair[1]], draws, ordinal=True)
        elif len(rows):
            share, kappa = weighted_agreement(*pair, sample.weights, len(classes), draws)
        counts = confusion_counts(*pair, len(classes))
        found = cls(first_name, second_name, is_grader, classes, rows, counts, share, kappa, sample)
        return replace(found, is_ordinal=is_ordinal, alpha=alpha)

    @property
    def beyond_chance(self) -> Estimate | None:
        """Kappa, or on a scale ordinal alpha."""
        return self.alpha if self.is_ordinal else self.kappa

    @property
    def rows(self) -> int:
        return len(self.compared)

    @cached_property
    def rates(self) -> dict[str, ClassRates]:
        """Each class's rates, with the first's answers taken as the truth."""
        rate = self._sample.rate
        return {name: ClassRates(rate(at, True), rate(at, False)) for at, name in enumerate(self.classes)}

    def rate_columns(self, prefix: str = "") -> dict[str, float]:
        rates = {name: own._asdict() for name, own in self.rates.items()}
        return estimate_columns({f"{prefix}{x}_{name}": own[x] for name, own in rates.items() for x in own})

    @property
    def confusion(self) -> "pd.DataFrame":
        import pandas as pd

        down, across = (pd.Index(self.classes, name=name) for name in (self.first, self.second))
        return pd.DataFrame(self.counts, down, across)

    @property
    def figures(self) -> str:
        """The share and kappa in a few words, to follow a name."""
        if self.share is None:
            return "no row has both a label and a verdict"
        kappa = f", kappa {self.kappa:.2f}" if self.kappa else ""
        return f"agrees on {self.share:.0%} of {counted(self.rows, 'row')}{kappa}"

    def to_json(self) -> dict[str, Any]:
        return {
            **({"tag": self.tag} if self.tag else {}),
            "first": self.first,
            "second": self.second,
            "is_grader": self.is_grader,
            "colleague": self.second,
            "rows": self.rows,
            "agreement": self.share and self.share.estimate,
            "kappa": self.kappa and asdict(self.kappa),
            **({"ordinal_alpha": self.alpha and asdict(self.alpha)} if self.is_ordinal else {}),
            "tpr": {name: own.tpr and asdict(own.tpr) for name, own in self.rates.items()},
            "tnr": {name: own.tnr and asdict(own.tnr) for name, own in self.rates.items()},
            "classes": list(self.classes),
            "confusion": self.counts.tolist(),
            "disagreements": self.disagreements,
        }

    def __str__(self) -> str:
        both = f"{'You' if self.first == YOU else self.first} and {self.second}"
        both = f"{self.tag}: {both}" if self.tag else both
        if self.share is None:
            return f"{both} have labeled no row in common."
        figure = (
            f"{self.beyond_chance:.2f}" if self.beyond_chance else "undefined, as only one class was used"
        )
        caveat = " That is too few rows to rely on." if self.rows < FEWEST_ROWS else ""
        agreed = f"{self.share.estimate:.1%} of {counted(self.rows, 'row')}"
        return f"{both} agree on {agreed}. {ORDINAL_ALPHA if self.is_ordinal else KAPPA} is {figure}.{caveat}"

    def _view(self) -> View:
        lines = [(name, *counts) for name, counts in zip(self.classes, self.counts.tolist(), strict=True)]
        return View([table_of([f"{self.first} ↓ {self.second} →", *self.classes], lines)])


@displayed
class TagAgreements(dict[str, Agreement]):
    """Each tag's agreement, by its name."""

    @property
    def disagreements(self) -> list[int]:
        """The rows that are still to be looked at, for any tag."""
        return sorted({row for each in self.values() for row in each.disagreements})

    def to_json(self) -> dict[str, Any]:
        return {"tags": {x: each.to_json() for x, each in self.items()}, "disagreements": self.disagreements}

    def __str__(self) -> str:
        return "\n".join(map(str, self.values())) or "There are no tags to compare yet."

    def _view(self) -> View:
        return View([table_of(["tag", "agreement"], [(tag, own.figures) for tag, own in self.items()])])


def estimate_columns(estimates: Mapping[str, Estimate | None]) -> dict[str, float]:
    """Return a table's cells for some estimates, and for the ends of their intervals."""
    columns = {name: each.estimate if each else np.nan for name, each in estimates.items()}
    for end in ("low", "high"):
        for name, each in estimates.items():
            # Of two classes such as risk and risk_low, the second keeps its column.
            columns.setdefault(f"{name}_{end}", getattr(each, end, np.nan))
    return columns


def agreement_with(
    question: Question, colleague: str | None, labeler: str, conversations: Ints | None
) -> Agreement:
    """Compare our first answers with a colleague's, by default those of the latest to send any."""
    answers, senders = question.history.answers(), question.history.colleagues()
    everyone = question.whole.history.answers().first_answers
    known = [*senders, *(name for name in everyone if name not in (*senders, labeler))]
    colleague = colleague or next(iter(senders), "")
    if colleague not in known:
        others = f"There are labels by: {', '.join(known)}." if known else ""
        others = others if colleague and others else f"Import a colleague's labels first. {others}".strip()
        raise GrayzoneError(f"There are no labels by {colleague or 'a colleague'} to compare. {others}")
    names, places = answers.names, answers.ledger.places
    (ours, theirs), unsettled = np.full((2, len(answers.labels)), -1), []
    for row, tally in sorted(answers.ledger.tallies.items()):
        # Ours are all that were given here, since a project's user may have labeled under several names.
        here = [name for name in tally.first if name != colleague and name not in senders]
        own = labeler if labeler in here or not here else here[-1]
        # A settlement measures no agreement, but a later answer can still contradict it.
        standing = tally.settlement or tally.answers.get(own), tally.answers.get(colleague)
        given = [places[x.class_id] for x in standing if x and x.class_id in places]
        differ = len(given) > 1 and abs(given[0] - given[1]) > answers.kind.averages_raters
        if differ and answers.ledger.disputed[row]:
            unsettled.append(row)
        if colleague in tally.first and here:
            ours[row], theirs[row] = (places.get(tally.first[x].class_id, -1) for x in (own, colleague))
    found = Agreement.between((YOU, ours), (colleague, theirs), names, conversations, kind=answers.kind)
    return replace(found, disagreements=unsettled, tag=question.tag)
