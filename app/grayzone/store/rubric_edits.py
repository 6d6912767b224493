"""Edits of a question's rubric. Each is one undo step, and keeps the old and the new rubric as versions."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace

from grayzone.errors import GrayzoneError
from grayzone.store.examples import Example
from grayzone.store.question import Question
from grayzone.store.response import Response
from grayzone.store.rubrics import Rubric


def revise_rubric(question: Question, definitions: dict[str, str], guidance: str | None) -> None:
    """Change these definitions, and the guidance unless it is None."""
    with _revising(question) as old:
        answers = question.history.answers()
        edited = [replace(question.stored_class(name), definition=text) for name, text in definitions.items()]
        changed = [each for each in edited if each not in answers.classes]
        guidance = old.guidance if guidance is None else guidance.strip()
        if changed or guidance != old.guidance:
            with question.history.step("Revise the rubric") as step:
                for each in changed:
                    step.put_class(each)
                if guidance != old.guidance:
                    step.put_guidance(guidance)


def add_guidance(question: Question, line: str) -> None:
    if not isinstance(line, str) or not line.strip():
        raise GrayzoneError(f"A line of guidance is text and not blank, but got {line!r}.")
    with question.database.transaction():
        revise_rubric(question, {}, f"{question.history.guidance()}\n{line.strip()}")


def pin_example(question: Question, response: Response) -> None:
    with _revising(question) as old:
        answers, row = question.history.answers(), response.row
        if any(row in drawn for drawn in question.audits.rows()):
            raise GrayzoneError(f"Row {row} is in an audit, and an audit's rows are never examples.")
        if answers.partly_read[row]:
            raise GrayzoneError(f"Row {row} is unread for some tags. Label it again first.")
        if not answers.read[row]:
            raise GrayzoneError(f"Row {row} has no label that a person gave it. Label it first.")
        if all(each.row != row for each in old.examples):
            name = answers.name_of(row)
            cited = [each.turn - 1 for own in question.citations.of(row).values() for each in own]
            example = Example.of(response, name, None).shortened([response.response_at, *cited])
            summary = f"Pin row {row} as an example of {name}"
            with question.step_with_classes(summary, {name}) as (step, ids):
                step.put_example(row, ids[name], asdict(example))


def unpin_example(question: Question, row: int) -> None:
    with _revising(question) as old:
        if all(each.row != row for each in old.examples):
            raise GrayzoneError(f"Row {row} is not among the rubric's examples.")
        with question.history.step(f"Unpin row {row}") as step:
            step.put_example(row, None, None)


@contextmanager
def _revising(question: Question) -> Iterator[Rubric]:
    """Yield the old rubric, and keep both it and the new one as versions."""
    with question.database.transaction():
        old = question.rubric
        if old.guidance or old.examples or any(old.classes.values()):
            question.rubric_versions.keep(old)
        yield old
        question.rubric_versions.keep(question.rubric)
