"""How far one colleague's labels agree with ours, for `Project.agreement` and the JSON outputs.

The window and the report's page show the whole team, from `overview`.
"""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from grayzone.arrays import Ints
from grayzone.errors import GrayzoneError
from grayzone.stats.agreement import confusion_counts, weighted_agreement
from grayzone.stats.intervals import Estimate
from grayzone.store.question import Question
from grayzone.strings import counted

if TYPE_CHECKING:
    import pandas as pd

FEWEST_ROWS = 30


@dataclass(frozen=True, eq=False)
class Agreement:
    """Our labels against a colleague's, by first answers on the rows that both read.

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
        caveat = " That is too few rows to rely on." if self.rows < FEWEST_ROWS else ""
        return (
            f"You and {self.colleague} agree on {agreed:.1%} of {counted(self.rows, 'row')}. "
            f"Cohen's kappa is {kappa}.{caveat}"
        )


def agreement(
    question: Question, colleague: str | None, labeler: str, conversations: Ints | None
) -> Agreement:
    """Rows with the same number in `conversations` are one draw in kappa's interval."""
    import pandas as pd

    answers, senders = question.history.answers(), question.history.colleagues()
    known = [*senders, *(name for name in answers.first_answers if name not in (*senders, labeler))]
    colleague = colleague or next(iter(senders), "")
    if colleague not in known:
        others = f"There are labels by: {', '.join(known)}." if known else ""
        others = others if colleague and others else f"Import a colleague's labels first. {others}".strip()
        raise GrayzoneError(f"There are no labels by {colleague or 'a colleague'} to compare. {others}")
    names, places = answers.names, answers.ledger.places
    both, pairs, unsettled = [], [], []
    for row, tally in sorted(answers.ledger.tallies.items()):
        # Ours are all that were given here, since a project's user may have labeled under several names.
        here = [name for name in tally.first if name != colleague and name not in senders]
        own = labeler if labeler in here or not here else here[-1]
        # A settlement measures no agreement, but a later answer can still contradict it.
        standing = tally.settlement or tally.answers.get(own), tally.answers.get(colleague)
        differ = len({places[x.class_id] for x in standing if x and x.class_id in places}) > 1
        if differ and answers.ledger.disputed[row]:
            unsettled.append(row)
        if colleague in tally.first and here:
            pair = [places.get(tally.first[name].class_id, -1) for name in (own, colleague)]
            if -1 not in pair:
                both.append(row)
                pairs.append(pair)
    mine, other = np.array(pairs, dtype=int).reshape(-1, 2).T
    counts = confusion_counts(mine, other, len(names))
    confusion = pd.DataFrame(counts, pd.Index(names, name="you"), pd.Index(names, name=colleague))
    draws = None if conversations is None else conversations[both]
    kappa = weighted_agreement(mine, other, np.ones(len(both)), len(names), draws)[1] if both else None
    return Agreement(colleague, len(both), kappa, confusion, unsettled)
