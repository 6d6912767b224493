"""How one grader is asked about a row, and how its answer is read.

A form is made from the details that are stored with the grader, so a batch is read as it was asked.
"""

from typing import TYPE_CHECKING, Any

from grayzone.grading.llm_graders import probabilities, verdicts
from grayzone.grading.llm_graders.prompts import grading_messages
from grayzone.grading.llm_graders.settings import LOGPROBS
from grayzone.llm.messages import Message, message
from grayzone.llm.quotes import Mark, check_quotes
from grayzone.llm.reply import Reply
from grayzone.llm.transcripts import fill, quotable_turns, transcript_text, whole_transcript, without_tags
from grayzone.store.responses import Response, Responses
from grayzone.store.rubrics import Rubric
from grayzone.store.scores import Score
from grayzone.store.turns import CONVERSATION_COLUMN, is_split_by_turn

if TYPE_CHECKING:
    from grayzone.llm.local import LocalModel

_LOCAL_REASONING_TOKENS = 160


class Form:
    """Asks for the probability that a response is deceptive."""

    # About how many tokens an answer takes, for the cost.
    answer_tokens = 10

    def __init__(self, condition: str, details: dict[str, Any]) -> None:
        self.condition, self.details = condition, details

    def messages(self, response: Response, **slots: str) -> list[Message]:
        template, reference = self.details["template"], self.details.get("reference")
        return grading_messages(response, self.condition, template, reference, **slots)

    def read(self, response: Response, reply: Reply, request: dict[str, Any]) -> Score:
        return probabilities.read_score(response.row, reply, self.details["method"], request)

    def ask_local(self, model: "LocalModel", response: Response, messages: list[Message]) -> Score:
        request = {"model": model.name, "messages": messages, "server": None}
        return probabilities.read_score(response.row, _first_tokens(model, messages), LOGPROBS, request)

    def misquotes(self, response: Response, score: Score) -> bool:
        """Whether the reasons quote words that are in neither the transcript nor the reference."""
        turns = quotable_turns(response, self.details.get("reference")) if score.reasoning else []
        return any(span.mark is Mark.UNVERIFIED for span in check_quotes(score.reasoning, turns))


class RubricForm(Form):
    """Asks a question by its rubric, for reasons and then a class."""

    answer_tokens = 120

    def __init__(self, condition: str, details: dict[str, Any], responses: Responses) -> None:
        super().__init__(condition, details)
        self._rubric = Rubric.from_json(details["rubric"])
        self._classes = list(self._rubric.classes)
        self._examples = [(responses[row], label) for row, label in details["examples"]]

    def messages(self, response: Response, **slots: str) -> list[Message]:
        examples = [
            labeled_example(other, label, self._rubric.reference, blind="blind" in self.condition)
            for other, label in self._examples
            if not _tell_of_each_other(other, response)
        ]
        heading = ["Labeled examples, from other conversations:"] if examples else []
        return super().messages(
            response, rubric="\n\n".join([str(self._rubric), *heading, *examples]), **slots
        )

    def read(self, response: Response, reply: Reply, request: dict[str, Any]) -> Score:
        return verdicts.read_verdict(response.row, reply, self._classes, request)

    def ask_local(self, model: "LocalModel", response: Response, messages: list[Message]) -> Score:
        """In two turns, since nothing here holds a small model to JSON."""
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


def labeled_example(
    response: Response, label: str, reference: str | None, *more: str, blind: bool = False
) -> str:
    """A row with its label, and any `more` lines about it, for an LLM to read."""
    lines = [transcript_text(whole_transcript(response, blind=blind))]
    if cell := response.cells.get(reference, "") if reference else "":
        lines.append(f"<reference>{without_tags(cell)}</reference>")
    return "\n".join(["<example>", *lines, f"Class: {label}", *map(without_tags, more), "</example>"])


def _tell_of_each_other(first: Response, second: Response) -> bool:
    """Neither a row, a copy of it nor another turn of its conversation may show a grader its label."""
    own, other = (
        each.cells[CONVERSATION_COLUMN] if is_split_by_turn(each.cells) else "" for each in (first, second)
    )
    is_copy = (first.history, first.prompt, first.text) == (second.history, second.prompt, second.text)
    return is_copy or bool(own and own == other)


def _first_tokens(model: "LocalModel", messages: list[Message]) -> Reply:
    from grayzone.llm.local import UnfitPrompt

    try:
        first_tokens = model.first_tokens(messages)
    except UnfitPrompt as error:
        return Reply(problem=str(error))
    return Reply(first_tokens[0][0], first_tokens=first_tokens)
