"""Asking before the files that were added last are taken out of a project."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.widgets import dialogs
from grayzone.project.file_state import FileState
from grayzone.project.imports import Imports
from grayzone.strings import counted

if TYPE_CHECKING:
    from grayzone.gui.session import Session


def ask_what_to_remove(parent: QWidget, session: "Session") -> list[str]:
    """Return the names of the files that the user agrees to remove, or none."""
    project = session.project
    if FileState.of(project).is_read_only:
        raise GrayzoneError("This project is read-only. Make a copy of it, and remove the file from that.")
    names = Imports.of(project).last_added()
    if len(names) > 1:
        question = f"The last {counted(len(names), 'file')} were added together, and {names[-1]} came last."
        verbs = {"Remove only the last…": names[-1:], "Remove them all…": names}
        if not (verb := dialogs.choose(parent, question, *verbs)):
            return []
        names = verbs[verb]
    session.saving.emit()
    what_goes = session.work_out(lambda: Imports.of(project).describe_removal(names))
    return names if dialogs.confirm(parent, what_goes, "Remove") else []
