"""Writing blind projects for colleagues to label."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from grayzone.errors import GrayzoneError, checked_name, file_errors
from grayzone.file_names import portable
from grayzone.sources.table import distinct_names
from grayzone.store.database import Database
from grayzone.store.hand_out import HandOut, project_identity
from grayzone.store.new_rows import add_responses
from grayzone.store.points import TRANSCRIPT_PARTS
from grayzone.store.project_format import SUFFIX
from grayzone.store.question import Question
from grayzone.store.questions import Questions
from grayzone.store.response import Response
from grayzone.store.responses import Responses
from grayzone.store.source_files import PairColumns, SourceFile
from grayzone.store.turns import RIVAL

# The lead's own names for the file and its columns could tell which LLM answered.
_FILE_NAME = "hand-out"


def write_hand_out(
    path: Path,
    database: Database,
    responses: Responses,
    question: Question,
    rows: list[int],
    sender: str,
    recipient: str,
) -> None:
    """Write a hand-out. It is made anew and not cut from a copy, so nothing else is left in its bytes."""
    check_unused(path)
    answers, rubric = question.history.answers(), question.rubric.for_rows(rows, responses)
    if not rows:
        raise GrayzoneError("A hand-out needs at least one row.")
    if not answers.own_classes:
        raise GrayzoneError("Add the question's classes first, so that everyone labels by the same ones.")
    reference = [rubric.reference] if rubric.reference else []
    pair = PairColumns(RIVAL) if responses.has_pairs else None
    columns = distinct_names([*TRANSCRIPT_PARTS, *([RIVAL] if pair else []), *reference])
    roles = *TRANSCRIPT_PARTS[:2], None, *TRANSCRIPT_PARTS[2:]
    file = SourceFile(_FILE_NAME, Path(_FILE_NAME), tuple(columns), *roles, (), pair)
    origin = project_identity(database), rows, rubric.to_json()
    with Database.create(path) as theirs:
        theirs.author = sender
        add_responses(theirs, ((file, _cells(responses[row], reference, is_pair=bool(pair))) for row in rows))
        questions = Questions(theirs, len(rows))
        # Renamed, since `add` would take a title such as "refusal" for the preset.
        questions.add(_FILE_NAME)
        questions.rename(rubric.title)
        uids = question.identities.firsts()
        questions.current.identities.adopt(None, uids[None])
        with questions.current.history.step("Start the question", fixed=True) as step:
            if str(answers.kind):
                step.put_kind(answers.kind)
            for each in answers.own_classes:
                step.put_class(each)
                questions.current.identities.add(each.id, uids[each.id])
                # A no to a tag is also one to those that have been merged into it.
                for merged in answers.parts.get(each.name, answers).tag_ids - {each.id}:
                    questions.current.identities.add(each.id, uids[merged])
            step.put_guidance(rubric.guidance)
        questions.current.set_reference(columns[-1] if reference else None)
        if shown := {example.label for example in rubric.examples}:
            with questions.current.step_with_classes("Pin the examples", shown, fixed=True) as (step, ids):
                for example in rubric.examples:
                    step.put_example(None, ids[example.label], asdict(example))
        HandOut(sender, recipient, *origin).store(theirs)


def check_unused(path: Path) -> None:
    """Refuse a name that is taken, since that file may be one that a colleague has labeled."""
    with file_errors(f"write {path}"):
        if path.exists():
            raise GrayzoneError(f"{path} already exists, and may hold someone's labels. Choose another name.")


def names_in_files(people: Sequence[str]) -> dict[str, str]:
    """Return how a file's name spells each person's name."""
    names = [checked_name(name, "labeler") for name in people]
    safe = {name: re.sub(r"[^\w .-]", "_", name) for name in names}
    # On macOS and Windows, names that differ only in case are one file.
    if not names or len({own.casefold() for own in safe.values()}) < len(names):
        raise GrayzoneError("Name each labeler once.")
    return safe


def unused_paths(folder: Path, stem: str, names: dict[str, str]) -> dict[str, Path]:
    """Return a path for each person. A later round is numbered, since earlier files may hold labels."""
    number = 1
    while True:
        ending = f" ({number}){SUFFIX}" if number > 1 else SUFFIX
        paths = {name: folder / portable(f"{stem} for {own}{ending}") for name, own in names.items()}
        if not any(path.exists() for path in paths.values()):
            return paths
        number += 1


def dealt(rows: Sequence[int], people: int, overlap: int, *, in_order: bool, seed: int) -> list[list[int]]:
    """Return each person's rows: the `overlap` that all get, then a share of the rest.

    Unless they stay `in_order`, the rows are shuffled, since their order could tell what they are.
    """
    if (
        isinstance(overlap, bool)
        or not isinstance(overlap, int | np.integer)
        or not 0 <= overlap <= len(rows)
    ):
        raise GrayzoneError(f"The overlap is a number of rows from 0 to {len(rows):,}, but got {overlap!r}.")
    if not overlap and len(rows) < people:
        raise GrayzoneError(f"There are more labelers than the {len(rows):,} rows.")
    order = np.array(rows, dtype=int) if in_order else np.random.default_rng(seed).permutation(rows)
    return [[*order[:overlap].tolist(), *own.tolist()] for own in np.array_split(order[overlap:], people)]


def _cells(response: Response, reference: list[str], *, is_pair: bool) -> list[str]:
    turns = [
        {key: text for key, text in turn._asdict().items() if text or key != "after"}
        for turn in response.history
        if turn.after != RIVAL
    ]
    history = json.dumps(turns, ensure_ascii=False) if turns else ""
    return [
        response.text,
        response.prompt,
        response.system,
        history,
        *([response.rival or ""] if is_pair else []),
        *(response.cells.get(x, "") for x in reference),
    ]
