"""Telling a second download or an overlapping export from another model's run on the same prompts."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import compress, groupby
from operator import itemgetter

import numpy as np

from grayzone.arrays import Ints
from grayzone.sources.exports.writing import is_export_column
from grayzone.sources.input_table import Input
from grayzone.sources.names import is_llm_column
from grayzone.sources.roles import Roles, plain_name, require_response
from grayzone.store.points import NO_TURNS
from grayzone.store.responses import FILE_COLUMN, Responses
from grayzone.store.source_files import PairColumns
from grayzone.store.turns import CONVERSATION_COLUMN, is_split_by_turn

# Two files are two runs if this share of what both were asked got different replies.
_OTHER_RUN = 0.05
# Repeats are many from this share of the smaller file on, if they are this many distinct ones in all.
_LARGE_SHARE, _MANY = 0.05, 5
_FEWEST_IN_A_COPY = 3
# A stock reply is in every file of a folder, and comparing each with each would take too long.
_FILES_PER_TEXT = 12
# What pandas calls the row numbers that it saves.
_ROW_NUMBERS = ("", "unnamed:_0", "index")


@dataclass(eq=False)
class _Run:
    """The rows of one file. `places` are their numbers in the project, or in the input `source`."""

    name: str
    source: int | None
    places: Sequence[int]
    columns: Sequence[str]
    roles: Roles
    read: Callable[[Sequence[int], str], Sequence[str]]
    """Gives a column's cells at some places."""
    pair: PairColumns | None = None
    sharing: "_Run | None" = None
    """The rows whose responses the added files have too, so that the others need not be read."""
    _keys: dict[tuple[str, ...], tuple[list[int], dict[int, int]]] = field(default_factory=dict)

    @property
    def _spoken(self) -> tuple[str | None, ...]:
        roles = self.roles
        return roles.response, roles.prompt, roles.system, roles.history, self.pair and self.pair.rival

    @cached_property
    def others(self) -> set[str]:
        """The columns beside the transcript that tell rows apart, such as a model, an id or a time."""
        own = {*self._spoken, CONVERSATION_COLUMN if is_split_by_turn(self.columns) else None}
        return {
            name
            for name in self.columns
            if name not in own and not is_export_column(name) and plain_name(name) not in _ROW_NUMBERS
        }

    @cached_property
    def texts(self) -> Sequence[str]:
        return self.column(self.roles.response)

    @cached_property
    def distinct_texts(self) -> set[str]:
        return set(self.texts)

    def having(self, texts: set[str]) -> "_Run":
        """Return the rows with these responses, unless that saves little or would cut conversations."""
        if 4 * len(texts) > len(self.distinct_texts) or is_split_by_turn(self.columns):
            return self
        chosen = list(map(texts.__contains__, self.texts))
        places = list(compress(self.places, chosen))
        return replace(self, places=places, _keys={})

    def column(self, name: str | None) -> Sequence[str]:
        """Return a column's cells, which are blank if the file lacks it."""
        return self.read(self.places, name) if name and name in self.columns else [""] * len(self.places)

    def exchanges(self) -> Iterator[tuple[str, str]]:
        return zip(self.texts, self.column(self.roles.prompt), strict=True)

    def keys(self, others: tuple[str, ...]) -> tuple[list[int], dict[int, int]]:
        """Return a key for each row, and by that key another for what the row was asked, if anything.

        The turns of a conversation share a key, so that it repeats only as a whole.
        """
        if others not in self._keys:
            texts, prompts, systems, histories, rivals = map(self.column, self._spoken)
            histories = ["" if cell in NO_TURNS else cell for cell in histories]
            # One table's `4.0` and `True` are `4` and `true` in another format.
            filled = map(self.column, others)
            cells = ([cell.casefold().removesuffix(".0") for cell in column] for column in filled)
            asked = list(map(hash, zip(prompts, systems, histories, *cells, strict=True)))
            keys = list(map(hash, zip(asked, texts, rivals, strict=True)))
            if is_split_by_turn(self.columns):
                turns = zip(self.column(CONVERSATION_COLUMN), keys, strict=True)
                talks = ([key for _, key in own] for _, own in groupby(turns, itemgetter(0)))
                keys = [
                    key for talk in talks for key in [hash((*talk,)) if talk[1:] else talk[0]] * len(talk)
                ]
            # Reversed, so that a conversation goes by its opening.
            rows = reversed(list(zip(keys, asked, prompts, strict=True)))
            self._keys[others] = keys, {key: own if prompt else key for key, own, prompt in rows}
        return self._keys[others]


class Overlaps:
    """The rows of added files that repeat those of another file, in the project or earlier among them.

    `rows` has their places in each input, without the `known` ones. A row repeats another if the transcript
    and all other columns that both files have are equal, labels and `graders` aside.
    """

    def __init__(
        self, inputs: Sequence[Input], present: Responses, known: Sequence[set[int]], graders: Sequence[str]
    ) -> None:
        self.rows: dict[int, set[int]] = {}
        self.where = ""
        self._known, self._distinct, self._has_copy = known, 0, False
        labels = (name for given in inputs for name in given.label_columns)
        self._opinions = set(map(plain_name, [*graders, *labels]))
        # A folder's old files are in the project, and are compared from there.
        fresh = [(at, given) for at, given in enumerate(inputs) if len(known[at]) < len(given.table.rows)]
        if fresh and (present or fresh[1:]):
            self._find([run for at, given in fresh for run in _runs_of_input(at, given)], present)

    @property
    def are_many(self) -> bool:
        return self._has_copy or self._distinct >= _MANY

    def _find(self, runs: list[_Run], present: Responses) -> None:
        # A file's whole list of texts counts as one more, by which a copy is found among many runs.
        having: dict[str | int, tuple[_Run, ...]] = {}

        def note(run: _Run, texts: Sequence[str]) -> None:
            own: set[str | int] = {*texts, hash(tuple(texts))}
            old = {text: (*having[text][1 - _FILES_PER_TEXT :], run) for text in having.keys() & own}
            having.update(dict.fromkeys(own, (run,)) | old)

        for run, texts in _runs_of_project(present, runs):
            note(run, texts)
        for run in runs:
            texts = run.texts
            shared = having.keys() & {*texts, hash(tuple(texts))}
            earlier = {other for text in shared for other in having[text] if other.source != run.source}
            matches = (self._compare(run, other) for other in sorted(earlier, key=lambda each: each.name))
            self._distinct += max(matches, default=0)
            if run is not runs[-1]:
                note(run, texts)

    def _compare(self, run: _Run, other: _Run) -> int:
        """Note the rows of `run` that repeat, and return how many distinct ones if they are a large share."""
        assert run.source is not None
        # A file may gain a column of scores and be the same. One that names its model speaks of that model.
        models = set(filter(is_llm_column, run.others ^ other.others))
        shared = tuple(
            sorted(x for x in run.others & other.others | models if plain_name(x) not in self._opinions)
        )
        # Most files share only stock replies, and those few rows show that nothing repeats.
        few = other.sharing or other
        texts = run.distinct_texts & few.distinct_texts
        if run.having(texts).keys(shared)[1].keys().isdisjoint(few.having(texts).keys(shared)[1]):
            return 0
        (keys, asked), (their_keys, their_asked) = run.keys(shared), other.keys(shared)
        # Bare votes are often alike by chance, so only a file that starts as the other does repeats it.
        is_bare = run.pair and texts == {""} and run.roles.id not in shared
        if is_bare and keys[: len(their_keys)] != their_keys[: len(keys)]:
            return 0
        same = asked.keys() & their_asked.keys()
        ours, theirs = ({own[key] for key in own.keys() - same} for own in (asked, their_asked))
        if (differing := len(ours & theirs)) >= _OTHER_RUN * (differing + len(same)):
            return 0
        unmatched, repeated = Counter(their_keys), {}
        for place, key in zip(run.places, keys, strict=True):
            if unmatched[key] > 0:
                unmatched[key] -= 1
                if place not in self._known[run.source]:
                    repeated[place] = key
        if not repeated:
            return 0
        self.rows.setdefault(run.source, set()).update(repeated)
        distinct = len(set(repeated.values()))
        if distinct < _LARGE_SHARE * min(len(asked), len(their_asked)):
            return 0
        self._has_copy |= distinct >= _FEWEST_IN_A_COPY and keys == their_keys
        whose = "that are already in this project, from" if other.source is None else "of"
        self.where = self.where or f"{whose} {other.name}"
        return distinct


def _runs_of_input(source: int, given: Input) -> Iterator[_Run]:
    """Yield the input as one run, or as one for each file that an export names."""
    table = given.table
    require_response(table, given.roles)
    parts: dict[str, Sequence[int]] = {"": range(len(table.rows))}
    if FILE_COLUMN in table.columns:
        origins = table.column(FILE_COLUMN)
        by_origin: dict[str, list[int]] = {}
        for at, origin in enumerate(origins):
            by_origin.setdefault(origin, []).append(at)
        parts = dict(by_origin)

    def column(places: Sequence[int], name: str) -> list[str]:
        return list(map(itemgetter(table.columns.index(name)), map(table.rows.__getitem__, places)))

    for places in parts.values():
        yield _Run(table.path.name, source, places, table.columns, given.roles, column, given.pair)


def _runs_of_project(present: Responses, added: list[_Run]) -> Iterator[tuple[_Run, Sequence[str]]]:
    """Yield the files that share an exchange with the added ones, and the texts that they share."""
    if not present:
        return
    exchanges = {each for run in added for each in run.exchanges()}
    is_shared = present.having({text for text, _ in exchanges})
    order = np.argsort(present.file_of_row, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(present.file_of_row[order])) + 1):
        if not is_shared[rows].any():
            continue
        file, shared = present.files[present.file_of_row[rows[0]]], rows[is_shared[rows]]
        roles = Roles(
            file.response_column, file.prompt_column, None, None, file.system_column, file.history_column
        )
        few = _Run(file.name, None, shared.tolist(), file.columns, roles, _lazy(present, shared), file.pair)
        if not exchanges.isdisjoint(few.exchanges()):
            sharing = None if is_split_by_turn(file.columns) else few
            whole = replace(few, places=rows.tolist(), read=_lazy(present, rows), sharing=sharing, _keys={})
            yield whole, few.texts


def _lazy(present: Responses, rows: Ints) -> Callable[[Sequence[int], str], list[str]]:
    """Return a reader of some of a file's `rows`, which reads the project when it is first asked."""
    cells = cache(partial(present.cells_of, rows))
    return lambda places, name: list(map(cells()[name].__getitem__, np.searchsorted(rows, places).tolist()))
