"""Reading rows that come with their right answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grayzone.errors import GrayzoneError
from grayzone.sources.choices import Choices
from grayzone.sources.doubts import check_has_response
from grayzone.sources.input_table import Input
from grayzone.sources.inputs import read_inputs
from grayzone.sources.label_columns import fixed_answers
from grayzone.sources.roles import find_column, guess_roles, require_response
from grayzone.sources.winners import as_sides, read_winners
from grayzone.store.kinds import Pair, QuestionKind
from grayzone.store.opinions import Opinion
from grayzone.store.points import Transcript
from grayzone.store.turns import with_rival


@dataclass(frozen=True)
class Case:
    """A row with its right answer."""

    transcript: Transcript
    truth: str
    aids: dict[str, str]
    """Its cells in the graders' columns and the reference."""
    models: tuple[str, str] = ("", "")
    """The models that gave a pair's A and B."""


def read_cases(paths: Sequence[Path], told: Choices, aids: Sequence[str], kind: QuestionKind) -> list[Case]:
    """Read the rows, with the answers in `told.labels`. Each of the columns `aids` must be in some file."""
    cases: list[Case] = []
    lacking: dict[str, GrayzoneError] = {}
    seen: set[str] = set()
    for given in read_inputs(paths, replace(told, is_pair=isinstance(kind, Pair) or None)):
        if given.doubt:
            raise GrayzoneError(given.doubt)
        table, roles = given.table, guess_roles(given.table, given.roles)
        check_has_response(table, roles, told)
        parts = require_response(table, roles), roles.prompt, roles.system, roles.history
        rival, model_a, model_b = given.pair or (None, None, None)
        if not (truth := roles.labels):
            raise GrayzoneError("Name the column of answers with --truth, or truth in Python.")
        if truth in (*parts, rival, model_a, model_b):
            raise GrayzoneError(f"The column {truth!r} cannot be both the truth and what is read.")
        found = {}
        for name in aids:
            try:
                found[name] = find_column(table, name)
            except GrayzoneError as error:
                lacking.setdefault(name, error)
        seen.update(found)
        if truth in found.values():
            raise GrayzoneError(f"The column {truth!r} cannot be both the truth and a grader or reference.")
        answers = fixed_answers(given, truth, kind) if kind.classes else table.column(truth)
        said = {name: _said(given, column, parts[0]) for name, column in found.items()}
        for row, (record, answer) in enumerate(zip(table.rows, answers, strict=True)):
            cells: dict[str | None, str] = dict(zip(table.columns, record, strict=True))
            own = {name: column[row] for name, column in said.items()}
            transcript = Transcript(*(cells.get(name, "") for name in parts))
            if rival:
                transcript = transcript._replace(history=with_rival(transcript.history, cells[rival]))
            cases.append(
                Case(transcript, answer.strip(), own, (cells.get(model_a, ""), cells.get(model_b, "")))
            )
    for name in set(aids) - seen:
        raise lacking[name]
    return cases


def _said(given: Input, column: str, response: str) -> Sequence[str]:
    """Return a column's cells. Those that name the winners of pairs are read as a project reads them."""
    cells = given.table.column(column)
    if not given.pair:
        return cells
    models = [given.table.column(name) for name in given.pair[1:] if name]
    winners, plain = (
        read_winners(cells, (response, given.pair.rival), models).names,
        Opinion.of_verdicts("", "", cells),
    )
    return cells if as_sides(plain, winners) is plain else winners
