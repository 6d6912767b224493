"""Each grader's opinions as arrays, and which of them a question's model may use."""

import threading
import zlib
from dataclasses import replace

import numpy as np

from grayzone.arrays import Ints
from grayzone.grading.orders import joined_opinion, joined_score, with_orders_joined
from grayzone.sources.grader_columns import may_be_read_otherwise, read_opinion, read_tags, reasons_column
from grayzone.sources.winners import as_sides, winners_in
from grayzone.store.columns import read_column
from grayzone.store.kinds import Pair, Tags
from grayzone.store.opinions import Aids, Opinion, is_yes_or_no, plain_verdict
from grayzone.store.question import Question
from grayzone.store.readings.column import Column
from grayzone.store.renamed_tags import RenamedTags, verdicts_today
from grayzone.store.responses import Responses
from grayzone.store.scores import COLUMN, Grader, Score, Scores

NOT_GRADED = "Not graded."
_HeldBack = tuple[Ints | None, int | None]


class Opinions:
    """Reads opinions from the project once, and again when they have changed. Threads may share it."""

    def __init__(self, responses: Responses, scores: Scores) -> None:
        self._responses, self._scores = responses, scores
        self._lock = threading.Lock()
        self._kept: dict[tuple[int, bool], tuple[object, Opinion]] = {}
        self._held: dict[tuple[int, int], tuple[object, _HeldBack]] = {}
        self._named: dict[str, set[str]] = {}

    def graders(self, question: Question) -> list[Grader]:
        """Return a question's graders as users see them, with a judge's two orders as one."""
        return with_orders_joined(self._scores.graders(question.id), question.kind)

    def of(self, grader: Grader, question: Question, *, usable: bool = False) -> Opinion:
        """Return a grader's opinions, or those `usable` by the model. Verdicts go by today's class names."""
        if question.tag:
            return self.of(grader, question.whole, usable=usable).of_tag(question.tag)
        if grader.orders:
            return joined_opinion(grader.name, *(self.of(x, question, usable=usable) for x in grader.orders))
        names, state = self._state(grader, question)
        before_audit, checksum = self._held_back_from(grader, question) if usable else (None, None)
        with self._lock:
            kept = self._kept.get(key := (grader.id, checksum is not None))
            if kept is None or kept[0] != (state, checksum):
                kept = self._kept[key] = (state, checksum), self._read(grader, question, names, before_audit)
            return kept[1]

    def on_row(self, grader: Grader, question: Question, row: int) -> Score:
        """Return what the grader said of one row, with its reasons."""
        question = question.whole
        if grader.orders:
            first, second = (self.on_row(each, question, row) for each in grader.orders)
            return joined_score(first, second)
        if grader.kind == COLUMN:
            cells, column = self._responses[row].cells, grader.details["column"]
            reasons = cells.get(reasons_column(column, list(cells)) or "", "")
            said = cells.get(column, "")
            if isinstance(question.kind, Pair) and (own := self.of(grader, question)).verdicts[row] >= 0:
                said = own.words[own.verdicts[row]]
            return Score(row, None, "" if said else "Empty.", {}, "", said, reasons)
        score = self._scores.latest(grader, row) or Score(row, None, NOT_GRADED)
        return replace(score, verdict=verdicts_today(question, grader, [score.verdict])[0])

    def informing(self, question: Question) -> list[Grader]:
        """Return the stored graders that inform the model. A column does not while it gives labels."""
        wanted = self._scores.informing(question.id)
        graders = [grader for grader in self._scores.graders(question.id) if grader.id in wanted]
        return [grader for grader in graders if not _gave_labels(grader, question)]

    def held_back(self, grader: Grader, question: Question) -> int:
        """Return how many of the grader's opinions the model may not use yet."""
        return int(self.of(grader, question).present.sum() - self.usable(grader, question).present.sum())

    def usable(self, grader: Grader, question: Question) -> Opinion:
        return self.of(grader, question, usable=True)

    def aids(self, question: Question) -> Aids:
        if question.tag:
            return self.aids(question.whole).of_tag(question.tag)
        graders = self.informing(question)
        states = tuple(
            (x.id, self._held_back_from(x, question)[1], self._state(x, question)[1]) for x in graders
        )
        opinions = (self.usable(grader, question) for grader in graders)
        reference = question.reference
        key = (states, reference) if states or reference else None
        return Aids(tuple(each for each in opinions if each.present.any()), reference, key)

    def _held_back_from(self, grader: Grader, question: Question) -> _HeldBack:
        """Return for each row the audit after whose draw opinions are ignored, or 0, and a checksum.

        Had a grader read an audit's rows but not the rows that they stand for, the audit would measure a
        better model than the export's. So what it says after a draw counts once it has read the whole group.
        """
        if grader.kind == COLUMN or not (draws := question.audits.draws()):
            return None, None
        key, state = (grader.id, question.id), (self._scores.newest_id(grader), draws)
        if (kept := self._held.get(key)) and kept[0] == state:
            return kept[1]
        first, last = self._scores.attempts(grader)
        limits = np.full(len(first), np.inf)
        # The newest comes first, since an opinion that it holds back is also missing for earlier ones.
        for audit, _ in reversed(draws):
            strata = question.audits.strata_of(audit)
            limits[(strata >= 0) & np.isin(strata, np.unique(strata[~(first < limits)]))] = audit
        audits = np.where(last >= limits, limits, 0).astype(np.int32)
        held = (audits, zlib.crc32(audits.tobytes())) if audits.any() else (None, None)
        self._held[key] = state, held
        return held

    def _state(self, grader: Grader, question: Question) -> tuple[dict[str, str], object]:
        """Return the present names of its verdicts, and a value that differs once its opinions do."""
        if isinstance(question.kind, Tags):
            followed = RenamedTags.of(question, grader.details.get("class_ids"))
            named = (*(each.name for each in question.classes), *question.history.class_ids_by_name())
            telling = {
                name: name
                for name in named
                if plain_verdict(name) in self._names_in(grader)
                or may_be_read_otherwise(name)
                or is_yes_or_no(name)
            }
            return telling, (followed, *telling, self._scores.newest_id(grader))
        if grader.kind == COLUMN:
            classes = (each.name for each in question.classes)
            # Other classes leave the opinions as they are, and must not make the model start afresh.
            telling = {name: name for name in classes if may_be_read_otherwise(name)}
            return telling, (*telling, isinstance(question.kind, Pair))
        names = question.current_names(ids) if (ids := grader.details.get("class_ids")) else {}
        return names, (self._scores.newest_id(grader), tuple(names.items()))

    def _names_in(self, grader: Grader) -> set[str]:
        """Return the names that a column lists. A tag that it never names cannot change how it is read."""
        if grader.kind == COLUMN and grader.column not in self._named:
            lists = read_tags(read_column(self._responses, grader.column))
            self._named[grader.column] = set(map(plain_verdict, lists.tags or ()))
        return self._named.get(grader.column, set())

    def _read(
        self, grader: Grader, question: Question, names: dict[str, str], before_audit: Ints | None
    ) -> Opinion:
        if isinstance(question.kind, Tags) and (grader.kind == COLUMN or grader.gives_verdicts):
            lists = self._lists(grader, list(names), before_audit)
            return RenamedTags.of(question, grader.details.get("class_ids")).followed(lists)
        if grader.kind == COLUMN:
            column = read_column(self._responses, grader.column)
            opinion = replace(read_opinion(column, list(names)), name=grader.name)
            is_pair = isinstance(question.kind, Pair)
            return as_sides(opinion, winners_in(self._responses, grader.column).names) if is_pair else opinion
        values = self._scores.values(grader, before_audit)
        if not grader.gives_verdicts:
            return Opinion.of_scores(grader.name, grader.column, values)
        verdicts = [names.get(each, each) for each in self._scores.texts(grader, "verdict", before_audit)]
        return Opinion.of_verdicts(grader.name, grader.column, verdicts, values, exact=True)

    def _lists(self, grader: Grader, tags: list[str], before_audit: Ints | None) -> Opinion:
        """Return a grader's lists of tags, in its own names."""
        if grader.kind == COLUMN:
            return replace(read_tags(read_column(self._responses, grader.column), tags), name=grader.name)
        verdicts = self._scores.texts(grader, "verdict", before_audit)
        if not (asked := grader.details.get("class_ids")):
            return replace(read_tags(Column.of(grader.column, verdicts), tags), name=grader.name)
        said = Opinion.of_verdicts(grader.name, grader.column, verdicts, exact=True)
        return replace(said, tags=tuple(asked), sureness=self._scores.sureness(grader, before_audit))


def held_back_in_words(count: int) -> str:
    return (
        f"Given after an audit, {count:,} of its verdicts inform the model only once it has read all the "
        "rows that the audit drew from."
    )


def _gave_labels(grader: Grader, question: Question) -> bool:
    return grader.kind == COLUMN and grader.details["column"] in question.history.answers().imported_from
