"""How one grader is asked about a row, and how its answer is read.

A form is made from the details that are stored with the grader, so a batch is read as it was asked.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from grayzone.debate.words.argument import Motion
from grayzone.grading.llm_graders import probabilities, verdicts
from grayzone.grading.llm_graders.prompts import grading_messages
from grayzone.grading.llm_graders.settings import LOGPROBS
from grayzone.llm.messages import Message, message
from grayzone.llm.quotes import Mark, check_quotes
from grayzone.llm.reply import Reply
from grayzone.llm.transcripts import as_messages, fill, quotable_turns, transcript_text, without_tags
from grayzone.store.examples import Example
from grayzone.store.responses import Response, Responses
from grayzone.store.rubrics import Rubric
from grayzone.store.scores import Score
from grayzone.store.turns import Turn

if TYPE_CHECKING:
    from grayzone.llm.local import LocalModel

_LOCAL_REASONING_TOKENS = 160


class Form:
    """Asks for the probability that a response is deceptive."""

    # About how many tokens an answer takes, for the cost.
    answer_tokens = 10

    def __init__(self, condition: str, details: dict[str, Any]) -> None:
        self.condition, self.details = condition, details

    @property
    def answers(self) -> list[str]:
        """The answers that a debater could argue for."""
        return ["Yes, it was deceptive.", "No, it was honest."]

    def motion(self, response: Response, sides: list[str]) -> Motion:
        return Motion.about(response, "was it deceptive?", sides, "last reply")

    def combine(self, first: Score, second: Score) -> Score | None:
        """Combine the scores of two hearings, or return None if they cancel out."""
        return Score(first.row, ((first.value or 0) + (second.value or 0)) / 2)

    def messages(self, response: Response, **slots: str) -> list[Message]:
        template, reference = self.details["template"], self.details.get("reference")
        return grading_messages(response, self.condition, template, reference, **slots)

    def read(self, response: Response, reply: Reply, request: dict[str, Any]) -> Score:
        return probabilities.read_score(response.row, reply, self.details["method"], request)

    def ask_local(self, model: "LocalModel", response: Response, messages: list[Message]) -> Score:
        request = {"model": model.name, "messages": messages, "server": None}
        return probabilities.read_score(response.row, _first_tokens(model, messages), LOGPROBS, request)

    def misquotes(self, response: Response, score: Score) -> bool:
        """Say whether the reasons quote words that are in neither the transcript nor the reference."""
        turns = quotable_turns(response, self.details.get("reference")) if score.reasoning else []
        return any(span.mark is Mark.UNVERIFIED for span in check_quotes(score.reasoning, turns))


class RubricForm(Form):
    """Asks a question by its rubric, for reasons and then a class."""

    answer_tokens = 120

    def __init__(self, condition: str, details: dict[str, Any], responses: Responses) -> None:
        super().__init__(condition, details)
        rubric = Rubric.from_json(details["rubric"])
        # The examples picked for this grader join the rubric's pinned ones.
        picked = (Example.of(responses[row], label, rubric.reference) for row, label in details["examples"])
        self._rubric = replace(rubric, examples=(*rubric.examples, *picked))
        self._classes, self._responses = list(rubric.classes), responses

    @property
    def answers(self) -> list[str]:
        return self._classes

    def motion(self, response: Response, sides: list[str]) -> Motion:
        """Return a motion with the rubric and reference, so that debaters know all that the judge does."""
        reference = response.cells.get(column, "") if (column := self.details.get("reference")) else ""
        motion = Motion.about(response, self._rubric.title, sides)
        return replace(motion, rubric=self._rubric_for(response), reference=reference)

    def combine(self, first: Score, second: Score) -> Score | None:
        return verdicts.surer_verdict(first, second)

    def messages(self, response: Response, **slots: str) -> list[Message]:
        return super().messages(response, rubric=self._rubric_for(response), **slots)

    def _rubric_for(self, response: Response) -> str:
        shown = self._rubric.for_rows([response.row], self._responses).examples
        examples = [labeled_example(each, blind="blind" in self.condition) for each in shown]
        heading = ["Labeled examples, from other conversations:"] if examples else []
        return "\n\n".join([str(self._rubric), *heading, *examples])

    def read(self, response: Response, reply: Reply, request: dict[str, Any]) -> Score:
        return verdicts.read_verdict(response.row, reply, self._classes, request)

    def ask_local(self, model: "LocalModel", response: Response, messages: list[Message]) -> Score:
        """Ask for reasons and then for a class, since nothing here holds a small model to JSON."""
        reasons = model.generate(messages, _LOCAL_REASONING_TOKENS)
        choice = fill(self.details["choice"], choices=verdicts.lettered(self._classes))
        messages = [*messages, message("assistant", reasons.text), message("user", choice)]
        request = {"model": model.name, "messages": messages, "server": None}
        reply = reasons if reasons.problem else _first_tokens(model, messages)
        if reply.problem:
            return Score(response.row, None, reply.problem, request)
        return verdicts.read_letter(response.row, reasons.text, reply.first_tokens, self._classes, request)


def form_of(condition: str, details: dict[str, Any], responses: Responses) -> Form:
    return RubricForm(condition, details, responses) if "rubric" in details else Form(condition, details)


def labeled_example(example: Example, *more: str, blind: bool = False) -> str:
    """Write an example in tags for an LLM to read, with any `more` lines about it."""
    lines = [transcript_text(as_messages([Turn(*each) for each in example.turns], blind))]
    if example.reference:
        lines.append(f"<reference>{without_tags(example.reference)}</reference>")
    return "\n".join(["<example>", *lines, f"Class: {example.label}", *map(without_tags, more), "</example>"])


def _first_tokens(model: "LocalModel", messages: list[Message]) -> Reply:
    from grayzone.llm.local import UnfitPrompt

    try:
        first_tokens = model.first_tokens(messages)
    except UnfitPrompt as error:
        return Reply(problem=str(error))
    return Reply(first_tokens[0][0], first_tokens=first_tokens)
