"""How files are read, and reading a new file as a project's earlier ones were read."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from grayzone.errors import GrayzoneError
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.revisiting import Revisit
from grayzone.sources.roles import (
    NO_COLUMN,
    Roles,
    column_named,
    find_column,
    guess_roles,
    is_export,
    plain_name,
)
from grayzone.sources.table import Table
from grayzone.store.database import Database
from grayzone.store.imports import imports_of
from grayzone.store.scores import graded_columns

_BESIDE_THE_RESPONSE = ("prompt", "system", "id")


@dataclass(frozen=True)
class Choices:
    """What a user said about reading files. None leaves a choice to an earlier import, or to a guess.

    A field that is added here is remembered too. Several `response` columns hold one model each, and
    `labels` one labeler each. If a row `is_pair`, the two `response` columns are its A and B, and `models`
    names the columns that say whose they are. `by_people` are columns of labels that the user has said people
    gave. The fields from `records` on are a `Pointer`'s.
    """

    response: tuple[str, ...] | None = None
    prompt: str | None = None
    system: str | None = None
    id: str | None = None
    labels: tuple[str, ...] | None = None
    each_turn: bool | None = None
    encoding: str | None = None
    is_pair: bool | None = None
    models: tuple[str, ...] | None = None
    by_people: tuple[str, ...] | None = None
    records: str | None = None
    conversation: str | None = None
    group: str | None = None
    speaker: str | None = None
    text: str | None = None

    @classmethod
    def of(cls, **said: Any) -> Self:
        """Take the choices as a caller or JSON has them, with one name or a list for several columns."""
        for name in ("response", "labels", "models", "by_people"):
            if (columns := said.get(name)) is not None:
                said[name] = (columns,) if isinstance(columns, str) else tuple(columns)
                said[name] = tuple(filter(None, said[name]))
        return cls(**{**said, "response": said.get("response") or None})

    def check_fits_pairs(self) -> None:
        if unused := sorted(
            Pointer(None, self.conversation, None, None, self.group, self.speaker, self.text).paths
        ):
            raise GrayzoneError(
                f"Pairs are not read with --{unused[0]}. Point at them with --records, and name the columns "
                "of A and B with --response twice."
            )

    @property
    def roles(self) -> Roles:
        response, labels = (names[0] if names else None for names in (self.response, self.labels))
        return Roles(response, self.prompt, self.id, labels, self.system)

    @property
    def pointer(self) -> Pointer:
        """The choices that may be paths. Several responses, as a pair has, are columns."""
        response, *others = self.response or [None]
        if others or self.is_pair:
            return Pointer(self.records)
        return Pointer(
            self.records, self.conversation, self.prompt, response, self.group, self.speaker, self.text
        )

    def without_paths(self) -> Self:
        return replace(self, records=None, conversation=None, group=None, speaker=None, text=None)

    def over(self, earlier: "Choices") -> "Choices":
        """Return these choices, with the earlier ones wherever nothing is said."""
        said = {each.name: getattr(self, each.name) for each in fields(self)}
        if self.pointer.is_beyond_columns and self.pointer.finds_responses:
            # A whole pointer does not mix with the paths of another shape of file.
            earlier = replace(earlier, **vars(Pointer()))
        return replace(earlier, **{name: value for name, value in said.items() if value is not None})


@dataclass(frozen=True)
class FileReading:
    """How an import read one file: its `choices`, the `roles` that came of them, and all its `columns`.

    `question` is the id of the one that its labels answered. `is_split` is the table's, if that is known.
    """

    choices: Choices = Choices()
    roles: Roles = field(default_factory=Roles)
    columns: tuple[str, ...] = ()
    question: int | None = None
    is_split: bool | None = None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        choices, roles = Choices.of(**stored["choices"]), Roles(**stored["roles"])
        return cls(choices, roles, tuple(stored["columns"]), stored["question"], stored.get("is_split"))

    def is_like(self, table: Table, roles: Roles) -> bool:
        """Say whether a table has this file's shape. Columns may come or go, but most are not replaced."""
        ours, theirs = (
            {plain_name(name) for name in columns if name not in vars(own).values()}
            for columns, own in ((self.columns, self.roles), (table.columns, roles))
        )
        is_newly_split = table.is_split and self.is_split is False
        return not is_newly_split and 2 * len(ours & theirs) >= min(len(ours), len(theirs))

    def passed_over(self, column: str | None, role: str) -> bool:
        """Return whether the file had this column, and did not take it for `role`."""
        others = (name for name in self.columns if name != getattr(self.roles, role))
        return bool(column) and plain_name(column or "") in map(plain_name, others)


@dataclass(frozen=True)
class Remembered:
    """A project's distinct `readings`, newest first, and the newest of each path."""

    readings: list[FileReading] = field(default_factory=list)
    by_path: dict[Path, FileReading] = field(default_factory=dict)
    revisit: Revisit | None = None

    @classmethod
    def of(cls, database: Database, graders: Sequence[str] = ()) -> Self:
        """Read a project's imports. A column that is a grader, or among `graders`, gives no more labels."""
        graded = set(map(plain_name, [*graded_columns(database), *graders]))
        read = []
        with database.reading_content():
            for each in imports_of(database):
                if each.reading:
                    reading = FileReading.from_json(each.reading)
                    labels = tuple(x for x in reading.choices.labels or () if plain_name(x) not in graded)
                    choices = replace(reading.choices, labels=labels or None)
                    read.append((each.path, replace(reading, choices=choices)))
        readings = list(dict.fromkeys(reading for _, reading in reversed(read)))
        # A DataFrame's path is only its place in one call.
        return cls(readings, {path: reading for path, reading in read if path.suffix}, Revisit(database))

    @property
    def pointers(self) -> tuple[Pointer, ...]:
        """The paths that the user gave, newest first, without those that only name columns."""
        pointed = (
            pointer
            for each in self.readings
            if (pointer := each.choices.pointer).is_beyond_columns
            or not {*map(plain_name, pointer.paths.values())} <= {*map(plain_name, each.columns)}
        )
        return tuple(dict.fromkeys(pointed))

    def for_file(self, path: Path) -> list[FileReading]:
        """Return the readings to try. A file that was read before has its own first."""
        own = self.by_path.get(path.resolve())
        return [own, *self.readings] if own else self.readings


def has_column(table: Table, name: str) -> bool:
    return column_named(table, name) is not None


def recalled_roles(table: Table, told: Choices, earlier: FileReading) -> tuple[Roles, list[str], str]:
    """Return the roles of a new table's columns, remarks, and any doubt that only the user can settle.

    `told` is what the user says now. A remembered column is used where the table has it. Where it does
    not, a guess is taken unless the earlier file speaks against it.
    """
    roles, remarks, doubt = told.roles, [], ""
    for role in ("response", *_BESIDE_THE_RESPONSE):
        # An export records its own response and prompt.
        if getattr(roles, role) is not None or (is_export(table) and role in ("response", "prompt")):
            continue
        chosen, found = getattr(earlier.choices.roles, role), getattr(earlier.roles, role)
        if role == "response" and len(earlier.choices.response or ()) > 1:
            chosen = None  # One of a wide table's columns is not the table's responses.
        taken = {find_column(table, name) for name in vars(roles).values() if name}
        free = [
            x for x in (chosen, found) if x and has_column(table, x) and find_column(table, x) not in taken
        ]
        if chosen == NO_COLUMN or chosen in free:
            roles = replace(roles, **{role: chosen})
            continue
        guess = getattr(guess_roles(table, roles), role)
        if not guess or earlier.passed_over(guess, role):
            guess = found if found in free else None
        if role == "response":
            if doubt := _doubt_about_response(table, guess, earlier):
                return guess_roles(table, roles), [], doubt
        elif chosen and not guess and not has_column(table, chosen):
            unknown = set(table.columns) - {*earlier.columns, *taken}
            if unknown and role != "id":
                doubt = doubt or (
                    f"{table.path} has no column {chosen!r}, which was the {role} of the project's earlier "
                    f"files. Name its own with --{role}, or {role}= in Python, or give '' for none."
                )
            remarks.append(f"Found no column {chosen!r}, which was the {role} of earlier files.")
        roles = replace(roles, **{role: guess or NO_COLUMN})
    return roles, remarks, doubt


def _doubt_about_response(table: Table, guess: str | None, earlier: FileReading) -> str:
    before = earlier.roles.response or ""
    if guess and plain_name(guess) == plain_name(before):
        return ""
    # Such a name is as often the gold answer's or the prompt's.
    weak = ("answer", "text", "content") if earlier.choices.response else ("answer",)
    is_weak = plain_name(guess or "").rpartition(".")[2] in weak
    # A reader of conversations or logs, which names its format, knows the response by its shape.
    has_rival = has_column(table, before) and not table.format
    if guess and not is_weak and not has_rival:
        return ""
    used = ", ".join(map(repr, earlier.choices.response or [before]))
    return (
        f"Cannot tell which column of {table.path} holds the responses. The project's earlier files had them "
        f"in {used}. Name it with --response, or response= in Python. Its columns are: "
        f"{', '.join(repr(column[:40]) for column in table.columns[:40])}."
    )
