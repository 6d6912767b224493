"""Which of a log's columns hold the transcripts that a saved model reads."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from typing import NamedTuple, Self, TypeVar, Unpack

from grayzone.errors import GrayzoneError
from grayzone.maps.sides import Models
from grayzone.sources.choices import Choices, has_column
from grayzone.sources.doubts import doubt_about_reading
from grayzone.sources.pair_rows import pair_input
from grayzone.sources.pointing.paths import PathError
from grayzone.sources.pointing.pointer import Paths, Pointer
from grayzone.sources.roles import Roles, guess_roles, names_a_role, require_response
from grayzone.sources.table import Table
from grayzone.store.points import Transcript
from grayzone.store.source_files import PairColumns
from grayzone.store.turns import with_rival

_Read = TypeVar("_Read")


class InputRows(NamedTuple):
    """A table's cells by column, and its transcripts. Only pairs have `rivals` and `models`."""

    cells: dict[str, Sequence[str]]
    transcripts: list[Transcript]
    rivals: Sequence[str] | None = None
    models: Models = None
    sides: tuple[str, str] = ("", "")
    """The columns of the response, and of a pair's B."""


@dataclass(frozen=True)
class InputColumns:
    """The columns that the user `told`, and otherwise the `usual` ones, with `pair` if rows are pairs."""

    told: Choices
    usual: Roles
    pair: PairColumns | None
    pointers: Sequence[Pointer] = ()
    """The paths that the project's own files were read by."""

    @classmethod
    def of(
        cls,
        usual: Roles,
        pair: PairColumns | None,
        pointers: Sequence[Pointer],
        response: str | Sequence[str] | None,
        prompt: str | None,
        **paths: Unpack[Paths],
    ) -> Self:
        told = Choices.of(response=response, prompt=prompt, **paths)
        if not pair and len(told.response or ()) > 1:
            raise GrayzoneError("This predictor reads single responses, so name one column of them.")
        if pair:
            told.check_fits_pairs()
        return cls(told, usual, pair, pointers)

    def read_with(self, read: Callable[[Self], _Read]) -> _Read:
        """Read by the first of the project's pointers that fits, unless the user gave paths."""
        for pointer in () if self.told.pointer.is_beyond_columns else self.pointers:
            with suppress(PathError):
                return read(replace(self, told=self.told.over(Choices.of(**pointer.paths))))
        return read(self)

    @property
    def asked(self) -> Roles:
        return self.told.roles

    @property
    def reading(self) -> Choices:
        return replace(self.told, is_pair=bool(self.pair))

    def settled(self, tables: Iterable[Table]) -> Self:
        """Return a copy whose usual columns are the first table's: as asked, as in the project or guessed."""
        for table in tables:
            if self.pair:
                self.rows_of(table)
                return self
            both = zip(astuple(self.asked), astuple(_present_in(table, self.usual)), strict=True)
            roles = guess_roles(table, Roles(*(own if name is None else name for name, own in both)))
            if doubt := doubt_about_reading(table, roles, self.told):
                raise GrayzoneError(doubt)
            response = require_response(table, roles)
            return replace(
                self, usual=Roles(response, roles.prompt, system=roles.system, history=roles.history)
            )
        return self

    def rows_of(self, table: Table) -> InputRows:
        # A stretch of a log may hold only errors, which lack the column that other records have.
        usual = _present_in(table, self.usual)
        if self.pair:
            return self._pairs_of(table, usual, self.pair)
        roles = guess_roles(table, usual)
        is_plain = usual.response or (not self.told.response and names_a_role(roles.response or "", Roles()))
        return _rows(table, roles if is_plain else replace(roles, response=None))

    def _pairs_of(self, table: Table, usual: Roles, pair: PairColumns) -> InputRows:
        def if_present(*names: str | None) -> tuple[str, ...] | None:
            return tuple(map(str, names)) if all(x and has_column(table, x) for x in names) else None

        sides, models = if_present(self.usual.response, pair.rival), if_present(*pair[1:])
        given = pair_input(table, self.told.over(Choices(sides, usual.prompt, usual.system, models=models)))
        assert given.pair
        cells, transcripts, *_ = _rows(given.table, guess_roles(given.table, given.roles))
        rivals, of_a, of_b = (cells[name] if name else [""] * len(transcripts) for name in given.pair)
        both = zip(transcripts, rivals, strict=True)
        paired = [each._replace(history=with_rival(each.history, rival)) for each, rival in both]
        return InputRows(cells, paired, rivals, (of_a, of_b), (given.roles.response or "", given.pair.rival))


def _rows(table: Table, roles: Roles) -> InputRows:
    cells: dict[str, Sequence[str]] = dict(zip(table.columns, zip(*table.rows, strict=True), strict=True))
    names = roles.response, roles.prompt, roles.system, roles.history
    transcripts = list(map(Transcript, *(cells[x] if x else [""] * len(table.rows) for x in names)))
    return InputRows(cells, transcripts, sides=(roles.response or "", ""))


def _present_in(table: Table, roles: Roles) -> Roles:
    return Roles(*(name if name in table.columns else None for name in astuple(roles)))
