"""The values that a column has for the first time, such as an LLM's name."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from grayzone.errors import GrayzoneError
from grayzone.sources.names import is_llm_column
from grayzone.store.cache import ArrayCache
from grayzone.store.database import Database
from grayzone.store.readings.reading import ColumnKind, Reading
from grayzone.store.responses import Responses
from grayzone.store.samples import SAMPLE_COLUMN, SAMPLED_FROM_COLUMN
from grayzone.store.texts import pages
from grayzone.store.turns import CONVERSATION_COLUMN
from grayzone.strings import counted, digest

# A column with more values than this in one addition holds ids or prose.
_MOST_VALUES = 1000
_LONGEST_VALUE, _MOST_NUMBERS, _MOST_NEW = 200, 12, 10


@dataclass(frozen=True)
class NewValue:
    column: str
    value: str
    count: int
    rows: list[int] = field(repr=False)

    def __str__(self) -> str:
        return f"New {self.column}: {self.value}, in {counted(self.count, 'row')}."


def new_values(responses: Responses, database: Database, new: range, starts: Sequence[int]) -> list[NewValue]:
    """Return the values that no row before `new` has, LLMs first. Earlier additions began at `starts`."""
    known: defaultdict[str, set[int]] = defaultdict(set)
    for start, stop in pairwise([*starts, new.start]):
        for column, digests in _digests(responses, database, range(start, stop)).items():
            known[column].update(digests)
    found = []
    for column, rows_of in _rows_by_value(responses, new).items():
        unseen = [value for value in rows_of if digest(value) not in known[column]]
        if column in (SAMPLE_COLUMN, SAMPLED_FROM_COLUMN):
            continue
        if unseen and (is_llm_column(column) or (len(unseen) <= _MOST_NEW and _is_category(column, rows_of))):
            found += [NewValue(column, value, len(rows_of[value]), rows_of[value]) for value in unseen]
    return sorted(found, key=lambda each: (not is_llm_column(each.column), -each.count))


def _is_category(column: str, rows_of: dict[str, list[int]]) -> bool:
    """Say whether a column sorts rows into kinds. Times, ids and measurements are new every week."""
    if 2 * len(rows_of) > sum(map(len, rows_of.values())):
        return False
    kind = Reading.of(list(rows_of), column).kind
    return kind != ColumnKind.TIME and (kind != ColumnKind.NUMBER or len(rows_of) <= _MOST_NUMBERS)


def _digests(responses: Responses, database: Database, rows: range) -> dict[str, list[int]]:
    """Return each column's values in one addition. They are kept, so that an addition is read only once."""
    files = np.unique(responses.file_of_row[rows.start : rows.stop]).tolist()
    shapes = sorted({responses.files[key].columns for key in files})
    cache = ArrayCache(database)
    name, recipe = f"values from {rows.start}", f"{rows.stop} {digest(str(shapes))}"
    digests: dict[str, list[int]] | None = cache.load_json(name, recipe)
    if digests is None:
        found = _rows_by_value(responses, rows)
        digests = {column: list(map(digest, values)) for column, values in found.items()}
        with suppress(GrayzoneError):  # A read-only project has its news all the same.
            cache.store_json(name, recipe, digests)
    return digests


def _rows_by_value(responses: Responses, rows: range) -> dict[str, dict[str, list[int]]]:
    """Return the rows that have each value, for the columns that have few values."""
    found: defaultdict[str, defaultdict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    columns = {key: list(_columns(responses, key)) for key in responses.files}
    for start, stop in pages(len(rows)):
        page = np.array(rows[start:stop])
        cells, files = responses.cells_of(page), responses.file_of_row[page].tolist()
        for at, row in enumerate(rows[start:stop]):
            for column, name in columns[files[at]]:
                if len(values := found[name]) > _MOST_VALUES:
                    continue
                if (value := cells[column][at].strip()[:_LONGEST_VALUE]) and values[value][-1:] != [row]:
                    values[value].append(row)
    return {name: dict(values) for name, values in found.items() if 0 < len(values) <= _MOST_VALUES}


def _columns(responses: Responses, key: int) -> Iterator[tuple[str, str]]:
    """Yield a file's other columns with their names. An LLM is the same on either side of a pair."""
    file = responses.files[key]
    rival, *models = file.pair or (None,)
    roles = file.response_column, file.prompt_column, file.system_column, file.history_column, file.id_column
    for column in file.columns:
        if column not in (*roles, rival, CONVERSATION_COLUMN):
            yield column, "model" if column in models else column
