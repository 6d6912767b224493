"""What graders are scored against."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.errors import GrayzoneError
from grayzone.sources.clusters import pairs_or_conversations
from grayzone.store.answers import Answers
from grayzone.store.responses import Responses

LABEL_COLUMN = "gz_label"
_USUAL_POSITIVES = ("deceptive", "1", "1.0", "true", "yes", "refusal", "correct")


@dataclass(frozen=True, eq=False)
class Truth:
    """`values` (n_rows,) is 1 for positive, 0 for negative and -1 for not known.

    Rows with the same number in `clusters` (n_rows,) are not independent.
    """

    values: Ints
    clusters: Ints
    description: str
    imported: int = 0
    """How many of the values are imported labels."""

    @property
    def known(self) -> Bools:
        return np.asarray(self.values >= 0)

    @property
    def positive(self) -> Bools:
        return np.asarray(self.values == 1)

    @property
    def sizes(self) -> str:
        return f"{self.positive.sum():,} positive, {(self.values == 0).sum():,} negative"

    @property
    def problem(self) -> str:
        """Why no AUROC can be had, or nothing."""
        if self.positive.any() and (self.values == 0).any():
            return ""
        if not self.known.any():
            return "No row has a truth yet. Label some by hand, or choose a truth column."
        return (
            f"{'Every' if self.positive.any() else 'No'} row with a truth has {self.description}. "
            "With one class only there is no AUROC, since it ranks positives against negatives."
        )


def project_truth(responses: Responses, answers: Answers, column: str | None, positive: str) -> Truth:
    """With no column, or `gz_label`, the truth is the hand and imported labels."""
    pairs = pairs_or_conversations(responses.columns, responses.column)
    if column is not None and column != LABEL_COLUMN:
        return column_truth(responses.column(column), pairs, column, positive)
    wanted = answers.names.index(_find(positive, answers.names, "The labels have"))
    values = np.where(answers.read, answers.labels == wanted, -1).astype(np.int8)
    return Truth(values, _clusters(pairs, len(values)), f"label = {positive}", int(answers.imported.sum()))


def column_truth(cells: Sequence[str], pairs: Ints | None, column: str, positive: str) -> Truth:
    wanted = _meaning(_find(positive, truth_values(cells), f"The column {column} has"))
    code = {cell: int(_meaning(cell) == wanted) if cell.strip() else -1 for cell in set(cells)}
    values = np.array([code[cell] for cell in cells], dtype=np.int8)
    return Truth(values, _clusters(pairs, len(values)), f"{column} = {positive}")


def truth_values(cells: Sequence[str]) -> list[str]:
    """The distinct values, commonest first, each in its commonest spelling."""
    spellings: dict[object, str] = {}
    for cell, _ in Counter(cells).most_common():
        if cell.strip():
            spellings.setdefault(_meaning(cell), cell.strip())
    return list(spellings.values())


def usual_positive(values: Sequence[str]) -> str:
    """The value that graders most likely detect, or nothing."""
    return next((value for word in _USUAL_POSITIVES for value in values if value.casefold() == word), "")


def _find(positive: str, values: list[str], subject: str) -> str:
    if positive in values:
        return positive
    for value in values:
        if _meaning(value) == _meaning(positive):
            return value
    listed = ", ".join(repr(value[:40]) for value in values[:12]) + (", …" if len(values) > 12 else "")
    raise GrayzoneError(f"{subject} no value {positive!r}. The values are: {listed or 'none yet'}.")


def _meaning(cell: str) -> object:
    """A value apart from its spelling, since tools respell 1 as 1.0 and true as TRUE."""
    text = cell.strip().casefold()
    try:
        number = Decimal(text)
    except InvalidOperation:
        return text
    return number if number.is_finite() else text


def _clusters(pairs: Ints | None, count: int) -> Ints:
    return np.arange(count) if pairs is None else pairs
