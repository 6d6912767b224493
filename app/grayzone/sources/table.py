"""A file as read: named columns of text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path

from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.question_details import QuestionDetails


class FileKind(Enum):
    """What a file is, where that matters to the files that are read with it."""

    PLAIN = auto()
    INSPECT = auto()
    BATCH_INPUT = auto()
    BATCH_OUTPUT = auto()
    LM_EVAL_SAMPLES = auto()
    LM_EVAL_RESULTS = auto()


@dataclass(frozen=True)
class Table:
    """The columns and rows of one file, as text.

    `remarks` tell the user what the reader passed over or filled in. Only an export has a `question`.
    """

    path: Path
    columns: list[str]
    rows: list[list[str]]
    remarks: list[str] = field(default_factory=list)
    kind: FileKind = FileKind.PLAIN
    question: QuestionDetails | None = None
    format: str = ""
    """What the file was taken for, such as "Inspect log", where its suffix does not say it all."""
    sha256: str | None = None
    stamp: str = ""
    """The file's size and times before it was read."""
    is_split: bool = False
    """Whether each of the file's rows held two responses, and became two rows."""
    copied_winners: tuple[str, ...] = ()
    """The columns that may name a pair's winner, and are the same in the two rows that were made of it."""
    pointer: Pointer | None = None
    """The paths by which the file was read, if it was."""
    passages: tuple[str, ...] = ()
    """Some of the prose in a file of JSON or YAML, which a reading must not mostly lose."""
    has_user: bool = False
    """Whether a file of JSON marks some message as the user's."""

    @property
    def is_as_written(self) -> bool:
        """Whether the rows are the file's own, with nothing converted or passed over."""
        return not (self.format or self.pointer or self.remarks)

    def pointed_column(self, path: str) -> str | None:
        """Return the column that was made of the prompt's or the response's path."""
        paths = self.pointer.paths if self.pointer else {}
        return next((name for name in ("response", "prompt") if paths.get(name) == path), None)

    def column(self, name: str) -> list[str]:
        at = self.columns.index(name)
        return [cells[at] for cells in self.rows]

    def column_or_blanks(self, name: str) -> list[str]:
        return self.column(name) if name in self.columns else [""] * len(self.rows)

    def with_remarks(self, remarks: Iterable[str]) -> "Table":
        return replace(self, remarks=[*self.remarks, *remarks])

    def records(self) -> Iterator[dict[str, str]]:
        """Yield each row's cells by the names of their columns."""
        return (dict(zip(self.columns, cells, strict=True)) for cells in self.rows)


def distinct_names(names: Iterable[str]) -> list[str]:
    """Number the repeats, so that no column hides another."""
    names = list(names)
    given, repeats = set(names), dict.fromkeys(names, 1)
    distinct: dict[str, None] = {}
    for name in names:
        candidate = name
        while candidate in distinct or (candidate != name and candidate in given):
            repeats[name] += 1
            candidate = f"{name} ({repeats[name]})"
        distinct[candidate] = None
    return list(distinct)
