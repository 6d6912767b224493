"""Taking back what an export carries beside its rows: the question, its classes, citations and opinions."""

from collections.abc import Sequence
from math import isnan

from grayzone.sources.exports.citation_columns import carried_citations, with_labeler
from grayzone.sources.exports.exported_question import has_answers
from grayzone.sources.numbers import read_numbers
from grayzone.sources.question_details import QuestionDetails
from grayzone.sources.table import Table
from grayzone.store.answers import class_named
from grayzone.store.llm_notes import LLM_PREFIX, TAKER_PREFIX, verdict_on
from grayzone.store.question import Question
from grayzone.store.responses import Responses
from grayzone.store.scores import (
    COLUMN,
    IMPORTED,
    NOTE_TAKER,
    PARTS_PREFIX,
    REASONING_PREFIX,
    SCORE_PREFIX,
    VERDICT_PREFIX,
    Score,
    Scores,
)


def exported_questions(tables: Sequence[Table]) -> list[QuestionDetails]:
    return [table.question for table in tables if table.question and has_answers(table)]


def restore_classes(question: Question, tables: Sequence[Table], *, fixed: bool) -> None:
    """Add the classes that exports list. An existing class only gains a definition that it lacks."""
    described = [each for details in exported_questions(tables) for each in details.classes]
    # Every format lists the classes, in order, in its columns of probabilities.
    columns = (column for table in tables for column in table.columns if column.startswith("gz_p_"))
    names = [*(column.removeprefix("gz_p_").strip() for column in columns), *(c.name for c in described)]
    # Reversed, so that the first export wins.
    definitions = {each.name: each.definition for each in reversed(described) if each.definition}
    used_colors = {each.color.upper() for each in question.classes}
    colors = {c.name: c.color for c in reversed(described) if c.color and c.color.upper() not in used_colors}
    existing = {each.name: each for each in question.classes}
    for name, each in existing.items():
        if not each.definition and name in definitions:
            question.edit_class(name, None, definitions[name], None)
    guidance = next((each.guidance for each in exported_questions(tables) if each.guidance), "")
    if guidance and not question.rubric.guidance:
        with question.history.step("Import the guidance", fixed=fixed) as step:
            step.put_guidance(guidance)
    if new := [name for name in dict.fromkeys(names) if name and not class_named(question.classes, name)]:
        specs = [(name, definitions.get(name, ""), colors.get(name)) for name in new]
        question.add_classes(specs, "Import classes", fixed=fixed, as_spelled=True)
    for name, uid in {each.name: each.uid for each in reversed(described) if each.uid}.items():
        # A class that starts here is the export's own, so labels can go back to that project.
        if (fixed or name in new) and (ours := class_named(question.classes, name)):
            question.identities.adopt(ours.id, uid)


def restore_aids(responses: Responses, scores: Scores, question: Question, details: QuestionDetails) -> None:
    """Have the model use the reference and the graders that it used, where their columns are still there."""
    if details.reference in responses.other_columns:
        question.set_reference(details.reference)
    for column in (each for each in details.graders if each in responses.other_columns):
        scores.add_grader(column, COLUMN, "", "", {"column": column}, question.id)
    for grader in scores.graders(question.id):
        if grader.column in details.graders:
            scores.set_informs(grader, question.id, True)


def restore_citations(question: Question, table: Table, first_row: int, author: str) -> None:
    """Store an export's citations. Those that name no labeler are the `author`'s."""
    for row, cited in carried_citations(table):
        question.citations.put(first_row + row, with_labeler(cited, author))


def restore_scores(scores: Scores, table: Table, first_row: int) -> None:
    for at, column in enumerate(table.columns):
        if column.startswith(SCORE_PREFIX):
            name = column.removeprefix(SCORE_PREFIX)
            values = read_numbers([cells[at] for cells in table.rows], f"{column} of {table.path}").tolist()
            known = (each for each in scores.graders() if (each.name, each.kind) == (name, IMPORTED))
            grader = next(known, None) or scores.add_grader(name, IMPORTED, "", "", {})
            rows = enumerate(zip(values, _parts(table, name), strict=True), first_row)
            scores.put(grader, (Score(row, v, parts=n) for row, (v, n) in rows if not isnan(v)))


def restore_verdicts(scores: Scores, question: Question, table: Table, first_row: int) -> None:
    for column in (each for each in table.columns if each.startswith(VERDICT_PREFIX)):
        name, verdicts = column.removeprefix(VERDICT_PREFIX), table.column(column)
        reasons = table.column_or_blanks(REASONING_PREFIX + name)
        known = (
            g
            for g in scores.graders(question.id)
            if (g.name, g.kind) == (name, IMPORTED) and g.gives_verdicts
        )
        if (grader := next(known, None)) is None:
            grader = scores.add_grader(name, IMPORTED, "", "", {"verdicts": True}, question.id)
        rows = enumerate(zip(verdicts, reasons, _parts(table, name), strict=True), first_row)
        said = (Score(row, None, verdict=v, reasoning=r, parts=n) for row, (v, r, n) in rows if v.strip())
        scores.put(grader, said)


def restore_llm_notes(scores: Scores, table: Table, first_row: int) -> None:
    """Store an export's notes by LLMs. It does not say what they were asked."""
    for column in (each for each in table.columns if each.startswith(LLM_PREFIX + TAKER_PREFIX)):
        name, details = column.removeprefix(LLM_PREFIX), {"rubric": {"title": ""}, "verdicts": True}
        model = name.removeprefix(TAKER_PREFIX)
        known = (each for each in scores.note_takers() if (each.model, each.details) == (model, details))
        taker = next(known, None) or scores.add_grader(name, NOTE_TAKER, model, "", details)
        notes = ((row, note) for row, note in enumerate(table.column(column), first_row) if note.strip())
        scores.put(taker, (Score(row, None, verdict=verdict_on(note), reasoning=note) for row, note in notes))


def _parts(table: Table, grader: str) -> list[int]:
    """Return in how many parts a grader read each row, or 0."""
    cells = table.column_or_blanks(PARTS_PREFIX + grader)
    return [int(cell) if cell.isdecimal() and len(cell) < 9 else 0 for cell in cells]
