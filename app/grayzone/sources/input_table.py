"""A table on its way into a project."""

from dataclasses import dataclass, replace

from grayzone.sources.roles import Roles, find_column
from grayzone.sources.table import Table


@dataclass(frozen=True)
class Input:
    """A table, and the roles asked of its columns. `in_folder` is for a file that was found, not named."""

    table: Table
    roles: Roles
    in_folder: bool = False
    more_labels: tuple[str, ...] = ()
    """The columns of further labelers, beside `roles.labels`."""

    @property
    def label_columns(self) -> list[str]:
        """The user's own. An export's labels are exact, and come with their source."""
        named = filter(None, (self.roles.labels, *self.more_labels))
        return list(dict.fromkeys(find_column(self.table, name) for name in named if name != "gz_label"))

    def with_remarks(self, remarks: list[str]) -> "Input":
        return replace(self, table=replace(self.table, remarks=[*self.table.remarks, *remarks]))
