"""Asking and telling the user. Every error in the window, from any thread or process, ends here."""

import sys
import traceback
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QInputDialog, QMessageBox, QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.background.tasks import LatestTask
from grayzone.gui.widgets.parts import STRETCH, LayoutItem, button, column, row
from grayzone.gui.widgets.tab_order import move_focus
from grayzone.home import home


class Dialog(QDialog):
    """A dialog through which Tab goes in the order of its layout."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)

    def new_task(self) -> LatestTask:
        """Start a line of background work that ends with the dialog."""
        task = LatestTask(self)
        self.finished.connect(task.abandon)
        return task

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)


def show_error(error: BaseException) -> None:
    """Show a user's error as one message, and a bug with a log that can be copied."""
    parent = QApplication.activeWindow()
    if isinstance(error, GrayzoneError):
        box = _message_box(parent, QMessageBox.Icon.Warning, str(error))
    else:
        log = "".join(traceback.format_exception(error))
        print(log, file=sys.stderr)
        message = "Grayzone ran into an unexpected error. The labels that you gave before it are saved."
        box = _message_box(parent, QMessageBox.Icon.Critical, message)
        box.setDetailedText(log)
        copy = box.addButton("Copy log", QMessageBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QApplication.clipboard().setText(log))
    box.addButton(QMessageBox.StandardButton.Ok)
    # An error that repeats on every paint or tick must not bury the window in dialogs.
    others = [w for w in QApplication.topLevelWidgets() if isinstance(w, QMessageBox) and w.isVisible()]
    if not any(other.text() == box.text() for other in others):
        box.exec()
    box.deleteLater()


def show_about(parent: QWidget) -> None:
    from importlib.metadata import version

    words = (
        f"Grayzone {version('grayzone')}, under the MIT license. The manual is the docs folder of its source."
        f"\n\nPreferences, the demos and your debate scores are in {home()}."
    )
    _message_box(parent, QMessageBox.Icon.NoIcon, words).exec()


def confirm(parent: QWidget, question: str, verb: str) -> bool:
    return choose(parent, question, verb) is not None


def choose(parent: QWidget, question: str, *verbs: str) -> str | None:
    """Ask a question with a button for each verb. Return the verb chosen, or None for Cancel.

    Cancel has the focus, so that a stray Enter or Space loses and sends nothing.
    """
    box = _message_box(parent, QMessageBox.Icon.Question, question)
    buttons = {verb: box.addButton(verb, QMessageBox.ButtonRole.AcceptRole) for verb in verbs}
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    return next((verb for verb, made in buttons.items() if box.clickedButton() is made), None)


def ask_text(parent: QWidget, title: str, prompt: str, text: str = "") -> str | None:
    """Ask for a line of text. `prompt` must be our own words, since this dialog reads it as HTML."""
    answer, accepted = QInputDialog.getText(parent, title, prompt, text=text)
    return answer.strip() if accepted and answer.strip() else None


def ask_form(parent: QWidget, title: str, verb: str, *parts: LayoutItem) -> bool:
    """Show `parts` above Cancel and a button for `verb`. They can be read until control returns to Qt."""
    dialog = Dialog(parent, title)
    agree = button(verb, dialog.accept, "primary")
    agree.setDefault(True)
    buttons = row(STRETCH, button("Cancel", dialog.reject), agree)
    dialog.setLayout(column(*parts, buttons, spacing=10, margin=16))
    accepted = bool(dialog.exec())
    dialog.deleteLater()
    return accepted


def ask_save_path(parent: QWidget, title: str, suggestion: Path, kinds: dict[str, str]) -> Path | None:
    """Ask where to save. `kinds` maps suffixes to names, and a name without one gets the chosen kind's."""
    suffixes = {f"{name} (*{suffix})": suffix[1:] for suffix, name in kinds.items()}
    dialog = QFileDialog(parent, title, str(suggestion), ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(suffixes.values())))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(suffixes[kind]))
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None


def ask_open_paths(parent: QWidget, title: str, suffixes: list[str]) -> list[Path]:
    kinds = f"Supported files ({' '.join(f'*{suffix}' for suffix in suffixes)});;All files (*)"
    return [Path(name) for name in QFileDialog.getOpenFileNames(parent, title, "", kinds)[0]]


def ask_open_folder(parent: QWidget, title: str) -> list[Path]:
    """Ask for a folder. Return it in a list, as `ask_open_paths` does, which is empty after Cancel."""
    return [Path(name)] if (name := QFileDialog.getExistingDirectory(parent, title)) else []


def usual_folder(project: Path) -> Path:
    """Return where to suggest saving: beside the project, unless that lies in Grayzone's own folder."""
    return Path.home() if project.parent == home().resolve() else project.parent


def show_folder_of(path: Path) -> None:
    if not QDesktopServices.openUrl(QUrl.fromLocalFile(path.parent)):
        raise GrayzoneError(f"No program here opens folders. The file is {path}.")


def _message_box(parent: QWidget | None, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle("Grayzone")
    box.setIcon(icon)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(text)
    return box
