"""Labels worth another look: those that the model doubts, and those that a colleague gave otherwise."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from grayzone.analysis.outcome import Outcome
from grayzone.errors import GrayzoneError
from grayzone.sources.colleague import read_colleague_export
from grayzone.sources.table import counted
from grayzone.stats.agreement import cohens_kappa, confusion_counts
from grayzone.stats.intervals import Estimate
from grayzone.store.answers import Review, Source
from grayzone.store.question import Question
from grayzone.store.responses import Responses

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Agreement:
    """Our labels against a colleague's, on the rows that both read, as they were before any settling.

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
        return (
            f"You and {self.colleague} agree on {agreed:.1%} of {counted(self.rows, 'row')}. "
            f"Cohen's kappa is {kappa}."
        )


@dataclass(frozen=True)
class ColleagueImport:
    """What an import brought. `adopted` labels were on rows that nobody here had read."""

    colleagues: list[str]
    labels: int
    adopted: int
    unmatched: int

    def __str__(self) -> str:
        summary = f"Read {counted(self.labels, 'label')} by {', '.join(self.colleagues)}."
        if self.adopted:
            summary += f" Took over {self.adopted:,} on rows that you had not labeled."
        if self.unmatched:
            summary += f" Left out {self.unmatched:,} on responses that this project lacks."
        return summary


def doubted_rows(question: Question, outcome: Outcome) -> list[int]:
    """Labels given to single rows and not reviewed since, the most doubted first."""
    from grayzone.labeling.queue import doubted

    assert outcome.prediction is not None
    reviewed = {row for row, label in question.history.labels().items() if label.review}
    judged = outcome.answers.judged
    ranked = doubted(outcome.prediction, outcome.answers.labels)
    return [int(row) for row in ranked if judged[row] and row not in reviewed]


def import_colleague(
    question: Question, responses: Responses, path: Path, name: str | None, own_name: str
) -> ColleagueImport:
    export = read_colleague_export(path, responses)
    # Beside other names, ours marks our own labels come back. Alone, it is a shared login name.
    labels = [label for label in export.labels if label.labeler != own_name]
    if name or not labels:
        labels = [replace(label, labeler=name or path.stem) for label in labels or export.labels]
    adopted = question.put_colleague_labels(labels, export.notes, f"Import labels from {path.name}")
    return ColleagueImport(sorted({x.labeler for x in labels}), len(labels), adopted, export.unmatched)


def colleagues(question: Question) -> list[str]:
    """The latest first."""
    return list(dict.fromkeys(label.labeler for label in reversed(question.history.colleague_labels())))


def agreement(question: Question, colleague: str | None) -> Agreement:
    import pandas as pd

    known = colleagues(question)
    colleague = colleague or next(iter(known), "")
    if colleague not in known:
        others = (
            f"There are labels by: {', '.join(known)}." if known else "Import a colleague's export first."
        )
        raise GrayzoneError(f"There are no labels by {colleague or 'a colleague'} to compare. {others}")
    history, names = question.history, question.history.answers().names
    index, entries = history.class_indexes(), history.entries()
    theirs = {x.row: x.class_id for x in history.colleague_labels() if x.labeler == colleague}
    # A label that was settled with theirs in sight, or taken over from them, is no second opinion.
    ours = {
        x.row: x.class_id if x.source != Source.BULK else None
        for x in entries
        if x.review != Review.SETTLED and x.labeler != colleague
    }
    both = sorted(row for row in theirs if theirs[row] in index and ours.get(row) in index)
    mine, other = (np.array([index[side[row]] for row in both], dtype=int) for side in (ours, theirs))
    counts = confusion_counts(mine, other, max(len(names), 1))[: len(names), : len(names)]
    reviews = {label.row: label.review for label in entries}
    differing = [row for row, a, b in zip(both, mine, other, strict=True) if a != b]
    confusion = pd.DataFrame(counts, pd.Index(names, name="you"), pd.Index(names, name=colleague))
    unsettled = [row for row in differing if reviews[row] != Review.SETTLED]
    return Agreement(colleague, len(both), cohens_kappa(counts), confusion, unsettled)
