"""What the window keeps in the project file, and asks about it."""

from grayzone.project.call_group import CallGroup


class FileState(CallGroup):
    @property
    def upgrade_notice(self) -> str:
        """What to tell the user if opening the project upgraded its file, and else nothing."""
        if (copy := self._contents.database.old_copy) is None:
            return ""
        name = self._contents.database.path.name
        return f"Upgraded {name} to the current format. The file as it was is kept as {copy.name}."

    @property
    def is_read_only(self) -> bool:
        return self._contents.database.is_read_only

    @property
    def is_in_use(self) -> bool:
        return self._contents.database.is_in_use

    def setting(self, key: str, default: str = "") -> str:
        return self._contents.database.setting(key, default)

    def store_setting(self, key: str, value: str) -> None:
        self._contents.database.store_setting(key, value)
