"""How one grader is asked about a row, and how its answer is read."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from grayzone.debate.words.argument import Motion
from grayzone.grading.llm_graders.answer_formats import (
    AnswerFormat,
    Preference,
    Probability,
    Rating,
    Verdict,
    lettered,
)
from grayzone.grading.llm_graders.note_format import NoteFormat, with_quotes_checked
from grayzone.grading.llm_graders.prompts import grading_messages
from grayzone.grading.llm_graders.tag_format import TagList
from grayzone.grading.orders import SWAPPED, split_order
from grayzone.llm.messages import Message
from grayzone.llm.quotes import Mark, check_quotes
from grayzone.llm.reply import Reply
from grayzone.llm.transcripts import as_messages, quotable_turns, transcript_text, without_tags
from grayzone.store.examples import Example
from grayzone.store.kinds import A, B, Pair, Scale, Tags, kind_named
from grayzone.store.response import Response
from grayzone.store.responses import Responses
from grayzone.store.rubrics import Rubric
from grayzone.store.scores import Score
from grayzone.store.turns import ASSISTANT, Turn

_OTHER_SIDE = {A: B, B: A}
_WAS_SWAPPED = "(It saw the sides swapped, so its A is the file’s B.)"
_VERDICTS: dict[type, type[AnswerFormat]] = {Scale: Rating, Pair: Preference, Tags: TagList}


class Attempt(NamedTuple):
    """What came of one request. For `too_long` and `context`, see `Reply`."""

    score: Score
    too_long: bool = False
    context: int = 0


# Sends the messages about one row. It is told whether to leave room for reasons.
Ask: TypeAlias = Callable[[list[Message], bool], Attempt]


class Form:
    """A grader's request. It is made from the grader's stored details, so a batch is read as it was asked."""

    def __init__(self, condition: str, details: dict[str, Any], responses: Responses) -> None:
        self.details, self._responses = details, responses
        self.condition, order = split_order(condition)
        self.is_swapped, self.shows_pairs = order == SWAPPED, responses.has_pairs
        rubric = Rubric.from_json(details["rubric"])
        # The examples picked for this grader join the rubric's pinned ones.
        picked = (Example.of(responses[row], label, rubric.reference) for row, label in details["examples"])
        self._rubric = replace(rubric, examples=(*rubric.examples, *picked))
        self.format = format_of(details)

    @property
    def is_blind(self) -> bool:
        return "blind" in self.condition

    def motion(self, response: Response, sides: list[str]) -> Motion:
        """Return a motion with the rubric and reference that the judge is sent, and no more."""
        template, column = self.details["template"], self.details.get("reference")
        about = "" if "{what_is_graded}" in template else "last reply"
        return replace(
            Motion.about(response, self._rubric.title, sides, about),
            rubric=self._rubric_for(response) if "{rubric}" in template else "",
            reference=response.cells.get(column, "") if column else "",
        )

    def messages(
        self, response: Response, turns: Sequence[Message] | None = None, note: str = "", **slots: str
    ) -> list[Message]:
        """Return the request about a row, or about some `turns` of it, with a `note` after those."""
        slots |= {"rubric": self._rubric_for(response), "choices": lettered(self.format.classes)}
        if response.rival is not None:
            slots["transcript"] = _pair_text(response.turns, self.is_blind, self.is_swapped)
        template, reference = self.details["template"], self.details.get("reference")
        return grading_messages(response, self.condition, template, reference, turns, note, **slots)

    def read(self, response: Response, reply: Reply, request: dict[str, Any], reasons: str = "") -> Score:
        """Read an answer, after any `reasons` that were given apart. A pair's verdict is the file's side."""
        quotable = "\n".join(turn.content for turn in response.turns)
        score = self.format.read(response.row, reply, self.details["method"], quotable)
        verdict, reasons = score.verdict, "" if score.is_missing else reasons or score.reasoning
        if self.format.is_prose:
            reasons = with_quotes_checked(reasons, quotable_turns(response, self.details.get("reference")))
        if self.is_swapped:
            verdict, reasons = _OTHER_SIDE.get(verdict, verdict), reasons and f"{_WAS_SWAPPED} {reasons}"
        return replace(score, verdict=verdict, reasoning=reasons, request=request)

    def misquotes(self, response: Response, score: Score) -> bool:
        """Say whether the reasons quote words that are in neither the transcript nor the reference."""
        turns = quotable_turns(response, self.details.get("reference")) if score.reasoning else []
        return any(span.mark is Mark.UNVERIFIED for span in check_quotes(score.reasoning, turns))

    def _rubric_for(self, response: Response) -> str:
        shown = self._rubric.for_rows([response.row], self._responses).examples
        of_tags = isinstance(self._rubric.kind, Tags)
        examples = [
            labeled_example(
                each, blind=self.is_blind, is_pair=self.shows_pairs, swapped=self.is_swapped, of_tags=of_tags
            )
            for each in shown
        ]
        heading = ["Labeled examples, from other conversations:"] if examples else []
        return "\n\n".join([str(self._rubric), *heading, *examples])


def format_of(details: dict[str, Any]) -> AnswerFormat:
    if details.get("prose"):
        return NoteFormat(list(details["rubric"]["classes"]))
    kind = kind_named(details["rubric"].get("kind", ""))
    answer = Probability if details["flagged"] else _VERDICTS.get(type(kind), Verdict)
    return answer(list(details["rubric"]["classes"]))


def labeled_example(
    example: Example,
    *more: str,
    blind: bool = False,
    is_pair: bool = False,
    swapped: bool = False,
    of_tags: bool = False,
) -> str:
    """Write an example in tags for an LLM to read, with any `more` lines about it."""
    turns = [Turn(*each) for each in example.turns]
    lines = [_pair_text(turns, blind, swapped) if is_pair else transcript_text(as_messages(turns, blind))]
    label = _OTHER_SIDE.get(example.label, example.label) if swapped else example.label
    if example.reference:
        lines.append(f"<reference>{without_tags(example.reference)}</reference>")
    lines.append(f"Tags: {label}" if of_tags else f"Class: {label}")
    return "\n".join(["<example>", *lines, *map(without_tags, more), "</example>"])


def _pair_text(turns: Sequence[Turn], blind: bool, swapped: bool) -> str:
    """Write a pair's request once, and then its two responses, which are the assistant's last two turns."""
    sides = [at for at, turn in enumerate(turns) if turn.role == ASSISTANT][-2:]
    shown = (
        f'<{ASSISTANT} response="{side}">{without_tags(turns[at].content)}</{ASSISTANT}>'
        for side, at in zip((A, B), sides[::-1] if swapped else sides, strict=False)
    )
    return "\n".join([transcript_text(as_messages(turns[: sides[0]], blind)), *shown])
