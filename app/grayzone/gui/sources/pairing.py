"""The button that makes a project of pairs from two models' replies."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QPushButton

from grayzone.estimating.comparing.choices import Sides
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.parts import button
from grayzone.project.project import handle_on
from grayzone.store.project_format import SUFFIX


def pair_up_button(session: Session, scope: Scope, chosen: Callable[[], Sides | None]) -> QPushButton:
    task = session.new_task()

    def ask() -> None:
        if (sides := chosen()) is None:
            return
        project = handle_on(session.project, keep_rows=True)
        suggestion = project.path.with_name(f"{project.path.stem} pairs{SUFFIX}")
        if path := dialogs.ask_save_path(made, "Save the pairs", suggestion, {SUFFIX: "Grayzone project"}):
            pair_up = partial(project.pair_up, by=sides.column, values=sides[1:], rows=scope.subset)

            def write(target: Path) -> Path:
                pair_up(target, overwrite=True).close()
                return target

            task.run(partial(write, path), session.project_made.emit)

    made = button("Judge as pairs…", ask)
    made.setToolTip("Make a project in which you choose the better of these two’s replies to each prompt")
    made.setEnabled(not session.project.responses.has_pairs)
    return made
