"""What there is to compare, and what to call it."""

import re
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from grayzone.errors import GrayzoneError
from grayzone.estimating.groups import are_instants
from grayzone.store.columns import read_column, time_columns
from grayzone.store.readings.periods import NO_TIME
from grayzone.store.responses import FILE_COLUMN, Responses
from grayzone.strings import NO_VALUE

_MOST_VALUES = 200
# A column with more, such as one of ids, is not worth sorting to see whether it has few values.
MOST_SPELLINGS = 10 * _MOST_VALUES
_RUN_COLUMNS = "model", FILE_COLUMN
_USUAL_PERIODS_FIRST = "week", "day", "month", "hour"
_SHORTEST_NAME = 3


class Sides(NamedTuple):
    column: str
    first: str
    second: str

    @property
    def names(self) -> tuple[str, str]:
        """The values as they are shown. Files' names lose the words that they share at either end."""
        first, second = self.first or NO_VALUE, self.second or NO_VALUE
        if self.column != FILE_COLUMN:
            return first, second
        words = [re.split(r"([_/ ]|\.(?=\D))", name) for name in (first, second)]
        start, end = _shared_start(*words), _shared_start(*(each[::-1] for each in words))
        short = ["".join(each[start : len(each) - end]) for each in words]
        return (short[0], short[1]) if min(map(len, short)) >= _SHORTEST_NAME else (first, second)


def comparable_columns(responses: Responses) -> dict[str, list[str]]:
    """Return the columns with a few values, in import order. Those that tell runs apart come first.

    A column of times also gives its periods, in order of time.
    """
    ordered, of_sides = (
        dict.fromkeys([*_run_columns(responses), *responses.other_columns]),
        _model_columns(responses),
    )
    found, times, rows = {}, time_columns(responses), np.arange(len(responses))
    for read in (read_column(responses, column) for column in ordered if column not in of_sides):
        for period in _USUAL_PERIODS_FIRST if read.name in times else ():
            with suppress(GrayzoneError):  # The order of day and month may be in doubt.
                periods = read_column(responses, f"{read.name}:{period}")
                found[periods.name] = [name for name in periods.texts if name != NO_TIME]
        is_run = read.name in _RUN_COLUMNS
        if is_run or (len(read.texts) <= MOST_SPELLINGS and not are_instants(read, rows)):
            own = list(dict.fromkeys(read.names()))
            found[read.name] = own if is_run or len(own) <= _MOST_VALUES else []
    return {column: own for column, own in found.items() if len(own) > 1}


def check_comparable(responses: Responses, column: str) -> None:
    """Refuse to compare by the model on one side of the pairs, which would leave out its other games."""
    if column in _model_columns(responses):
        raise GrayzoneError(
            f"{column} names the model on only one side of each pair, so its values met different opponents. "
            "To compare models, use their win rates: on the Rates tab, in `grayzone report` or `win_rates()`."
        )


def new_run(responses: Responses, since: int) -> Sides | None:
    """Return the LLM or file that came with the rows from `since` on, against the closest in prompts."""
    for column in _run_columns(responses):
        cells = read_column(responses, column).names()
        earlier = dict.fromkeys(cells[:since])
        added = [value for value in dict.fromkeys(cells[since:]) if value and value not in earlier]
        if not added or not any(earlier):
            continue
        values, prompts = np.array(cells, dtype=object), responses.first_requests
        is_shared = np.isin(prompts[:since], prompts[values == added[-1]])
        shared = {
            value: len(np.unique(prompts[:since][is_shared & (values[:since] == value)]))
            for value in [*filter(None, earlier)][-_MOST_VALUES:]
        }
        closest = max(reversed(shared), key=shared.__getitem__)
        # A file of other prompts is more data, and no other run.
        if shared[closest] or column != FILE_COLUMN:
            return Sides(column, closest, added[-1])
    return None


def _shared_start(first: list[str], second: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))))


def _model_columns(responses: Responses) -> set[str | None]:
    pairs = (file.pair for file in responses.files.values() if file.pair)
    return {name for pair in pairs for name in (pair.model_a, pair.model_b)}


def _run_columns(responses: Responses) -> list[str]:
    return [column for column in _RUN_COLUMNS if column in responses.other_columns]
