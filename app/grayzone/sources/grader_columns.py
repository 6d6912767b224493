"""Reading a column as a grader's opinions: numbers, ratings, true and false, or verdicts in words."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from grayzone.errors import GrayzoneError
from grayzone.sources.numbers import is_missing, is_number, read_numbers
from grayzone.sources.roles import plain_name
from grayzone.store.opinions import Opinion

# A longer cell is prose, as when a grader refused, and counts as missing.
_LONGEST_VERDICT = 40
_MOST_VERDICTS = 30
# The number in "4/5", "4 out of 5", "85%" or "[[7]]".
_RATING = re.compile(r"\[*\s*([\d.,]+)\s*(?:(?:/|out of)\s*\d+|%|stars?)?\s*\]*", re.IGNORECASE)
_GRADER_WORDS = re.compile(
    r"(?:^|[._])(?:judge|grade|score|rating|verdict|reward|pass|correct|success|eval|acc)"
)
_REASON_ENDINGS = ("says", "reason", "reasons", "reasoning", "explanation", "rationale", "critique")
_REFERENCE_NAMES = ("reference", "reference_answer", "gold", "gold_answer", "target", "expected", "ideal")


def read_opinion(column: str, cells: Sequence[str]) -> Opinion:
    """A few cells of another kind, such as errors among numbers, count as missing."""
    counts = Counter(cells)
    filled = {cell: rows for cell, rows in counts.items() if not is_missing(cell)}
    numbers = {cell: _number_in(cell) for cell in filled}
    if 2 * sum(rows for cell, rows in filled.items() if numbers[cell]) >= sum(filled.values()):
        return Opinion.of_scores(
            column, column, read_numbers([numbers.get(cell, "") for cell in cells], column)
        )
    # Among verdicts, "none" and "NA" may well be one.
    words = {cell for cell in counts if len(cell.strip()) <= _LONGEST_VERDICT}
    return Opinion.of_verdicts(column, column, [cell if cell in words else "" for cell in cells])


def as_named_classes(opinion: Opinion, class_names: Sequence[str]) -> Opinion:
    """Numbers as verdicts, if each is the name of a class, as 0 and 1 may be. All these names are numbers."""
    name_of = dict(zip(read_numbers(class_names, opinion.name).tolist(), class_names, strict=True))
    if opinion.words or not name_of or not np.isin(opinion.scores[opinion.present], list(name_of)).all():
        return opinion
    verdicts = [name_of.get(score, "") for score in opinion.scores.tolist()]
    return Opinion.of_verdicts(opinion.name, opinion.column, verdicts, exact=True)


def checked_opinion(column: str, cells: Sequence[str]) -> Opinion:
    """The same, but a column that holds no opinions is refused."""
    opinion, filled = read_opinion(column, cells), sum(not is_missing(cell) for cell in cells)
    if not filled:
        raise GrayzoneError(f"The column {column!r} is empty, so it cannot be a grader.")
    if len(opinion.words) > _MOST_VERDICTS or 2 * opinion.present.sum() < filled:
        raise GrayzoneError(
            f"The column {column!r} holds free text. A grader's column holds numbers, or up to "
            f"{_MOST_VERDICTS} different verdicts of up to {_LONGEST_VERDICT} characters."
        )
    return opinion


def possible_graders(columns: Sequence[str], cells_of: Callable[[str], Sequence[str]]) -> list[str]:
    """The columns that could be graders: those that hold opinions, and not the same one throughout.

    A grader's reasons are none, though they may be short and few enough to pass for verdicts.
    """
    possible = []
    for column in columns:
        try:
            opinion = checked_opinion(column, cells_of(column))
        except GrayzoneError:
            continue
        if len(opinion.words) > 1 or len(np.unique(opinion.scores[opinion.present])) > 1:
            possible.append(column)
    reasons = {reasons_column(column, possible) for column in possible}
    return [column for column in possible if column not in reasons]


def is_named_like_a_grader(column: str) -> bool:
    return bool(_GRADER_WORDS.search(plain_name(column)))


def reasons_column(column: str, columns: Sequence[str]) -> str | None:
    """The column beside a grader's that holds its reasons, such as `judge_says` beside `judge`."""
    stems = {plain_name(column), re.sub(r"[._](?:value|score|label|verdict)$", "", plain_name(column))}
    wanted = {f"{stem}{joint}{ending}" for stem in stems for joint in "._" for ending in _REASON_ENDINGS}
    return next((other for other in columns if plain_name(other) in wanted), None)


def likely_reference(columns: Sequence[str]) -> str | None:
    return next((c for name in _REFERENCE_NAMES for c in columns if plain_name(c) == name), None)


def _number_in(cell: str) -> str:
    rating = _RATING.fullmatch(cell.strip())
    number = rating[1] if rating else cell
    return number if is_number(number) else ""
