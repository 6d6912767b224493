"""Giving an input column a part in a question: as a grader, or as the reference."""

from grayzone.errors import GrayzoneError
from grayzone.sources.grader_columns import checked_opinion
from grayzone.sources.join_keys import our_column
from grayzone.store import label_edits
from grayzone.store.columns import read_column
from grayzone.store.kinds import Tags
from grayzone.store.question import Question
from grayzone.store.responses import FILE_COLUMN, Responses
from grayzone.store.scores import COLUMN, Grader, Scores


def add_column_grader(responses: Responses, scores: Scores, question: Question, name: str) -> Grader:
    """Make a column a grader that informs the model.

    Labels that were imported from it are taken away, since no row's prediction may rest on its own label.
    """
    column = _other_column(responses, name, "a grader")
    of_tags = isinstance(question.kind, Tags)
    checked_opinion(
        read_column(responses, column), [x.name for x in question.classes if of_tags], of_tags=of_tags
    )
    with scores.transaction():
        label_edits.withdraw_imported(question, column)
        known = (each for each in scores.graders() if (each.kind, each.column) == (COLUMN, column))
        grader = next(known, None) or scores.add_grader(
            column, COLUMN, "", "", {"column": column}, question.id
        )
        scores.set_informs(grader, question.id, True)
    return grader


def set_reference(responses: Responses, question: Question, name: str | None) -> None:
    question.set_reference(None if name is None else _other_column(responses, name, "the reference"))


def _other_column(responses: Responses, name: str, part: str) -> str:
    """Return the column of this name, in any letter case, if it is no part of the conversation."""
    column = our_column(responses, str(name)) or name
    usable = [each for each in responses.other_columns if each != FILE_COLUMN]
    if column not in usable:
        cause = "is part of the conversation" if column in responses.columns else "is not in the project"
        raise GrayzoneError(
            f"The column {name!r} cannot be {part}: it {cause}. Others: {', '.join(usable) or 'none'}."
        )
    return column
