"""Reading a column that says which of two responses won, whether people or a grader filled it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from grayzone.sources.sides import are_swapped, name_words, tags_of
from grayzone.store.kinds import TIE, A, B
from grayzone.store.opinions import Opinion
from grayzone.store.readings.reading import Reading
from grayzone.store.responses import Responses

_OTHER = {A: B, B: A, TIE: TIE}
_SIDES = {"a": A, "left": A, "first": A, "1": A, "b": B, "right": B, "second": B, "2": B}
_TIES = {"tie", "tied", "draw", "equal", "same", "both", "neither", "bothbad"}
_FILLER = {
    "model", "response", "output", "assistant", "answer", "reply", "completion", "conversation", "option",
    "is", "better", "much", "slightly", "wins", "won", "winner", "prefer", "preferred", "the",
}  # fmt: skip
# MT-Bench's and Arena-Hard's judges write these.
_MARKS = {"[[c]]": TIE, "a=b": TIE, "a>b": A, "b<a": A, "b>a": B, "a<b": B}
_MOSTLY = 0.9
# In order of preference.
_WINNER_WORDS = (
    "winner", "preference", "preferred", "truth", "label", "better", "vote", "choice", "human", "annotator",
    "rater", "verdict", "judge",
)  # fmt: skip


@dataclass(frozen=True)
class Winners:
    """Each row's `A`, `tie` or `B`, or nothing. `unread` has the cells that are neither those nor gaps.

    `doubt` says why the column as a whole is ambiguous, and then no row has a winner.
    """

    names: list[str]
    unread: tuple[str, ...] = ()
    doubt: str = ""

    @property
    def count(self) -> int:
        return sum(map(bool, self.names))

    @property
    def are_clear(self) -> bool:
        return any(self.names) and not self.unread


def read_winners(
    cells: Sequence[str], responses: Sequence[str], models: Sequence[Sequence[str]] | None = None
) -> Winners:
    """Read a column of winners. `responses` are the two columns' names, and `models` each side's cells."""
    said = {cell: " ".join(Reading().items(cell)) or _bracketed(cell) for cell in set(cells)}
    numbers = {cell: number for cell, text in said.items() if (number := _number(text)) is not None}
    by_number = _numbered(set(numbers.values()), responses)
    side = {cell: _worded(text, responses) for cell, text in said.items() if cell not in numbers}
    side |= {cell: by_number.get(number, "") for cell, number in numbers.items()}
    names = [side[cell] for cell in cells]
    if models:
        named = list(map(cache(_of_model), cells, *models))
        if all(own or side[cell] == TIE or not said[cell] for own, cell in zip(named, cells, strict=True)):
            clashes = [x for x, own in zip(cells, named, strict=True) if own and side[x] not in ("", own)]
            if clashes:
                return Winners([""] * len(cells), doubt=f"{clashes[0]!r} could be a side or a model’s name")
        names = [own or by_model for own, by_model in zip(names, named, strict=True)]
    unread = dict.fromkeys(x for x, name in zip(cells, names, strict=True) if said[x] and not name)
    if not by_number and set(numbers.values()) <= {0, 0.5, 1, 2} and unread.keys() & numbers.keys():
        listed = " and ".join(f"{each:g}" for each in sorted(set(numbers.values())))
        return Winners([""] * len(cells), doubt=f"it is not clear which side is meant by {listed}")
    return Winners(names, tuple(unread))


def winners_in(responses: Responses, column: str) -> Winners:
    """Read a column of a project of pairs, each file by the names of its own two columns."""
    cells, names = np.array(responses.column(column), dtype=object), np.full(len(responses), "", dtype=object)
    files: dict[tuple[str, str], list[int]] = {}
    for key, file in responses.files.items():
        files.setdefault((file.response_column, file.pair.rival if file.pair else ""), []).append(key)
    unread, doubt = tuple[str, ...](), ""
    for sides, keys in files.items():
        own = np.isin(responses.file_of_row, keys)
        models = [np.array(each, dtype=object)[own].tolist() for each in responses.models or ()]
        read = read_winners(cells[own].tolist(), sides, models)
        names[own], unread, doubt = read.names, unread + read.unread, doubt or read.doubt
    return Winners(names.tolist(), unread, doubt)


def as_sides(opinion: Opinion, winners: Sequence[str]) -> Opinion:
    """Return a grader's column as the `winners` that cells like model_a or 2 name, if most do."""
    sides = Opinion.of_verdicts(opinion.name, opinion.column, winners, exact=True)
    return sides if sides.present.sum() > _MOSTLY * opinion.present.sum() else opinion


def named_like_winners(columns: Iterable[str]) -> list[str]:
    """Return the columns whose names suggest a winner, the likeliest first."""
    words = {name: set(name_words(name)) for name in columns}
    return list(dict.fromkeys(name for word in _WINNER_WORDS for name in words if word in words[name]))


def _bracketed(cell: str) -> str:
    return cell.strip() if re.fullmatch(r"\s*\[\[.+\]\]\s*", cell) else ""


def _number(text: str) -> float | None:
    return (
        float(text.replace(",", ".")) if re.fullmatch(r"-?\d+(?:[.,]\d+)?(?:[eE][-+]?\d\d?)?", text) else None
    )


def _numbered(numbers: set[float], responses: Sequence[str]) -> dict[float, str]:
    """Return what each number means, or nothing if that depends on where the file starts counting."""
    tags, sides = set(tags_of(responses)), (B, A) if are_swapped(responses) else (A, B)
    if tags == {"0", "1"}:
        start = 0
    elif (tags == {"1", "2"} and (0 not in numbers or max(numbers) > 1)) or (
        numbers and min(numbers) >= 1 and max(numbers) > 1
    ):
        start = 1
    else:
        return {}
    # PandaLM and AlpacaEval write 0 for a tie, and AlpacaEval's weighted judge any number from 1 to 2.
    meaning = {x: TIE if x == start + 0.5 else sides[x > start + 0.5] for x in numbers if 0 <= x - start <= 1}
    return {0: TIE} | meaning


def _worded(text: str, responses: Sequence[str]) -> str:
    words, tags = name_words(text), tags_of(responses)
    core = [word for word in words if word not in _FILLER]
    for side, column, tag in zip((A, B), responses, tags, strict=True):
        if words and (words == name_words(column) or core == [tag]):
            return side
    # A wide table's columns are named for their models.
    cores = [[word for word in name_words(column) if word not in _FILLER] for column in responses]
    if core and cores.count(core) == 1:
        return (A, B)[cores.index(core)]
    is_tie = _TIES.intersection(words[:1]) and len(words) <= 3 and _SIDES.keys().isdisjoint(words)
    if is_tie or words == ["no", "preference"]:
        return TIE
    mark = re.sub(r"\s|(?<=>)>|(?<=<)<", "", text.casefold())
    side = _MARKS.get(mark) or _MARKS.get(mark.strip("[]")) or _SIDES.get(" ".join(core), "")
    return _OTHER[side] if side and are_swapped(responses) else side


def _of_model(cell: str, first: str, second: str) -> str:
    """Return the side whose model a cell names. A model that wins against itself has tied."""
    name = cell.strip().casefold() or None
    is_first, is_second = (name == model.strip().casefold() for model in (first, second))
    return TIE if is_first and is_second else A if is_first else B if is_second else ""
