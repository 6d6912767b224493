"""The responses of a project, in import order."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, count, groupby, islice, pairwise
from operator import itemgetter
from typing import overload

import numpy as np

from grayzone.arrays import Bools, Ints, first_alike
from grayzone.display import View, displayed, table_of
from grayzone.errors import GrayzoneError
from grayzone.store.cache import ArrayCache
from grayzone.store.database import PAGE_ROWS, Database
from grayzone.store.input_cells import InputCells, decoded
from grayzone.store.joins import JOINED_CELLS, Joins
from grayzone.store.points import NO_TURNS, Transcript
from grayzone.store.response import Response
from grayzone.store.row_numbers import checked_row_number, checked_row_numbers
from grayzone.store.source_files import files_of
from grayzone.store.texts import Texts, numbers_of_texts, pages
from grayzone.store.turns import (
    CONVERSATION_COLUMN,
    is_split_by_turn,
    parse_history,
    with_rival,
)
from grayzone.strings import counted

FILE_COLUMN = "gz_file"
_MOST_ROWS_KEPT = 2000
# The name and the recipe under which the cache keeps each row's point, from so many rows on.
_POINTS, _FEWEST_POINTS_KEPT = ("point of row", "transcripts"), 10_000
_AT_ROWS = (
    f"SELECT text, cells, {JOINED_CELLS} FROM json_each(?) CROSS JOIN responses "
    "ON row = json_each.value CROSS JOIN points ON point = points.id ORDER BY key"
)


class GivenColumn(str):
    """The name of a column that a script passed as a Series. It brings its `cells`, and is never stored."""

    cells: list[str]


def _keys(database: Database) -> tuple[Ints, Ints]:
    """Return each row's file and text. A tuple for each of a million rows would take three times as long."""
    sql = (
        "SELECT json_group_array(file), json_group_array(point) "
        "FROM (SELECT file, point FROM responses WHERE row >= ? ORDER BY row LIMIT ?)"
    )
    found: list[Ints] = []
    while not found or found[-1].shape[1] == PAGE_ROWS:
        (lists,) = database.query(sql, len(found) * PAGE_ROWS, PAGE_ROWS)
        found.append(np.array(list(map(json.loads, lists)), dtype=np.int64))
    files, texts = np.hstack(found)
    return files, texts


def _are_in_order(points: Ints) -> bool:
    """Say whether stored points are numbered by first occurrence. A project may be anyone's."""
    if points.dtype != np.int64 or points.ndim != 1:
        return False
    return bool((points >= 0).all() and (np.diff(np.maximum.accumulate(points), prepend=-1) <= 1).all())


@displayed
class Responses(Sequence[Response]):
    """A read-only sequence of responses. Identical rows share a *point*: see `Transcript.identity`.

    It keeps to the rows that there were when it was made. One row is read by itself; the lists over all
    rows are read when first asked for, which in a large project takes seconds.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self.files, self.joins = files_of(database), Joins(database)
        # The file keeps each response text once, whatever led up to it.
        self.file_of_row, self.text_of_row = _keys(database)
        self.distinct_texts = Texts(database, range(self.text_of_row.max(initial=-1) + 1))
        self._cells = InputCells(
            database, self.files, self.file_of_row, self.text_of_row, self.distinct_texts
        )
        self._pairs = {key: file.pair for key, file in self.files.items() if file.pair}
        self.has_pairs = bool(self._pairs)
        self.noun = "pair" if self.has_pairs else "response"  # What users call a row.
        self.has_turns = self.has_pairs or self._find_turns()
        self.point_of_row: Ints = self._points_of_transcripts() if self.has_turns else self.text_of_row
        self._kept: dict[int, tuple[str, str, str]] = {}
        self.rows_per_point: Ints = np.bincount(self.point_of_row)
        self.texts = Texts(database, self.text_of_point) if self.has_turns else self.distinct_texts

    def __len__(self) -> int:
        return len(self.point_of_row)

    @overload
    def __getitem__(self, index: int) -> Response: ...
    @overload
    def __getitem__(self, index: slice) -> list[Response]: ...
    def __getitem__(self, index: int | slice) -> Response | list[Response]:
        if isinstance(index, slice):
            return [self[row] for row in self.checked_rows(index)]
        is_from_end = isinstance(index, int | np.integer) and -len(self) <= index < 0
        row = self.checked_row(index + len(self) if is_from_end else index)
        if (stored := self._kept.get(row)) is None:
            if len(self._kept) >= _MOST_ROWS_KEPT:
                self._kept = {}
            with self._database.reading_content():
                (stored,) = self._read(row, row + 1)
            self._kept[row] = stored
        return self._response(row, *stored)

    def __iter__(self) -> Iterator[Response]:
        for start, stop in pages(len(self)):
            for row, stored in enumerate(self._read(start, stop), start):
                yield self._response(row, *stored)

    def at(self, rows: Ints) -> Iterator[Response]:
        """Yield these rows, which are read in pages."""
        for start, stop in pages(len(rows)):
            page = rows[start:stop].tolist()
            for row, stored in zip(page, self._database.query(_AT_ROWS, json.dumps(page)), strict=True):
                yield self._response(row, *stored)

    @cached_property
    def first_rows(self) -> Ints:
        """The first row of each point."""
        return np.unique(self.point_of_row, return_index=True)[1]

    @property
    def text_of_point(self) -> Ints:
        """Each point's place in `distinct_texts`."""
        return self.text_of_row[self.first_rows]

    def texts_by_row(self) -> list[str]:
        """Return each row's response."""
        texts = list(self.distinct_texts)
        return [texts[at] for at in self.text_of_row.tolist()]

    def transcripts(self) -> list[Transcript]:
        """Return each row's transcript."""
        return list(map(Transcript, self.texts_by_row(), self.prompts, self.systems, self.histories))

    def longest_exchange_text(self) -> int:
        """Return the length of the longest response or prompt."""
        lengths = (length for (length,) in self._database.scan("points", "length(text)"))
        return max(chain(islice(lengths, len(self.distinct_texts)), map(len, self.prompts)), default=0)

    @cached_property
    def prompts(self) -> list[str]:
        """The prompt of each row."""
        return self._cells.column({key: file.prompt_column for key, file in self.files.items()})

    @cached_property
    def systems(self) -> list[str]:
        """The system prompt of each row."""
        return self._cells.column({key: file.system_column for key, file in self.files.items()})

    @cached_property
    def histories(self) -> list[str]:
        """Each row's other turns, for `parse_history`. Empty for a single exchange."""
        cells = self._history_cells()
        return list(map(with_rival, cells, self.rivals)) if self.has_pairs else cells

    @cached_property
    def rivals(self) -> list[str]:
        """Each pair's response B."""
        return self._cells.column({key: pair.rival for key, pair in self._pairs.items()})

    @cached_property
    def models(self) -> tuple[list[str], list[str]] | None:
        """The models that gave each pair's A and B, if the files name them."""
        if not any(pair.model_a for pair in self._pairs.values()):
            return None
        of_a = self._cells.column({key: pair.model_a for key, pair in self._pairs.items()})
        return of_a, self._cells.column({key: pair.model_b for key, pair in self._pairs.items()})

    @cached_property
    def ids(self) -> list[str]:
        """The input id of each row."""
        return self._cells.column({key: file.id_column for key, file in self.files.items()})

    @cached_property
    def conversations(self) -> Ints | None:
        """Each row's conversation, as its first row. None unless rows are single turns of conversations."""
        return first_alike(self.column(CONVERSATION_COLUMN)) if is_split_by_turn(self.columns) else None

    @cached_property
    def first_requests(self) -> Ints:
        """The first row that began with each row's request. Intervals over prompts count these as one."""
        requests = list(self.prompts)
        if self.has_turns:
            for row in self.at(np.flatnonzero([cell not in NO_TURNS for cell in self._history_cells()])):
                requests[row.row] = row.first_request
        # Pairs may come as bare votes, which are not all one prompt for having none.
        alike = first_alike(
            [x.strip() or (f"\0{row}" if self.has_pairs else "") for row, x in enumerate(requests)]
        )
        return alike if self.conversations is None else alike[self.conversations]

    @cached_property
    def columns(self) -> list[str]:
        """The columns of all input files, in order of first occurrence, and then the joined ones."""
        return list(dict.fromkeys(chain(*(file.columns for file in self.files.values()), self.joins.columns)))

    @property
    def all_columns(self) -> list[str]:
        return [*self.columns, FILE_COLUMN]

    @cached_property
    def other_columns(self) -> list[str]:
        """The columns that are no part of the conversation, `gz_file` included."""
        roles = {
            name
            for f in self.files.values()
            for name in (f.response_column, f.prompt_column, f.system_column, f.history_column)
        } | {pair.rival for pair in self._pairs.values()}
        return [name for name in self.all_columns if name not in roles]

    def column(self, name: str) -> list[str]:
        """Return one cell for each row, which is empty where the row's file lacks the column."""
        if isinstance(name, GivenColumn):
            return name.cells
        if name == FILE_COLUMN:
            return [self.files[file].name for file in self.file_of_row.tolist()]
        if name not in self.columns:
            raise GrayzoneError(
                f"There is no column {name!r}. The columns are: {', '.join(self.all_columns)}."
            )
        own = self._cells.column({key: name if name in f.columns else None for key, f in self.files.items()})
        return self.joins.laid_over(name, own)

    def cells_of(self, rows: Ints) -> dict[str, list[str]]:
        """Return each input column at these rows. Unlike `column`, it keeps nothing in memory."""
        columns: dict[str, list[str]] = {name: [] for name in self.columns}
        for start, stop in pages(len(rows)):
            page = rows[start:stop]
            stored = self._database.query(_AT_ROWS, json.dumps(page.tolist()))
            for key, run in groupby(zip(self.file_of_row[page].tolist(), stored, strict=True), itemgetter(0)):
                texts, own, joined = zip(*(each for _, each in run), strict=True)
                with self._database.reading_content():
                    named = dict(zip(self.files[key].columns, zip(*decoded(own), strict=True), strict=True))
                    later = decoded(joined) if self.joins.columns else []
                for name, cells in columns.items():
                    found = named.get(name, [""] * len(texts))
                    if None in found:  # The response's own cell is stored as null.
                        found = [text if x is None else x for text, x in zip(texts, found, strict=True)]
                    if name in self.joins.columns:
                        found = [over.get(name, x) for over, x in zip(later, found, strict=True)]
                    cells += found
        return columns

    @property
    def outgrown(self) -> bool:
        """Whether rows or columns have been added to the file since these were read."""
        with self._database.transaction(write=False):
            sql = "SELECT 1 FROM responses WHERE row = ?"
            return bool(self._database.value(sql, len(self))) or self.joins.outgrown

    def having(self, texts: set[str]) -> Bools:
        """Mark the rows whose response is one of these."""
        return np.isin(self.text_of_row, list(numbers_of_texts(self._database, texts).values()))

    def twins(self, row: int) -> Ints:
        """Return all rows identical to this one, itself included."""
        return np.flatnonzero(self.point_of_row == self.point_of_row[row])

    def kin(self, among: Sequence[int], rows: Sequence[int]) -> set[int]:
        """Return the rows of `among` that are in `rows`, or share a point or a conversation with one."""
        groups = [self.point_of_row, *([] if self.conversations is None else [self.conversations])]
        known = np.array([row for row in among if row < len(self)], dtype=int)
        return {row for each in groups for row in known[np.isin(each[known], each[list(rows)])].tolist()}

    def checked_row(self, row: object) -> int:
        return checked_row_number(row, len(self))

    def checked_rows(self, rows: object) -> list[int]:
        return list(self.checked_array(rows).tolist())

    def checked_array(self, rows: object) -> Ints:
        return checked_row_numbers(rows, len(self))

    def _history_cells(self) -> list[str]:
        return self._cells.column({key: file.history_column for key, file in self.files.items()})

    def _find_turns(self) -> bool:
        """Say whether any row is more than a single exchange."""
        sql = "SELECT 1 FROM responses WHERE row >= ? AND row < ? AND json_extract(cells, ?) NOT IN (?, ?)"
        places = {k: f.columns.index(f.history_column) for k, f in self.files.items() if f.history_column}
        starts = np.flatnonzero(np.diff(self.file_of_row, prepend=-1))
        runs = zip(
            self.file_of_row[starts].tolist(),
            pairwise([*starts.tolist(), len(self.file_of_row)]),
            strict=True,
        )
        with self._database.reading_content():
            return any(
                self._database.value(f"{sql} LIMIT 1", *rows, f"$[{places[key]}]", *NO_TURNS)
                for key, rows in runs
                if key in places
            )

    def _points_of_transcripts(self) -> Ints:
        """Number the points by first occurrence, so that added rows do not renumber them.

        A large project keeps the numbers, or each opening would read all rows whose response recurs.
        """
        cache, texts = ArrayCache(self._database), self.text_of_row
        known = cache.load(*_POINTS)
        known = known[: len(texts)] if known is not None and _are_in_order(known) else texts[:0]
        if len(known) == len(texts):
            return known
        # An added row can only be identical to rows with the same response.
        rows = np.flatnonzero(np.isin(texts, texts[len(known) :]))
        keys, earlier = self._identities(rows), known[rows[rows < len(known)]].tolist()
        points = defaultdict(count(known.max(initial=-1) + 1).__next__, zip(keys, earlier, strict=False))
        added = np.array([points[key] for key in keys[len(earlier) :]], dtype=np.int64)
        with suppress(GrayzoneError):  # A read-only project only opens more slowly.
            if len(texts) >= _FEWEST_POINTS_KEPT:
                cache.store(*_POINTS, added, len(known))
        return np.append(known, added)

    def _identities(self, rows: Ints) -> list[tuple[int, bytes]]:
        """Return a key for each of these rows, which is the same for identical ones."""
        texts = self.text_of_row[rows]
        keys = {row: (text, b"") for row, text in zip(rows.tolist(), texts.tolist(), strict=True)}
        with_history = [key for key, file in self.files.items() if file.history_column or file.pair]
        alike = rows[np.isin(self.file_of_row[rows], with_history) & (np.bincount(texts)[texts] > 1)]
        sql = "SELECT row, cells FROM json_each(?) JOIN responses ON row = value"
        with self._database.reading_content():
            for start, stop in pages(len(alike)):
                for row, cells in self._database.query(sql, json.dumps(alike[start:stop].tolist())):
                    if (transcript := self._parse(row, "", cells, "{}")[1]).has_turns:
                        # Bare votes have no text, and are not identical for that.
                        is_bare = self.has_pairs and not any(turn.content for turn in transcript.turns)
                        identity = json.dumps(row if is_bare else transcript)
                        keys[row] = keys[row][0], hashlib.sha256(identity.encode()).digest()
        return list(keys.values())

    def _read(self, start: int, stop: int) -> list[tuple[str, str, str]]:
        return self._database.query(
            f"SELECT text, cells, {JOINED_CELLS} FROM responses JOIN points ON point = points.id "
            "WHERE row >= ? AND row < ? ORDER BY row",
            start,
            stop,
        )

    def _named_cells(self, row: int, text: str, stored_cells: str, joined: str) -> dict[str, str]:
        names = self.files[int(self.file_of_row[row])].columns
        cells = zip(names, json.loads(stored_cells), strict=True)
        named = {name: text if cell is None else cell for name, cell in cells}
        if self.joins.columns:
            later = json.loads(joined)
            named |= {name: later.get(name, named.get(name, "")) for name in self.joins.columns}
        return named

    def _parse(self, row: int, text: str, *stored: str) -> tuple[dict[str, str], Transcript]:
        with self._database.reading_content():
            file, cells = self.files[int(self.file_of_row[row])], self._named_cells(row, text, *stored)
            columns = file.prompt_column, file.system_column, file.history_column
            prompt, system, history = ("" if column is None else cells[column] for column in columns)
            history = with_rival(history, cells[file.pair.rival]) if file.pair else history
            return cells, Transcript(text, prompt, system, history)

    def _response(self, row: int, text: str, *stored: str) -> Response:
        cells, (_, prompt, system, history) = self._parse(row, text, *stored)
        file = self.files[int(self.file_of_row[row])]
        input_id = "" if file.id_column is None else cells[file.id_column]
        return Response(row, text, prompt, input_id, file.name, cells, system, parse_history(history))

    def _brief(self) -> str:
        return f"{counted(len(self), self.noun)}, with the columns {', '.join(self.columns)}"

    def _view(self) -> View:
        return View([table_of(["row", "prompt", "response"], [(x.row, x.prompt, x.text) for x in self[:5]])])
