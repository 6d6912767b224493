"""Which of the audits' answers count, and which labels are older than the rubric."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from grayzone.arrays import Bools
from grayzone.stats.weights import Sample, Weights
from grayzone.store.answers import Answers
from grayzone.store.kinds import Tags
from grayzone.store.question import Question


class AuditRecord:
    """What the project holds of a question's audits and rubrics. It is read once, for all tags."""

    def __init__(self, question: Question) -> None:
        self.history, self.today = question.history, question.meaning
        self.drawn, self.meanings = question.audits.samples(), self.history.meanings()
        rows = [row for each in self.drawn for row in each.rows.tolist()]
        self.first_steps = self.history.reading_steps(rows)
        self.last_steps = self.history.reading_steps(
            rows if isinstance(question.whole.kind, Tags) else [], last=True
        )
        self.awaited = sorted(set(question.audits.awaited()))
        self.births = self.history.births()
        self._weights: dict[tuple[tuple[int, int], ...], Weights] = {}

    def weights(self, begun: dict[int, Sample], row_count: int) -> Weights:
        """Return the weights of the audits' starts. Tags that were read equally far share them."""
        key = tuple((number, len(each.rows)) for number, each in begun.items())
        if key not in self._weights:
            self._weights[key] = Weights.of(list(begun.values()), row_count)
        return self._weights[key]


@dataclass(frozen=True, eq=False)
class AuditAnswers:
    """The audits as far as they were worked through, with their `numbers` and the steps of their `starts`.

    `outdated` rows were read before one of the `late_classes` was there to choose or, if `is_reworded`,
    under other definitions or guidance. They say nothing about today's rubric.
    """

    samples: list[Sample]
    numbers: list[int]
    starts: list[int]
    outdated: Bools
    late_classes: list[str]
    is_reworded: bool
    record: AuditRecord
    reworded_steps: set[int]

    @classmethod
    def of(cls, question: Question, answers: Answers, record: AuditRecord | None = None) -> Self:
        record = record or AuditRecord(question)
        history, read, today = record.history, answers.read, record.today
        if answers.tag_ids:
            today = today._replace(
                definitions={x: y for x, y in today.definitions.items() if x in answers.tag_ids}
            )
        drawn, meanings, first_steps = record.drawn, record.meanings, record.first_steps
        # A tag that is kept from notes comes with its yeses, which are no sample.
        tag_births = {record.births.get(each) for each in answers.tag_ids}
        kept = [row for row, step in record.last_steps.items() if step in tag_births]
        begun = {at: part for at, each in enumerate(drawn) if (part := each.reached(read, kept)).rounds}
        steps = {at: {first_steps[row] for row in drawn[at].rows if row in first_steps} for at in begun}

        def read_only_in(stale: set[int]) -> Bools:
            older = np.zeros_like(read)
            for part in answers.parts.values() if stale else ():
                older |= part.read & ~history.read_outside(stale, part)
            return older

        reworded = meanings.steps_unless(lambda then: not then.is_reworded_in(today))
        outdated = read_only_in(reworded)
        if outdated.any() and not any(own & reworded for own in steps.values()):
            # For labels that came with their file, the definitions are often written down later.
            replaced = meanings.steps_unless(lambda then: not then.filled_from(today).is_reworded_in(today))
            outdated &= ~answers.came_with_file | read_only_in(replaced)
        is_reworded, late_classes, births = bool(outdated.any()), [], record.births
        # A row is unread for a later tag, so only other classes can be late.
        for each in () if answers.tag_ids or isinstance(answers.kind, Tags) else answers.classes:
            lacking = meanings.steps_unless(lambda then, own=each.id: own in then.definitions)  # type: ignore[misc]
            # A script that answers an audit adds each class as it first needs it, with all of them in mind.
            knowing = [at for at in begun if births.get(each.id) in steps[at]]
            if any(steps[at] & lacking for at in begun if at not in knowing):
                older = read_only_in(lacking)
                for at in knowing:
                    older[drawn[at].rows] = False
                if older.any():
                    outdated |= older
                    late_classes.append(each.name)
        starts = [min(own, default=0) for own in steps.values()]
        numbers = [at + 1 for at in begun]
        return cls(
            list(begun.values()), numbers, starts, outdated, late_classes, is_reworded, record, reworded
        )

    @cached_property
    def weights(self) -> Weights:
        return self.record.weights(dict(zip(self.numbers, self.samples, strict=True)), len(self.outdated))

    @property
    def newest_step(self) -> int:
        """The last step that gave labels under today's definitions and guidance."""
        return max(set[int]().union(*self.record.meanings.steps.values()) - self.reworded_steps, default=0)

    def outdated_rows(self) -> list[int]:
        """Return the outdated rows, the audits' first and in their order."""
        rows = [*(row for each in self.samples for row in each.rows.tolist()), *np.flatnonzero(self.outdated)]
        return [int(row) for row in dict.fromkeys(rows) if self.outdated[row]]
