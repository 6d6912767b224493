"""Finding the truth and the scores in a project, or in a plain table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from grayzone.errors import GrayzoneError
from grayzone.grading.auroc.results import Scored
from grayzone.grading.auroc.truth import LABEL_COLUMN, Truth, column_truth, project_truth
from grayzone.sources.exports.writing import is_export_column
from grayzone.sources.numbers import as_numbers, read_numbers
from grayzone.sources.read import read_table
from grayzone.sources.tables.pairs import PAIR_COLUMN
from grayzone.store.answers import Answers, Source
from grayzone.store.responses import Responses
from grayzone.store.scores import SCORE_PREFIX, Scores


@dataclass(frozen=True)
class ScoreSource:
    """A project or a table. `truth` takes a column and its positive value."""

    columns: list[str]
    column: Callable[[str], list[str]]
    graders: dict[str, Scored]
    truth: Callable[[str, str], Truth]

    def score(self, name: str) -> Scored:
        """A column or a grader. A minus in front negates it."""
        for plain, sign in ((name, 1), (name.removeprefix("-"), -1)):
            if plain in self.columns:
                return Scored(name, sign * read_numbers(self.column(plain), plain))
            if found := self.graders.get(plain) or self.graders.get(plain.removeprefix(SCORE_PREFIX)):
                return Scored(name, sign * found.values, found.grader)
        known = ", ".join([*self.graders, *numeric_columns(self.columns, self.column)]) or "none"
        raise GrayzoneError(f"There is no grader or column {name!r}. The possible scores are: {known}.")

    def usual_scores(self, without: Sequence[str | None]) -> list[Scored]:
        if self.graders:
            return list(self.graders.values())
        others = [name for name in self.columns if name not in (*without, PAIR_COLUMN)]
        if names := numeric_columns(others, self.column):
            return [self.score(name) for name in names]
        raise GrayzoneError("There are no scores: no grader has run, and no other column is numeric.")


def numeric_columns(names: Sequence[str], column: Callable[[str], list[str]]) -> list[str]:
    read = ((name, as_numbers(column(name))) for name in names if not is_export_column(name))
    return [name for name, numbers in read if numbers is not None and not np.isnan(numbers).all()]


def project_source(
    responses: Responses, answers: Answers, scores: Scores, added: Sequence[str]
) -> ScoreSource:
    """`added` names the numeric columns that count as graders."""
    graders = {g.name: Scored(g.name, scores.values(g), g) for g in scores.graders()}
    for name in added:
        graders.setdefault(name, Scored(name, read_numbers(responses.column(name), name)))
    return ScoreSource(
        responses.other_columns, responses.column, graders, partial(project_truth, responses, answers)
    )


def file_source(path: Path) -> ScoreSource:
    table = read_table(path)

    def column(name: str) -> list[str]:
        if name not in table.columns:
            raise GrayzoneError(f"There is no column {name!r}. The columns are: {', '.join(table.columns)}.")
        at = table.columns.index(name)
        return [row[at] for row in table.rows]

    def truth(name: str, positive: str) -> Truth:
        cells = column(name)
        if name == LABEL_COLUMN and "gz_source" in table.columns:
            read = Source.HAND.word, Source.IMPORTED.word
            cells = [
                c if source in read else "" for c, source in zip(cells, column("gz_source"), strict=True)
            ]
        return column_truth(
            cells, column(PAIR_COLUMN) if PAIR_COLUMN in table.columns else None, name, positive
        )

    names = {each.removeprefix(SCORE_PREFIX): each for each in table.columns if each.startswith(SCORE_PREFIX)}
    graders = {name: Scored(name, read_numbers(column(each), each)) for name, each in names.items()}
    return ScoreSource(table.columns, column, graders, truth)
