"""What a run of graders did, and its summary."""

from dataclasses import dataclass, field

from grayzone.display import displayed
from grayzone.grading.llm_graders.forms import Form
from grayzone.grading.opinions import held_back_in_words
from grayzone.store.responses import Responses
from grayzone.store.scores import Score
from grayzone.strings import counted

_ROWS_NAMED = 5


@displayed
@dataclass
class Graded:
    """What a run did."""

    scored: int = 0
    missing: int = 0
    submitted: int = 0
    waiting: int = 0
    last_problem: str = ""
    misquoted: int = 0
    """How many verdicts' reasons quote words that are not there."""
    held_back: int = 0
    in_parts: int = 0
    misquoted_rows: list[int] = field(default_factory=list)
    given_up: list[str] = field(default_factory=list)
    """The models whose answers were of no use, so that their other rows were not sent."""

    @property
    def has_failed(self) -> bool:
        """Whether a model was given up, or no row that was asked about has a score or may still get one."""
        return bool(self.given_up or (self.missing and not (self.scored or self.submitted or self.waiting)))

    def count(self, scores: list[Score], form: Form, responses: Responses) -> None:
        if rows := [s.row for s in scores if s.reasoning and form.misquotes(responses[s.row], s)]:
            self.misquoted += len(rows)
            self.misquoted_rows = sorted({*self.misquoted_rows, *rows})
        self.in_parts += sum(score.parts > 0 for score in scores)
        problems = [score.problem for score in scores if score.is_missing]
        self.scored, self.missing = self.scored + len(scores) - len(problems), self.missing + len(problems)
        self.last_problem = problems[-1] if problems else self.last_problem

    def __str__(self) -> str:
        summary = f"Stored {counted(self.scored, 'score')}.{self._shortfalls()}"
        if rows := self.misquoted_rows:
            named = ", ".join(f"row {row}" for row in rows[:_ROWS_NAMED])
            summary += f" In {counted(len(rows), 'row')}, the grader quotes words that are not there: {named}"
            summary += " and others. The query misquoted:* finds them." if rows[_ROWS_NAMED:] else "."
        if self.held_back:
            summary += f" {held_back_in_words(self.held_back)}"
        if self.submitted:
            summary += f" Submitted {counted(self.submitted, 'request')} as a batch."
        if self.waiting or self.submitted:
            summary += f" {self.waiting + self.submitted:,} wait in batches: collect them within 30 days."
        return summary

    def _shortfalls(self) -> str:
        summary = ""
        if self.in_parts:
            summary += f" Read {counted(self.in_parts, 'long transcript')} in parts."
        if self.missing:
            summary += f" {self.missing:,} are missing, and a rerun asks for them again. {self.last_problem}"
        for model in self.given_up:
            summary += f" No more rows were sent to {model}, since one answer after another was of no use."
        return summary
