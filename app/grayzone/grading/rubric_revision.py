"""Having an LLM propose a better rubric, from a grader's disagreements and the analyst's notes."""

from collections.abc import Sequence
from dataclasses import replace

from grayzone.grading.llm_graders.answer_json import object_of
from grayzone.grading.llm_graders.forms import labeled_example
from grayzone.grading.proposing import TEXT, request_json
from grayzone.llm.messages import Message, message
from grayzone.store.examples import Example
from grayzone.store.kinds import Tags
from grayzone.store.response import Response
from grayzone.store.rubrics import Rubric
from grayzone.store.scores import Score
from grayzone.strings import storable

MOST_DISAGREEMENTS = 20
_PROMPT = """\
A grader answers a question about transcripts by this rubric.

{rubric}

On each example below, {difference}

{examples}

Revise the definitions and the guidance, so that a grader would answer as the analyst does. State general \
rules that hold beyond these examples, keep what is right, and be brief. Answer with JSON only, in the form \
{{"definitions": {{<the name of each {thing}>: <text>}}, "guidance": <text>}}."""
_OF_CLASSES = {
    "thing": "class",
    "difference": "the analyst gave the class shown, and the grader gave another.",
}
_OF_TAGS = {
    "thing": "tag",
    "difference": "the analyst gave the tags shown, and the grader differs on some. The analyst did not "
    "consider a tag that stands behind a question mark.",
}


def revision_request(rubric: Rubric, cases: Sequence[tuple[Response, str, Score, str]]) -> list[Message]:
    """Write the request for a better rubric. A case is a row, its label, the grader's score and the note."""
    examples, of_tags = [], isinstance(rubric.kind, Tags)
    for response, label, score, note in cases:
        said = [
            f"The grader said: {score.verdict}. {score.reasoning}",
            *([f"The analyst's note: {note}"] if note else []),
        ]
        example = Example.of(response, label, rubric.reference)
        examples.append(labeled_example(example, *said, is_pair=response.rival is not None, of_tags=of_tags))
    words = _OF_TAGS if of_tags else _OF_CLASSES
    return [message("user", _PROMPT.format(rubric=rubric, examples="\n\n".join(examples), **words))]


def propose(
    rubric: Rubric, messages: list[Message], model: str, base_url: str | None, key: str, *, local: bool
) -> Rubric:
    """Ask an LLM for new definitions and guidance. The question and the classes' names stay as they are."""
    wanted = {"definitions": object_of(dict.fromkeys(rubric.classes, TEXT)), "guidance": TEXT}
    fields = request_json(messages, "rubric", wanted, model, base_url, key, local=local)
    definitions, guidance = fields["definitions"], fields["guidance"]
    revised = {
        name: storable(str(definitions.get(name) or old)).strip() for name, old in rubric.classes.items()
    }
    return replace(rubric, classes=revised, guidance=storable(guidance).strip())
