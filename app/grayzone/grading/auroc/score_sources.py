"""Finding the truth and the scores in a project, or in a plain table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from grayzone.errors import GrayzoneError
from grayzone.grading.auroc.results import Scored
from grayzone.grading.auroc.truth import (
    LABEL_COLUMN,
    ReadLists,
    Truth,
    column_truth,
    lists_under,
    lists_with_others,
    project_truth,
)
from grayzone.grading.opinions import Opinions
from grayzone.grading.ratings import Ratings
from grayzone.sources.clusters import pairs_or_conversations
from grayzone.sources.exports.labeler_columns import GIVEN_COLUMN, LABEL_PREFIX, PARTLY
from grayzone.sources.exports.writing import is_export_column
from grayzone.sources.grader_columns import checked_opinion, possible_graders, read_opinion, read_tags
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.read import read_table
from grayzone.sources.roles import Roles
from grayzone.sources.tables.pairs import PAIR_COLUMN
from grayzone.store.answers import Source
from grayzone.store.columns import read_column
from grayzone.store.kinds import Pair, Scale, Tags
from grayzone.store.opinions import Opinion, places_among
from grayzone.store.question import Question
from grayzone.store.readings.column import Column
from grayzone.store.readings.reading import Reading
from grayzone.store.responses import Responses
from grayzone.store.scores import COLUMN, SCORE_PREFIX, VERDICT_PREFIX, Grader
from grayzone.strings import taken_on_trust


@dataclass(frozen=True)
class ScoreSource:
    """A project or a table. `truth` takes a column and its positive value.

    Where columns list tags, `read_lists` reads them, and `labeled_tags` are those that people's labels name.
    """

    columns: list[str]
    column: Callable[[str], Column]
    graders: dict[str, tuple[Opinion, Grader | None]]
    truth: Callable[[str, str], Truth]
    read_lists: ReadLists | None = None
    labeled_tags: Sequence[str] = ()

    def tags_of(self, truth: str) -> list[str]:
        """Return the tags that a truth speaks of, or refuse one that has none."""
        tags: Sequence[str] | None = self.labeled_tags
        if self.read_lists and truth != LABEL_COLUMN:
            tags = self.read_lists(self.column(truth)).tags
        elif self.read_lists and not tags:
            raise GrayzoneError("There is no AUROC yet, since the labels have no tags.")
        if not tags:
            raise GrayzoneError(
                "Say which value of the truth is positive. That can be left out only where the truth lists "
                "tags, under a question of tags or with --question tags."
            )
        return list(tags)

    def score(self, name: str, positive: str) -> Scored:
        """Find a column or a grader. A minus in front negates it, and "=VERDICT" says which verdict flags."""
        column, _, verdict = name.rpartition("=")
        readings = (name, 1, positive), (name.removeprefix("-"), -1, positive), (column, 1, verdict)
        for plain, sign, flagging in readings:
            if found := self._find(plain):
                opinion, grader = found
                # A minus already says which end of the numbers flags.
                is_settled = sign < 0 and not opinion.words
                values, remark = (opinion.scores, "") if is_settled else opinion.scores_for(str(flagging))
                if remark and opinion.tags is None and np.isnan(values).all():
                    raise GrayzoneError(remark)
                return Scored(name, sign * values, grader, remark)
        known = ", ".join(dict.fromkeys([*self.graders, *self._numeric(self.columns)])) or "none"
        raise GrayzoneError(f"There is no grader or column {name!r}. The possible scores are: {known}.")

    def usual_scores(self, positive: str, without: Sequence[str | None]) -> list[Scored]:
        """Return all graders, or else all columns that are numeric or list the truth's tags.

        Verdicts that are silent on `positive` are missing.
        """
        scores = []
        for name, (opinion, grader) in self.graders.items():
            values, remark = opinion.scores_for(str(positive))
            scores.append(Scored(name, values, grader, remark))
        others = [name for name in self.columns if name not in (*without, PAIR_COLUMN)]
        if scores := scores or [
            self.score(name, positive) for name in (*self._numeric(others), *self._listing(others, positive))
        ]:
            return scores
        raise GrayzoneError("There are no scores: no grader has run, and no other column is numeric.")

    def _find(self, name: str) -> tuple[Opinion, Grader | None] | None:
        if name in self.columns and name not in self.graders:
            column = self.column(name)
            if self.read_lists and (lists := self.read_lists(column)).tags:
                checked_opinion(column, lists.tags, of_tags=True)
                return lists, None
            return (checked_opinion if any(column.texts) else read_opinion)(column), None
        return self.graders.get(name) or self.graders.get(
            name.removeprefix(SCORE_PREFIX).removeprefix(VERDICT_PREFIX)
        )

    def _listing(self, names: Sequence[str], tag: str) -> list[str]:
        if not (read := self.read_lists):
            return []
        possible = possible_graders([x for x in names if not is_export_column(x)], self.column, of_tags=True)
        # A column that lacks one tag of a table is missing for it, and the others keep their figures.
        tags = [tag, *self.labeled_tags]
        return [
            x for x in possible if any(at >= 0 for at in places_among(read(self.column(x)).tags or (), tags))
        ]

    def _numeric(self, names: Sequence[str]) -> list[str]:
        read = (self.column(name) for name in names if not is_export_column(name))
        return [column.name for column in read if column.is_numeric]


def project_source(responses: Responses, opinions: Opinions, question: Question) -> ScoreSource:
    def ranking(grader: Grader) -> Opinion:
        """Return a grader's opinions. Ratings stay numbers here, even where they name classes."""
        is_column = grader.kind == COLUMN and not isinstance(question.kind, Pair | Tags)
        if is_column and not (own := read_opinion(read_column(responses, grader.column))).words:
            return replace(own, name=grader.name)
        own, kind = opinions.of(grader, question), question.kind
        if isinstance(kind, Scale) and (ratings := Ratings.of(own, kind)).present.any():
            return Opinion.of_scores(own.name, own.column, ratings.numbers)
        return own

    graders: dict[str, tuple[Opinion, Grader | None]] = {
        grader.name: (ranking(grader), grader) for grader in opinions.graders(question)
    }
    truth = partial(project_truth, responses, question)
    tags, column = list(filter(None, question.parts)), cache(partial(read_column, responses))
    return ScoreSource(responses.other_columns, column, graders, truth, lists_under(question), tags)


def file_source(
    path: Path,
    truth_column: str,
    positive: str | None,
    *,
    of_tags: bool = False,
    pointer: Pointer | None = None,
) -> ScoreSource:
    """Read a table. Its lists are tags if it is said to be `of_tags`, or if its truth shows that."""
    table = read_table(path, Roles(pointer.response if pointer else None), pointer)

    def cells_of(name: str) -> list[str]:
        if name not in table.columns:
            raise GrayzoneError(f"There is no column {name!r}. The columns are: {', '.join(table.columns)}.")
        return table.column(name)

    @cache
    def column(name: str) -> Column:
        of_times, _, period = name.rpartition(":")
        if name not in table.columns and of_times in table.columns:
            return column(of_times).by_period(period)
        cells = cells_of(name)
        return Column.of(
            name, cells, Reading().keeping(set(cells)) if name.startswith(VERDICT_PREFIX) else None
        )

    of_tags = of_tags or lists_with_others(column(truth_column), positive)

    @cache
    def truth_in(name: str) -> tuple[Column, str]:
        """Return a column, of an export's labels only what people gave, and what is taken on trust."""
        if name != LABEL_COLUMN or "gz_source" not in table.columns:
            return column(name), ""
        sources, read = cells_of("gz_source"), (Source.HAND.word, Source.IMPORTED.word)
        cells = [cell * (source in read) for cell, source in zip(cells_of(name), sources, strict=True)]
        if of_tags and GIVEN_COLUMN in table.columns:
            rows = zip(cells, cells_of(GIVEN_COLUMN), sources, strict=True)
            cells = [cell or given * (source.removeprefix(PARTLY) in read) for cell, given, source in rows]
        answers = [cells_of(each) for each in table.columns if each.startswith(LABEL_PREFIX)]
        imported = [row for row, source in enumerate(sources) if source == Source.IMPORTED.word]
        agreed = sum(sum(own[row] == cells[row] for own in answers) > 1 for row in imported)
        # An export's labels are classes, whatever they are called.
        return Column.of(name, cells).keeping(set(cells)), taken_on_trust(len(imported), agreed)

    tags = (read_tags(truth_in(truth_column)[0]).tags if of_tags else None) or ()
    read_lists = cache(partial(read_tags, tags=tags)) if of_tags else None

    def truth(name: str, positive: str) -> Truth:
        known, trust = truth_in(name)
        pairs = pairs_or_conversations(table.columns, cells_of)
        return replace(column_truth(known, pairs, positive, read_lists), trust=trust)

    graders: dict[str, tuple[Opinion, Grader | None]] = {
        name.removeprefix(prefix): ((read_lists or read_opinion)(column(name).checked()), None)
        for name in table.columns
        for prefix in (SCORE_PREFIX, VERDICT_PREFIX)
        if name.startswith(prefix)
    }
    return ScoreSource(table.columns, column, graders, truth, read_lists, tags)
