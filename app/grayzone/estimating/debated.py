"""Which of the verdicts behind a report followed a debate."""

from collections.abc import Sequence
from dataclasses import dataclass

from grayzone.arrays import Bools
from grayzone.llm.conditions import DEBATE, SPEAKING_ORDERS
from grayzone.store.answers import Answers, Source
from grayzone.store.question import Question
from grayzone.store.scores import Grader
from grayzone.strings import counted


@dataclass(frozen=True)
class DebatedGrader:
    name: str
    condition: str
    debaters: list[str]


@dataclass(frozen=True)
class Debated:
    """The labels and graders that followed a debate.

    `audit_labels` are among the `hand_labels`, and `debaters` argued before those.
    """

    hand_labels: int
    audit_labels: int
    debaters: list[str]
    graders: list[DebatedGrader]

    @classmethod
    def of(cls, question: Question, answers: Answers, rows: Bools, informing: Sequence[Grader]) -> "Debated":
        by_hand = rows & (answers.sources == Source.HAND.value)
        heard = {
            r: own for r, own in question.debates.before_labels().items() if r < len(rows) and by_hand[r]
        }
        return cls(
            len(heard),
            len(heard.keys() & {row for drawn in question.audits.rows() for row in drawn}),
            sorted({model for own in heard.values() for model in own}),
            [
                DebatedGrader(each.name, each.condition, each.details.get("debaters", [each.model]))
                for each in informing
                if each.condition in SPEAKING_ORDERS
            ],
        )

    def __str__(self) -> str:
        said = []
        if self.hand_labels:
            said.append(
                f"{counted(self.hand_labels, 'hand label')} ({self.audit_labels or 'none'} in an audit) "
                f"followed a debate on that response, argued by {' and '.join(self.debaters)}."
            )
        for each in self.graders:
            heard = "a debate" if each.condition == DEBATE else "an advocate for each side"
            said.append(
                f"The grader {each.name} judged after {heard}, argued by {' and '.join(each.debaters)}."
            )
        return " ".join(said)
