"""What a run has labeled, in bounded memory."""

from collections import Counter
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import NamedTuple

from grayzone.display import View, displayed, table_of
from grayzone.stats.intervals import Estimate
from grayzone.store.kinds import NO_TAG, QuestionKind, Tags, split_tags
from grayzone.strings import counted

_MOST_NAMED = 10
_MOST_GROUPS_SAID = 8
# Up to this share is marked even in rows drawn like the project's own.
_USUALLY_UNFAMILIAR = 0.03


class Repeated(NamedTuple):
    """A common reply that the project has not labeled. `label` is empty if it is a new stock reply."""

    rows: int
    label: str
    text: str


@dataclass
class Counts:
    """How many rows got each label. Rows that are `empty` or have a new `stock` reply got none."""

    rows: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    empty: int = 0
    stock: int = 0
    unfamiliar: int = 0
    """The rows that are marked so, with a label or without."""
    unfamiliar_labels: Counter[str] = field(default_factory=Counter)
    """Those of `labels` that went to unfamiliar rows."""

    def count(self, label: str, is_unfamiliar: bool, is_stock: bool, rows: int, kind: QuestionKind) -> None:
        self.unfamiliar += rows * (is_unfamiliar or is_stock)
        if is_stock:
            self.stock += rows
        elif not label:
            self.empty += rows
        else:
            names = (split_tags(label)[0] or [NO_TAG]) if isinstance(kind, Tags) else [label]
            self.labels.update(dict.fromkeys(names, rows))
            self.unfamiliar_labels.update(dict.fromkeys(names if is_unfamiliar else (), rows))

    def to_json(self) -> dict[str, object]:
        return {each.name: getattr(self, each.name) for each in fields(Counts)}


@displayed
@dataclass
class Applied(Counts):
    """The counts of a whole run, with what is new in its input and how far the labels can be trusted."""

    groups: dict[str, Counts] = field(default_factory=dict)
    """The counts by file, period or value, if they were asked for."""
    repeated: list[Repeated] = field(default_factory=list)
    models: Counter[str] = field(default_factory=Counter)
    """The rows of each LLM that the input names."""
    new_models: dict[str, int] = field(default_factory=dict)
    sample: Path | None = None
    accuracy: Estimate | None = None
    accuracy_basis: str = ""
    remarks: list[str] = field(default_factory=list)
    aided: Counter[str] = field(default_factory=Counter)
    """For each grader's column and the reference, the rows that had something in it."""
    off_scale: Counter[str] = field(default_factory=Counter)
    """Likewise, the rows with a verdict that the project never had, or a number beyond its range."""
    partly_read: int = 0
    """The rows that need passages, where the model reads none."""

    def add(self, other: "Applied") -> None:
        """Add what a worker found. Labels are counted later, once the stock replies are known."""
        self.rows += other.rows
        self.partly_read += other.partly_read
        self.models.update(other.models)
        self.aided.update(other.aided)
        self.off_scale.update(other.off_scale)

    @property
    def accuracy_in_words(self) -> str:
        return accuracy_in_words(self.accuracy, self.accuracy_basis)

    @property
    def news(self) -> list[str]:
        """Lines on what the input has that the project has not, and on the sample."""
        said = []
        if self.new_models:
            named = [f"“{name}” ({counted(rows, 'row')})" for name, rows in self.new_models.items()]
            more = ", …" * (len(named) > _MOST_NAMED)
            said.append(
                f"New values of model: {', '.join(named[:_MOST_NAMED])}{more}. The project has few or none "
                "of their rows, so no stated accuracy covers them."
            )
        if self.stock:
            said.append(f"Gave no label to {counted(self.stock, 'row')} with a new stock reply.")
            if text := next((" ".join(x.text.split()) for x in self.repeated if not x.label), ""):
                said[-1] += f" One is “{text[:80]}{'…' * (len(text) > 80)}”"
        others = self.unfamiliar - self.stock
        rows = counted(others, "other row" if self.stock else "row")
        said.append(
            f"Marked gz_unfamiliar, as unlike anything in the project: {rows} ({others / self.rows:.1%})."
        )
        if others > _USUALLY_UNFAMILIAR * self.rows:
            said[-1] += " Their labels are guesses, and no stated accuracy covers them."
        elif others:
            said[-1] += " A few are usual; read them before you rely on their labels."
        if self.stock or others > _USUALLY_UNFAMILIAR * self.rows:
            said.append("Add these rows to the project, label what its queue serves, and apply it again.")
        if self.sample:
            said.append(
                f"Kept a random sample in {self.sample}. For the whole log's rates with intervals, add it to "
                "the project and audit its rows."
            )
        return said

    def to_json(self) -> dict[str, object]:
        return super().to_json() | {
            "groups": [{"group": name, **counts.to_json()} for name, counts in self.groups.items()],
            "repeated": [each._asdict() for each in self.repeated],
            "new_models": self.new_models,
            "sample": self.sample and str(self.sample),
            "accuracy": self.accuracy and asdict(self.accuracy),
        }

    def __str__(self) -> str:
        labeled = f"Labeled {counted(self.rows - self.stock - self.empty, 'row')}: {_by_label(self)}."
        groups = [f"{name or '(empty)'}: {_by_label(own)}." for name, own in self.groups.items()]
        if len(groups) > _MOST_GROUPS_SAID:
            groups = [
                f"The last {_MOST_GROUPS_SAID} of {len(groups):,} groups:",
                *groups[-_MOST_GROUPS_SAID:],
            ]
        return "\n".join([labeled, *groups, self.accuracy_in_words, *self.news, *self.remarks])

    def _view(self) -> View:
        groups = {"all": self} if not self.groups else self.groups
        lines = [
            (name, x.rows, *(x.labels.get(label, 0) for label in self.labels)) for name, x in groups.items()
        ]
        return View([table_of(["group", "rows", *self.labels], lines)])


def _by_label(counts: Counts) -> str:
    return ", ".join(f"{rows:,} “{name}”" for name, rows in counts.labels.items()) or "no labels"


def accuracy_in_words(accuracy: Estimate | None, basis: str) -> str:
    return f"This predictor's accuracy is {accuracy:.1%}. {basis}" if accuracy else basis
