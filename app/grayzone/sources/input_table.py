"""A table on its way into a project."""

from dataclasses import dataclass, replace
from typing import Any

from grayzone.sources.choices import Choices
from grayzone.sources.roles import Roles, find_column
from grayzone.sources.table import Table
from grayzone.store.source_files import PairColumns


@dataclass(frozen=True)
class Input:
    """A table, and the roles asked of its columns. `in_folder` is for a file that was found, not named."""

    table: Table
    roles: Roles
    in_folder: bool = False
    more_labels: tuple[str, ...] = ()
    """The columns of further labelers, beside `roles.labels`."""
    choices: Choices | None = None
    """What the project is to remember. None for a table that Grayzone made."""
    question: int | None = None
    """The id of the question that a remembered column of labels answers."""
    doubt: str = ""
    """Why the table cannot be added until the user names a column."""
    pair: PairColumns | None = None

    @property
    def label_columns(self) -> list[str]:
        """The user's own columns of labels. An export's labels are exact, and come with their source."""
        named = filter(None, (self.roles.labels, *self.more_labels))
        return list(dict.fromkeys(find_column(self.table, name) for name in named if name != "gz_label"))

    def choosing(self, **said: Any) -> "Input":
        """Return a copy that also remembers these choices."""
        return replace(self, choices=Choices.of(**said).over(self.choices or Choices()))

    def with_remarks(self, remarks: list[str]) -> "Input":
        return replace(self, table=self.table.with_remarks(remarks))
