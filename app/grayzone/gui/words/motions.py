"""What is debated about a project's rows, and by whom."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QWidget

from grayzone.errors import GrayzoneError
from grayzone.grading.argument import Motion
from grayzone.gui.session import Session
from grayzone.gui.words.debaters import Debaters, choose_debaters


class Arena:
    """The debaters are chosen once for each opening of a project, so nothing is sent unasked."""

    def __init__(self) -> None:
        self.chosen: Debaters | None = None

    def debaters(self, parent: QWidget, motion: Motion) -> Debaters | None:
        aside = "Later debates go the same way, until the project is closed."
        self.chosen = self.chosen or choose_debaters(
            parent, [replace(motion, answers=motion.answers or ["", ""])], aside
        )
        return self.chosen

    def forget_debaters(self) -> None:
        self.chosen = None


def likeliest_classes(session: Session, row: int) -> list[str]:
    """In the classes' own order, so that who speaks first does not tell which the model favors."""
    names, prediction = session.answers.names, session.outcome.prediction
    if len(names) < 2:
        raise GrayzoneError("A debate needs two classes to argue for. Add them under Classes.")
    known = prediction is not None and prediction.best[row] >= 0
    two = (
        np.argsort(-prediction.probabilities[row])[:2].tolist()
        if prediction and known
        else [0, len(names) - 1]
    )
    return [names[at] for at in sorted(two)]


def motion_about(session: Session, row: int, sides: list[str]) -> Motion:
    definitions = {each.name: each.definition for each in session.answers.classes}
    answers = [f"{name} ({definitions[name]})" if definitions.get(name) else name for name in sides]
    return Motion.about(session.responses[row], session.project.question, answers)
