"""How far all labelers agree, with one another and with the graders."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import combinations, product
from typing import TYPE_CHECKING, Any

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.stats.agreement import krippendorffs_alpha
from grayzone.stats.intervals import Estimate
from grayzone.store.answers import Answers
from grayzone.store.tally import AnswerKind
from grayzone.strings import counted
from grayzone.team.agreement import ALPHA, FEWEST_ROWS, KAPPA, ORDINAL_ALPHA, Agreement

if TYPE_CHECKING:
    import pandas as pd

# Past this many, as with a crowd, only those who labeled most are paired. Alpha counts everyone.
_MOST_PAIRED = 12


@dataclass(frozen=True)
class Overview:
    """A team's figures, by first answers. `shared` counts the rows with several, which `alpha` covers."""

    labelers: dict[str, int]
    """How many rows each one labeled."""
    shared: int
    alpha: Estimate | None
    pairs: list[Agreement]
    confused: list[tuple[str, str, int]]
    """Two classes, and on how many rows both were given. The commonest first."""
    disputes: int
    ties: int
    settled: int
    in_sight: int
    """Shared rows that two people labeled in this very file, where each could see the other's label."""
    is_ordinal: bool = False
    """Whether the answers are ratings on a scale."""
    tags: dict[str, "Overview"] = field(default_factory=dict)
    """Each tag's own figures. The whole then has no `alpha`, and has the `pairs` of all tags."""

    @property
    def alpha_name(self) -> str:
        return ORDINAL_ALPHA if self.is_ordinal else ALPHA

    @property
    def pairs_figure(self) -> str:
        """The name of each pair's `beyond_chance`."""
        return ORDINAL_ALPHA if self.is_ordinal else KAPPA

    def __str__(self) -> str:
        who = ", ".join(f"{name} {count:,}" for name, count in self.labelers.items())
        said = [f"Labels by {who}." if who else "There are no labels yet."]
        if not self.shared:
            said.append("No row has two labelers' answers, so their agreement is not measured.")
        elif self.tags:
            each = (f"{x} {own.alpha.estimate:.2f}" for x, own in self.tags.items() if own.alpha)
            rows, listed = counted(self.shared, "row"), ", ".join(each) or "undefined for every tag"
            said.append(f"By first answers on the {rows} with several, {self.alpha_name} is: {listed}.")
        else:
            alpha = f"{self.alpha:.2f}" if self.alpha else "undefined, as only one class was used"
            rows = counted(self.shared, "row")
            said.append(f"By first answers on the {rows} with several, {self.alpha_name} is {alpha}.")
        if 0 < self.shared < FEWEST_ROWS:
            said.append("That is too few rows to rely on.")
        if self.in_sight:
            said.append(f"On {self.in_sight:,} of them, a labeler could see another's label.")
        if self.shared and self.settled:
            said.append(f"Settled afterward: {counted(self.settled, 'row')}.")
        disputes = disputes_in_words(
            self.disputes, self.ties, averaged=self.is_ordinal, of_tags=bool(self.tags)
        )
        return " ".join([*said, disputes]).strip()

    def frame(self) -> "pd.DataFrame":
        """Return a line for each pair. The rates of each class take the first's answers as the truth."""
        import pandas as pd

        figure = "ordinal_alpha" if self.is_ordinal else "kappa"
        columns = ["first", "second", "is_grader", "n", "agreement", figure, "low", "high"]
        lines = [
            [
                x.first,
                x.second,
                x.is_grader,
                x.rows,
                x.share and x.share.estimate,
                *(asdict(x.beyond_chance).values() if x.beyond_chance else [np.nan] * 3),
            ]
            for x in self.pairs
        ]
        rates = [] if self.is_ordinal else [x.rate_columns() for x in self.pairs]
        frame = pd.DataFrame(lines, columns=columns).join(pd.DataFrame(rates))
        if self.tags:
            frame.insert(0, "tag", [x.tag for x in self.pairs])
        return frame

    def to_json(self) -> dict[str, Any]:
        return asdict(replace(self, pairs=[], tags={})) | {
            "tags": {tag: replace(own, pairs=[]).to_json() for tag, own in self.tags.items()},
            "pairs": [each.to_json() for each in self.pairs],
            "confused": [{"classes": [a, b], "rows": rows} for a, b, rows in self.confused],
        }


def disputes_in_words(disputes: int, ties: int, *, averaged: bool = False, of_tags: bool = False) -> str:
    if not disputes:
        return ""
    said = f"{counted(disputes, 'row')} {'is' if disputes == 1 else 'are'} still disputed"
    if averaged:
        return f"{said}, with ratings two or more steps apart. The raters' mean counts meanwhile."
    if not ties:
        return f"{said}, where a label by hand or the majority's stands."
    outcome = " on a tag, for which the row counts as unread" if of_tags else ", which counts as no label"
    return f"{said}. On {ties:,}, the labelers are tied{outcome}."


def reliability(answers: Answers, rows: Bools, conversations: Ints | None) -> tuple[Estimate | None, Ints]:
    """Return alpha, and the counts (n_shared_rows, n_classes) that it was taken from."""
    listed = np.array([row for row in sorted(answers.ledger.tallies) if rows[row]], dtype=int)
    counts = np.zeros((len(listed), len(answers.classes)), dtype=int)
    for own in answers.first_answers.values():
        answered = np.flatnonzero(own[listed] >= 0)
        counts[answered, own[listed[answered]]] += 1
    shared = counts.sum(axis=1) > 1
    draws = None if conversations is None else conversations[listed[shared]]
    return krippendorffs_alpha(counts[shared], draws, ordinal=answers.kind.averages_raters), counts[shared]


def overview_of_tags(answers: Answers, tags: dict[str, Overview], rows: Bools) -> Overview:
    """Return the figures of all tags, given each one's. A row counts once, whatever its number of tags."""
    given = {name: (own >= 0) & rows for name, own in answers.first_answers.items()}
    sizes = Counter({name: int(own.sum()) for name, own in given.items()})
    tied = np.logical_or.reduce([np.zeros_like(rows), *(each.tied for each in answers.parts.values())])
    disputes, settled, in_sight = _standing(answers, rows)
    return Overview(
        dict((+sizes).most_common()),
        int(np.count_nonzero(sum(given.values(), np.zeros(len(rows), dtype=int)) > 1)),
        None,
        [replace(pair, tag=tag) for tag, own in tags.items() for pair in own.pairs],
        [],
        disputes,
        int((tied & rows).sum()),
        settled,
        in_sight,
        tags=tags,
    )


def overview(
    answers: Answers, verdicts: Mapping[str, Ints], rows: Bools, conversations: Ints | None
) -> Overview:
    """Measure agreement on `rows`. `verdicts` has each grader's class for each row, or -1."""
    people = {name: np.where(rows, own, -1) for name, own in answers.first_answers.items()}
    sizes = Counter({name: int((own >= 0).sum()) for name, own in people.items()})
    labelers = {name: size for name, size in sizes.most_common() if size}
    paired = [(name, people[name]) for name in list(labelers)[:_MOST_PAIRED]]
    pairs = []
    for is_grader, twos in ((False, combinations(paired, 2)), (True, product(paired, verdicts.items()))):
        for first, second in twos:
            pair = Agreement.between(
                first, second, answers.names, conversations, is_grader=is_grader, kind=answers.kind
            )
            # A column cannot be held against itself.
            if pair.rows and pair.first != pair.second:
                pairs.append(pair)
    alpha, counts = reliability(answers, rows, conversations)
    together, names = (counts > 0).T.astype(int) @ (counts > 0), answers.names
    is_ordinal = answers.kind.averages_raters
    apart = np.argwhere(np.triu(together, 2 if is_ordinal else 1))
    confused = [(names[a], names[b], int(together[a, b])) for a, b in apart]
    disputes, settled, in_sight = _standing(answers, rows)
    return Overview(
        labelers,
        len(counts),
        alpha,
        pairs,
        sorted(confused, key=lambda each: -each[2]),
        disputes,
        int((answers.tied & rows).sum()),
        settled,
        in_sight,
        is_ordinal,
    )


def _standing(answers: Answers, rows: Bools) -> tuple[int, int, int]:
    """Return how many rows are disputed, are settled, and were labeled with another's label in sight."""
    disputed = answers.ledger.disputed & rows
    tallies = {row: each for row, each in answers.ledger.tallies.items() if rows[row]}
    return (
        int(disputed.sum()),
        sum(
            bool(each.settlement) and len(each.first) > 1 and not disputed[row]
            for row, each in tallies.items()
        ),
        sum(sum(x.kind == AnswerKind.GIVEN for x in each.first.values()) > 1 for each in tallies.values()),
    )
