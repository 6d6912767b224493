"""What is debated about a project's rows."""

import random
from dataclasses import replace

import numpy as np

from grayzone.debate.words.argument import NO_DEBATE_OF_TAGS, Motion
from grayzone.errors import GrayzoneError
from grayzone.labeling.row_labels import RowLabels
from grayzone.store.answers import Answers
from grayzone.store.kinds import Tags
from grayzone.store.response import Response


def likeliest_classes(row_labels: RowLabels, row: int) -> list[str]:
    """Return the row's two likeliest classes, in class order so that who speaks first gives nothing away."""
    _check_debatable(row_labels.answers)
    names, prediction = row_labels.answers.names, row_labels.prediction
    if len(names) < 2:
        raise GrayzoneError("A debate needs two classes to argue for. Add them under Classes.")
    if prediction is None or prediction.best[row] < 0:
        return [names[0], names[-1]]
    return [names[at] for at in sorted(np.argsort(-prediction.probabilities[row])[:2].tolist())]


def sides_for_a_blind_judge(row_labels: RowLabels, row: int) -> list[str]:
    """Return two likely classes in random order. A read row's own label is one, so that one side is right."""
    sides, answers = likeliest_classes(row_labels, row), row_labels.answers
    if answers.read[row] and answers.name_of(row) not in sides:
        sides[0] = answers.name_of(row)
    return random.sample(sides, 2)


def motion_about(response: Response, question: str, answers: Answers, sides: list[str]) -> Motion:
    _check_debatable(answers)
    meanings = {each.name: each.definition for each in answers.classes}
    return replace(Motion.about(response, question, sides), meanings=meanings)


def _check_debatable(answers: Answers) -> None:
    if isinstance(answers.kind, Tags):
        raise GrayzoneError(NO_DEBATE_OF_TAGS)
