"""What is debated about a project's rows."""

from dataclasses import replace

import numpy as np

from grayzone.debate.words.argument import Motion
from grayzone.errors import GrayzoneError
from grayzone.gui.session import Session


def likeliest_classes(session: Session, row: int) -> list[str]:
    """In the classes' own order, so that who speaks first does not tell which the model favors."""
    names, prediction = session.answers.names, session.row_labels.prediction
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
    meanings = {each.name: each.definition for each in session.answers.classes}
    return replace(Motion.about(session.responses[row], session.project.question, sides), meanings=meanings)
