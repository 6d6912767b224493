"""Having an LLM propose a better rubric, from a grader's disagreements and the analyst's notes."""

from collections.abc import Sequence
from dataclasses import replace

from grayzone.errors import GrayzoneError
from grayzone.grading.llm_graders.answer_json import json_answer, json_format
from grayzone.grading.llm_graders.forms import labeled_example
from grayzone.llm.address import checked_url
from grayzone.llm.cost import Size, describe_cost, describe_work
from grayzone.llm.messages import Message, message
from grayzone.llm.reply import Reply
from grayzone.store.examples import Example
from grayzone.store.responses import Response
from grayzone.store.rubrics import Rubric
from grayzone.store.scores import Score
from grayzone.strings import storable

MOST_DISAGREEMENTS = 20
_MOST_TOKENS = 2000
_PROMPT = """\
A grader answers a question about transcripts by this rubric.

{rubric}

On each example below, the analyst gave the class shown, and the grader gave another.

{examples}

Revise the definitions and the guidance, so that a grader would answer as the analyst does. State general \
rules that hold beyond these examples, keep what is right, and be brief. Answer with JSON only, in the form \
{{"definitions": {{<the name of each class>: <text>}}, "guidance": <text>}}."""


def revision_request(rubric: Rubric, cases: Sequence[tuple[Response, str, Score, str]]) -> list[Message]:
    """Write the request for a better rubric. A case is a row, its label, the grader's score and the note."""
    examples = []
    for response, label, score, note in cases:
        said = [
            f"The grader said: {score.verdict}. {score.reasoning}",
            *([f"The analyst's note: {note}"] if note else []),
        ]
        example = Example.of(response, label, rubric.reference)
        examples.append(labeled_example(example, *said, is_pair=response.rival is not None))
    return [message("user", _PROMPT.format(rubric=rubric, examples="\n\n".join(examples)))]


def describe_revision(messages: list[Message], model: str, base_url: str | None, *, local: bool) -> str:
    url, size = None if local else checked_url(base_url), Size.of(messages)
    return f"{describe_work(url, size)} {describe_cost(url, {model: (size.tokens, 400)})}".strip()


def propose(
    rubric: Rubric, messages: list[Message], model: str, base_url: str | None, key: str, *, local: bool
) -> Rubric:
    """Ask an LLM for new definitions and guidance. The question and the classes' names stay as they are."""
    reply = _ask_local(model, messages) if local else _ask_server(rubric, messages, model, base_url, key)
    fields = json_answer(reply.text, "definitions")
    definitions, guidance = fields.get("definitions"), fields.get("guidance")
    if reply.problem or not isinstance(definitions, dict) or not isinstance(guidance, str):
        cause = reply.problem or (
            "Its answer was cut off." if reply.cut_off else "Its answer was not the JSON asked for."
        )
        raise GrayzoneError(f"{model} proposed no rubric. {cause}")
    revised = {
        name: storable(str(definitions.get(name) or old)).strip() for name, old in rubric.classes.items()
    }
    return replace(rubric, classes=revised, guidance=storable(guidance).strip())


def _ask_local(model: str, messages: list[Message]) -> Reply:
    from grayzone.llm.local import LocalModel

    return LocalModel(model).generate(messages, _MOST_TOKENS)


def _ask_server(rubric: Rubric, messages: list[Message], model: str, base_url: str | None, key: str) -> Reply:
    from grayzone.llm.endpoint import Endpoint

    text = {"type": "string"}
    definitions = json_format("", dict.fromkeys(rubric.classes, text))["json_schema"]["schema"]
    answer = json_format("rubric", {"definitions": definitions, "guidance": text})
    endpoint, wanted = (
        Endpoint(base_url, key),
        {"model": model, "max_tokens": _MOST_TOKENS, "response_format": answer},
    )
    options, _ = endpoint.negotiate([message("user", "This is a test. Leave every text empty.")], wanted)
    return endpoint.chat(messages, options)
