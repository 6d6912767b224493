"""Labels worth another look: those that the model doubts, and those that a colleague gave otherwise."""

from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from grayzone.errors import GrayzoneError
from grayzone.labeling.row_labels import RowLabels
from grayzone.stats.agreement import cohens_kappa, confusion_counts
from grayzone.stats.intervals import Estimate
from grayzone.store.answers import ColleagueLabel
from grayzone.store.question import Question
from grayzone.store.responses import Responses
from grayzone.strings import counted
from grayzone.team.colleague_export import read_colleague_export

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
        return (
            f"You and {self.colleague} agree on {agreed:.1%} of {counted(self.rows, 'row')}. "
            f"Cohen's kappa is {kappa}.{' That is too few rows to rely on.' * (self.rows < _FEWEST_ROWS)}"
        )


@dataclass(frozen=True)
class ColleagueImport:
    """What an import brought. `adopted` labels were on rows that nobody here had read."""

    colleagues: list[str]
    labels: int
    adopted: int
    unmatched: int
    own: int
    new_classes: list[str]

    def __str__(self) -> str:
        summary = f"Read {counted(self.labels, 'label')} by {', '.join(self.colleagues)}."
        if self.adopted:
            summary += f" Took over {self.adopted:,} on rows that you had not labeled."
        if self.unmatched:
            summary += f" Left out {self.unmatched:,} on responses that this project lacks."
        if self.new_classes:
            summary += f" Added classes that you lacked: {', '.join(self.new_classes)}."
        if self.own:
            summary += f" Left out {self.own:,} that carry your own name."
        return summary


def relabeled_rows(question: Question) -> set[int]:
    return {
        row
        for row, times in Counter(x.row for x in question.history.labels_of_read_rows()).items()
        if times > 1
    }


def doubted_rows(question: Question, row_labels: RowLabels) -> list[int]:
    """Labels given once to a single row, the most doubted first.

    Audit rows are left out: revising just those that differ from the model would flatter it.
    """
    from grayzone.labeling.queue import doubted

    assert row_labels.prediction is not None
    closed = relabeled_rows(question).union(*(each.rows.tolist() for each in question.audits.samples()))
    read = row_labels.answers.read
    ranked = doubted(row_labels.prediction, row_labels.answers.labels)
    return [row for row in ranked if read[row] and row not in closed]


def import_colleague(
    question: Question, responses: Responses, path: Path, name: str | None, own_name: str
) -> ColleagueImport:
    export = read_colleague_export(path, responses)
    # Beside other names, ours marks our own labels come back. Alone, it is a shared login name.
    labels = [label for label in export.labels if label.labeler != own_name]
    if name or not labels:
        labels = [replace(label, labeler=name or path.stem) for label in export.labels]
    new_classes = sorted({label.name for label in labels} - {each.name for each in question.classes})
    adopted = question.put_colleague_labels(labels, export.notes, f"Import labels from {path.name}")
    names = sorted({label.labeler for label in labels})
    return ColleagueImport(
        names, len(labels), adopted, export.unmatched, len(export.labels) - len(labels), new_classes
    )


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
    return Agreement(colleague, len(both), cohens_kappa(counts), confusion, unsettled)
