"""The commands that add a column as a grader, and remove a grader."""

from functools import partial

from PySide6.QtWidgets import QToolButton, QWidget

from grayzone.gui.session import Session
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.parts import menu_button
from grayzone.gui.widgets.text import one_line, plain_caption
from grayzone.project.grader_views import GraderViews
from grayzone.store.scores import COLUMN, NOTE_TAKER, Grader


def add_column(parent: QWidget, session: Session, column: str) -> None:
    name, gave_labels = one_line(column, 60), column in GraderViews.of(session.project).label_columns()
    question = (
        f"The labels imported from {name} will be taken away, and count as a grader's verdicts instead."
    )
    if not gave_labels or dialogs.confirm(parent, question, "Make it a grader"):
        session.edit_many(lambda project: project.graders.add_column(column))
        session.announced.emit(f"{name} is a grader now, and informs the predictions.")


def remove_grader(parent: QWidget, session: Session, grader: Grader) -> bool:
    """Remove a grader or an LLM's notes, and say whether the user agreed."""
    said = "notes" if grader.kind == NOTE_TAKER else "scores"
    question = f"Remove {one_line(grader.name)} and all its {said}? This cannot be undone."
    if agreed := grader.kind == COLUMN or dialogs.confirm(parent, question, "Remove"):
        session.edit_many(lambda project: project.graders.remove(grader.name))
    return agreed


def add_column_button(parent: QWidget, session: Session) -> QToolButton:
    """Return a button whose menu lists the columns of numbers or verdicts that are not graders yet."""
    made, task = menu_button("Add a column"), session.new_task(linear=True)
    made.setToolTip("Treat a column of scores or verdicts as a grader")
    menu = made.menu()

    def show(columns: list[str]) -> None:
        menu.clear()
        for column in columns:
            menu.addAction(plain_caption(column), partial(add_column, parent, session, column))
        if not columns:
            menu.addAction("No other column holds scores or verdicts").setEnabled(False)

    def look() -> None:
        menu.clear()
        menu.addAction("Looking…").setEnabled(False)
        task.run(GraderViews.of(session.project).possible_columns, show)

    menu.aboutToShow.connect(look)
    return made
