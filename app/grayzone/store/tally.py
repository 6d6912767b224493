"""How the answers that several labelers gave one row make its label."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple, TypeAlias

# No class has this id.
NO_CLASS = 0
# Each class id's place among today's classes. A merged class has its heir's, and a deleted one has none.
Places: TypeAlias = Mapping[int, int]


class Source(IntEnum):
    """How a row came by its label."""

    NONE = 0
    HAND = 1
    BULK = 2
    IMPORTED = 3

    @property
    def word(self) -> str:
        """The name in the project file and in exports."""
        return self.name.lower() if self else ""


class AnswerKind(IntEnum):
    """How an answer reached the project. The values are stored."""

    GIVEN = 0
    CARRIED = 1  # It came in with its row, or from format 1.
    RETURNED = 2  # A colleague sent it.
    SETTLED = 3  # It was given with the others' in sight, so it decides the row and measures no agreement.
    WITHDRAWN = 4  # It takes back this labeler's answer, and leaves the others'.


class Answer(NamedTuple):
    """One labeler's class for one row."""

    labeler: str
    class_id: int
    source: int
    kind: int


@dataclass(eq=False)
class Tally:
    """All answers on a row, by labeler, in the order in which they first answered.

    `first` has each one's answer as it stood when the row had a second labeler. Only those count as
    agreement. `later` has the labelers who answered after the `settlement`.
    """

    answers: dict[str, Answer] = field(default_factory=dict)
    first: dict[str, Answer] = field(default_factory=dict)
    settlement: Answer | None = None
    later: tuple[str, ...] = ()
    bulk: Answer | None = None

    def copy(self) -> "Tally":
        return Tally(dict(self.answers), dict(self.first), self.settlement, self.later, self.bulk)

    @property
    def is_shared(self) -> bool:
        return len(self.first) > 1 or self.settlement is not None

    def add(self, answer: Answer) -> None:
        name = answer.labeler
        if answer.kind == AnswerKind.WITHDRAWN:
            self._withdraw(answer)
        elif answer.class_id == NO_CLASS or answer.source == Source.BULK:
            self.answers, self.settlement, self.later = {}, None, ()
            self.bulk = None if answer.class_id == NO_CLASS else answer
        elif answer.kind == AnswerKind.SETTLED and (self.settlement or self.answers.keys() - {name}):
            self.settlement, self.later = answer, ()
        else:
            is_repeat = answer.kind == AnswerKind.RETURNED and self.answers.get(name) == answer
            if self.settlement and not is_repeat:
                self.later += (name,)
            self.answers[name], self.bulk = answer, None
            # Clearing a row does not make whoever labels it next forget the answers that were sent in.
            was_sent = any(each.kind == AnswerKind.RETURNED for each in self.first.values())
            if not (was_sent and answer.kind in (AnswerKind.GIVEN, AnswerKind.SETTLED)):
                self.first.setdefault(name, answer)
        if len(self.first) < 2:
            self.first = dict(self.answers)

    def counted(self, places: Places) -> list[Answer]:
        """Return the answers that make the row's label: a settlement alone, or else everyone's."""
        if self.settlement and self.settlement.class_id in places:
            return [self.settlement]
        return [each for each in self.answers.values() if each.class_id in places]

    def decide(self, places: Places, *, averaged: bool = False) -> tuple[Answer | None, bool]:
        """Return the answer that is the row's label, and whether the row is disputed. A tie has no label.

        Ratings are `averaged`: the label is the step nearest their mean, and one step apart is no dispute.
        """
        answers, leeway = self.counted(places), int(averaged)
        if (settled := self.settlement) and settled.class_id in places:
            place = places[settled.class_id]
            later = (each.class_id for name, each in self.answers.items() if name in self.later)
            return settled, any(abs(places.get(each, place) - place) > leeway for each in later)
        # Labels given by hand come first, since an import never replaces one.
        answers.sort(key=lambda each: each.source != Source.HAND)
        votes = Counter(places[each.class_id] for each in answers)
        if len(votes) < 2:
            return answers[0] if answers else self.bulk, False
        if averaged:
            return _nearest_to_mean(answers, places), max(votes) - min(votes) > leeway
        by_hand = Counter(places[each.class_id] for each in answers if each.source == Source.HAND)
        *_, second, best = sorted((by_hand[place], count, place) for place, count in votes.items())
        if best[:2] == second[:2]:
            return None, True
        return next(each for each in answers if places[each.class_id] == best[2]), True

    def _withdraw(self, answer: Answer) -> None:
        self.answers.pop(answer.labeler, None)
        if self.settlement and self.settlement.labeler == answer.labeler:
            self.settlement, self.later = None, ()
        if answer.source == Source.IMPORTED:
            # The column turned out to be a grader's, so it never was a labeler.
            self.first.pop(answer.labeler, None)
        elif self.settlement and not self.answers:
            self.answers[self.settlement.labeler], self.settlement = self.settlement, None


def _nearest_to_mean(answers: list[Answer], places: Places) -> Answer:
    """Return the step nearest the ratings' mean. Halves go toward the first rating, and so not always up."""
    steps = [places[each.class_id] for each in answers]
    mean = sum(steps) / len(steps)
    nearest = min(places, key=lambda own: (abs(places[own] - mean), abs(places[own] - steps[0])))
    return answers[0]._replace(class_id=nearest)
