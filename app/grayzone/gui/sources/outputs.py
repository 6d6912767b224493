"""Asking where to save something, and saving it."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QWidget

from grayzone.atomic import atomic_path
from grayzone.errors import GrayzoneError
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.text import one_line, plain_label
from grayzone.project.exports import Exports
from grayzone.project.project import handle_on
from grayzone.sources.exports.writing import KINDS
from grayzone.subsets.subset import Subset

if TYPE_CHECKING:
    from grayzone.estimating.comparing.comparison import Comparison


class Outputs:
    def __init__(self, parent: QWidget, session: Session, scope: Scope) -> None:
        self._scope = scope
        self._parent = parent
        self._session = session
        self.task = session.new_task()

    def save(self, title: str, ending: str, kinds: dict[str, str], write: Callable[[Path], object]) -> None:
        """Ask for a path, and `write` it off the UI thread. That may return what to tell the user."""
        project, announce = self._session.project.path, self._session.announced.emit
        folder = dialogs.usual_folder(project)
        path = dialogs.ask_save_path(self._parent, title, folder / f"{project.stem}-{ending}", kinds)
        if path is None:
            return
        Exports.of(self._session.project).check_output(path)

        # A task keeps only its newest waiting request, and no file may be dropped.
        self.task.wait()
        announce(f"Saving {path.name}…")
        self.task.run(
            partial(write, path),
            lambda said: announce(str(said or f"Saved {path}.")),
            on_failure=lambda: announce(f"{path.name} was not saved."),
        )

    def export(self, rows: list[int] | Subset, *, all_questions: bool = False) -> None:
        subset = Subset.of(self._session.responses, rows)
        if not len(subset):
            raise GrayzoneError(f"No {subset.noun} matches the search.")
        if not self._scope.confirm_exclusions(self._parent):
            return
        project = handle_on(self._session.project)
        # An export holds one question's labels, so its name says which where there is a choice.
        words = (
            re.findall(r"\w+", project.question.lower())[:5] if len(project.questions) > 1 else ["labeled"]
        )
        words = ["all-questions"] if all_questions else words
        name = "-".join([*words, *([] if subset.is_all else ["subset" if subset.query else "selection"])])
        # With nothing left out, rows that another program has just added are written too.
        export = partial(
            project.export, rows=subset if str(subset) else None, all_questions=all_questions, bom=True
        )
        self.save(one_line(f"Export labels. {subset}", 120).strip(". "), f"{name}.csv", KINDS, export)

    def model(self) -> None:
        project = handle_on(self._session.project)
        kinds = {".gzmodel": "Grayzone predictor"}

        def write(path: Path) -> None:
            self._session.noted.emit(f"Saved {path.name}. {project.model.save(path)}")

        self.save("Save the predictor", "model.gzmodel", kinds, write)

    def picture(self, name: str, image: QImage) -> None:
        def write(path: Path) -> None:
            with atomic_path(path) as scratch:
                if not image.save(str(scratch), "PNG"):  # type: ignore[call-overload]
                    raise GrayzoneError(f"Cannot write {path}. The disk may be full.")

        self.save("Save the map", f"{name}.png", {".png": "PNG picture"}, write)

    def report(self, choices: dict[str, Any], compare: "Callable[[], Comparison] | None") -> None:
        """Save a report of the Rates tab's `choices` for `Project.report`, and of the Compare tab."""
        if not self._scope.confirm_exclusions(self._parent):
            return
        project = handle_on(self._session.project)
        quoting = QCheckBox("Quote prompts and responses, in the examples and on the map")
        quoting.setChecked(True)
        also = "It also has what the Compare tab shows.\n" if compare else ""
        words = plain_label(
            f"One web page with the Rates tab’s figures, the rubric, the method and the map.\n{also}"
            f"Whoever gets it can read it all.\n{one_line(str(choices['rows']), 120)}".strip()
        )
        if not dialogs.ask_form(self._parent, "Save a report", "Save…", words, quoting):
            return
        with_text = quoting.isChecked()

        def write(path: Path) -> str:
            try:
                comparison, said = compare() if compare else None, ""
            except GrayzoneError as error:
                comparison, said = None, f"Saved {path}, without the Compare tab’s comparison. {error}"
            project.report(path, compare=comparison, text=with_text, **choices)
            return said

        self.save("Save a report", "report.html", {".html": "Web page"}, write)
