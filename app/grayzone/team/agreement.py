"""How far a colleague's labels agree with ours."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from grayzone.arrays import Ints
from grayzone.errors import GrayzoneError
from grayzone.stats.agreement import confusion_counts, weighted_agreement
from grayzone.stats.intervals import Estimate
from grayzone.store.answers import ColleagueLabel
from grayzone.store.question import Question
from grayzone.strings import counted

if TYPE_CHECKING:
    import pandas as pd

_FEWEST_ROWS = 30


@dataclass(frozen=True, eq=False)
class Agreement:
    """Our labels against a colleague's, on the rows that both read, as we gave them before the import.

    `confusion` has our class down the side. `kappa` is None where it is undefined. `disagreements`
    lists the rows that are not settled yet.
    """

    colleague: str
    rows: int
    kappa: Estimate | None
    confusion: "pd.DataFrame"
    disagreements: list[int]

    def to_json(self) -> dict[str, Any]:
        return {
            "colleague": self.colleague,
            "rows": self.rows,
            "kappa": self.kappa and asdict(self.kappa),
            "classes": list(self.confusion.index),
            "confusion": self.confusion.to_numpy().tolist(),
            "disagreements": self.disagreements,
        }

    def __str__(self) -> str:
        if not self.rows:
            return f"You and {self.colleague} have labeled no row in common."
        agreed = np.trace(self.confusion.to_numpy()) / self.rows
        kappa = f"{self.kappa:.2f}" if self.kappa else "undefined, as you both used one class only"
        caveat = " That is too few rows to rely on." if self.rows < _FEWEST_ROWS else ""
        return (
            f"You and {self.colleague} agree on {agreed:.1%} of {counted(self.rows, 'row')}. "
            f"Cohen's kappa is {kappa}.{caveat}"
        )


def colleagues(question: Question) -> list[str]:
    """The latest first."""
    return list(dict.fromkeys(label.labeler for label in reversed(question.history.colleague_labels())))


def agreement(question: Question, colleague: str | None, conversations: Ints | None) -> Agreement:
    """Rows with the same number in `conversations` are one draw in kappa's interval."""
    import pandas as pd

    known = colleagues(question)
    colleague = colleague or next(iter(known), "")
    if colleague not in known:
        others = (
            f"There are labels by: {', '.join(known)}." if known else "Import a colleague's export first."
        )
        raise GrayzoneError(f"There are no labels by {colleague or 'a colleague'} to compare. {others}")
    history, names = question.history, question.history.answers().names
    index = history.class_indexes()
    theirs: dict[int, ColleagueLabel] = {}
    for each in history.colleague_labels():
        # The same answer, imported again, must not reopen what was settled.
        is_news = each.row not in theirs or index.get(theirs[each.row].class_id) != index.get(each.class_id)
        if each.labeler == colleague and is_news:
            theirs[each.row] = each
    # A label given with theirs in sight, or taken over from a colleague, is no independent opinion.
    own = [x for x in history.labels_of_read_rows() if x.row in theirs and x.labeler not in known]
    ours = {x.row: x.class_id for x in own if x.step < theirs[x.row].step}
    settled = {x.row for x in own if x.step > theirs[x.row].step}
    both = sorted(row for row in ours if ours[row] in index and theirs[row].class_id in index)
    mine = np.array([index[ours[row]] for row in both], dtype=int)
    other = np.array([index[theirs[row].class_id] for row in both], dtype=int)
    counts = confusion_counts(mine, other, len(names))
    confusion = pd.DataFrame(counts, pd.Index(names, name="you"), pd.Index(names, name=colleague))
    unsettled = [row for row, a, b in zip(both, mine, other, strict=True) if a != b and row not in settled]
    draws = None if conversations is None else conversations[both]
    kappa = weighted_agreement(mine, other, np.ones(len(both)), len(names), draws)[1] if both else None
    return Agreement(colleague, len(both), kappa, confusion, unsettled)


def colleague_answers(question: Question, colleague: str) -> dict[int, tuple[str, str]]:
    """The class and the note that a colleague last gave each row."""
    names, index = question.history.answers().names, question.history.class_indexes()
    return {
        label.row: (names[index[label.class_id]], label.note)
        for label in question.history.colleague_labels()
        if label.labeler == colleague and label.class_id in index
    }
