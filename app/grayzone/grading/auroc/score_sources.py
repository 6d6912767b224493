"""Finding the truth and the scores in a project, or in a plain table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from grayzone.errors import GrayzoneError
from grayzone.grading.auroc.results import Scored
from grayzone.grading.auroc.truth import LABEL_COLUMN, Truth, column_truth, project_truth
from grayzone.grading.opinions import Opinions
from grayzone.sources.clusters import pairs_or_conversations
from grayzone.sources.exports.writing import is_export_column
from grayzone.sources.grader_columns import checked_opinion, read_opinion
from grayzone.sources.numbers import as_numbers, is_number
from grayzone.sources.read import read_table
from grayzone.sources.tables.pairs import PAIR_COLUMN
from grayzone.store.answers import Source
from grayzone.store.opinions import Opinion
from grayzone.store.question import Question
from grayzone.store.responses import Responses
from grayzone.store.scores import COLUMN, SCORE_PREFIX, VERDICT_PREFIX, Grader, Scores


@dataclass(frozen=True)
class ScoreSource:
    """A project or a table. `truth` takes a column and its positive value."""

    columns: list[str]
    column: Callable[[str], list[str]]
    graders: dict[str, tuple[Opinion, Grader | None]]
    truth: Callable[[str, str], Truth]

    def score(self, name: str, positive: str) -> Scored:
        """A column or a grader. A minus in front negates it, and "=VERDICT" says which verdict flags."""
        column, _, verdict = name.rpartition("=")
        readings = (name, 1, positive), (name.removeprefix("-"), -1, positive), (column, 1, verdict)
        for plain, sign, flagging in readings:
            if found := self._find(plain):
                opinion, grader = found
                values, remark = opinion.scores_for(flagging)
                if remark and np.isnan(values).all():
                    raise GrayzoneError(remark)
                return Scored(name, sign * values, grader, remark)
        known = ", ".join(dict.fromkeys([*self.graders, *self._numeric(self.columns)])) or "none"
        raise GrayzoneError(f"There is no grader or column {name!r}. The possible scores are: {known}.")

    def usual_scores(self, positive: str, without: Sequence[str | None]) -> list[Scored]:
        """All graders, or else all numeric columns. Verdicts that say nothing of `positive` are missing."""
        scores = []
        for name, (opinion, grader) in self.graders.items():
            values, remark = opinion.scores_for(positive)
            scores.append(Scored(name, values, grader, remark))
        others = [name for name in self.columns if name not in (*without, PAIR_COLUMN)]
        if scores := scores or [self.score(name, positive) for name in self._numeric(others)]:
            return scores
        raise GrayzoneError("There are no scores: no grader has run, and no other column is numeric.")

    def _find(self, name: str) -> tuple[Opinion, Grader | None] | None:
        if name in self.columns and name not in self.graders:
            cells = self.column(name)
            return (checked_opinion if any(cells) else read_opinion)(name, cells), None
        return self.graders.get(name) or self.graders.get(
            name.removeprefix(SCORE_PREFIX).removeprefix(VERDICT_PREFIX)
        )

    def _numeric(self, names: Sequence[str]) -> list[str]:
        read = ((name, as_numbers(self.column(name))) for name in names if not is_export_column(name))
        return [name for name, numbers in read if numbers is not None and not np.isnan(numbers).all()]


def project_source(
    responses: Responses, scores: Scores, opinions: Opinions, question: Question
) -> ScoreSource:
    def ranking(grader: Grader) -> Opinion:
        """Ratings stay numbers here, even where they name classes."""
        opinion = opinions.of(grader, question)
        if grader.kind == COLUMN and opinion.words and all(map(is_number, opinion.words)):
            return read_opinion(opinion.column, responses.column(opinion.column))
        return opinion

    graders: dict[str, tuple[Opinion, Grader | None]] = {
        grader.name: (ranking(grader), grader) for grader in scores.graders(question.id)
    }
    truth = partial(project_truth, responses, question.history.answers())
    return ScoreSource(responses.other_columns, responses.column, graders, truth)


def file_source(path: Path) -> ScoreSource:
    table = read_table(path)

    def column(name: str) -> list[str]:
        if name not in table.columns:
            raise GrayzoneError(f"There is no column {name!r}. The columns are: {', '.join(table.columns)}.")
        return table.column(name)

    def truth(name: str, positive: str) -> Truth:
        cells, imported = column(name), 0
        if name == LABEL_COLUMN and "gz_source" in table.columns:
            sources, read = column("gz_source"), (Source.HAND.word, Source.IMPORTED.word)
            cells = [cell if source in read else "" for cell, source in zip(cells, sources, strict=True)]
            imported = sources.count(Source.IMPORTED.word)
        pairs = pairs_or_conversations(table.columns, column)
        return replace(column_truth(cells, pairs, name, positive), imported=imported)

    graders: dict[str, tuple[Opinion, Grader | None]] = {
        name.removeprefix(prefix): (read_opinion(name, column(name)), None)
        for name in table.columns
        for prefix in (SCORE_PREFIX, VERDICT_PREFIX)
        if name.startswith(prefix)
    }
    return ScoreSource(table.columns, column, graders, truth)
