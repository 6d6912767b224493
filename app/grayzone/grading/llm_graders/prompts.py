"""The wordings in which graders are asked, and filling one in for a row."""

import re
import tomllib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from grayzone.errors import GrayzoneError, file_errors
from grayzone.grading.llm_graders.answer_formats import lettered
from grayzone.grading.llm_graders.briefs import Brief
from grayzone.llm.conditions import ALL_CONDITIONS, OTHER_BLIND, SELF, SELF_BLIND
from grayzone.llm.messages import Message, message
from grayzone.llm.transcripts import (
    afterward,
    as_chat,
    conversation,
    fill,
    transcript_text,
    what_is_graded,
    whole_transcript,
    without_tags,
)
from grayzone.store.kinds import Tags
from grayzone.store.response import Response
from grayzone.store.rubrics import Rubric
from grayzone.store.scores import LLM, Grader
from grayzone.strings import counted

STANDARD = "standard"
# A name in single or double braces. Braces around quotation marks are an example of JSON.
_BRACED = re.compile(r"""\{\{(\w[^{}"'\n:]*)\}\}|\{(\w[^{}"'\n:]*)\}""")


@dataclass(frozen=True)
class Wording:
    """A named set of templates, in the form of resources/grader_prompts.toml."""

    name: str
    parts: dict[str, str]

    @classmethod
    def parse(cls, name: str, source: str) -> "Wording":
        """Read a wording from TOML. A part that is left out is as in the standard wording."""
        try:
            own = tomllib.loads(source)
        except tomllib.TOMLDecodeError as error:
            raise GrayzoneError(f"The wording {name!r} is not valid TOML: {error}.") from error
        parts = {part: own.get(part, usual) for part, usual in _standard_parts().items()}
        if own.keys().isdisjoint(parts):
            raise GrayzoneError(f"The wording {name!r} needs a text for one of: {', '.join(parts)}.")
        for part, text in parts.items():
            if not isinstance(text, str) or not text.strip():
                raise GrayzoneError(f"The wording {name!r} needs a text for {part!r}.")
        for other in ("other", "rubric_other", "pair_other"):
            own_reply = "self" if other == "other" else "rubric_self"
            if "{transcript}" not in parts[other] or "{transcript}" in parts[own_reply]:
                raise GrayzoneError(
                    f"In the wording {name!r}, {{transcript}} belongs in {other!r}, and only there."
                )
        return cls(name, parts)

    @classmethod
    def load(cls, path: Path | None) -> "Wording":
        """Load a file's wording, or the standard one if there is no path."""
        if path is None:
            return cls(STANDARD, _standard_parts())
        with file_errors(f"read {path}"):
            return cls.parse(path.stem, path.read_text("utf-8-sig", errors="replace"))

    def template(self, brief: Brief, condition: str, way: str) -> str:
        """Return the template that puts a brief to a grader. `way` is a method, or `LOCAL`."""
        asked = self.parts[brief.parts[_role(condition)]].replace("{data_only}", self.parts["data_only"])
        asked = asked.replace(
            "{with_reference}", self.parts["with_reference"] if brief.rubric.reference else ""
        )
        return asked.replace("{answer_format}", self.way_of_answering(brief, way))

    def way_of_answering(self, brief: Brief, way: str) -> str:
        return fill(self.parts[brief.parts[way]], **brief.fills)

    def check_names(self, template: str, known: Collection[str]) -> None:
        """Refuse a name in braces that nothing would replace."""
        for name in names_in(template):
            if name not in known:
                raise GrayzoneError(
                    f"The wording {self.name!r} has {{{name}}}, but there is no such column. It may name: "
                    f"{', '.join(known)}. To send the braces as they are, write {{{{{name}}}}}."
                )


def standard_source() -> str:
    return files("grayzone.resources").joinpath("grader_prompts.toml").read_text("utf-8")


def names_in(template: str) -> list[str]:
    return [name for _, name in _BRACED.findall(template) if name]


def as_literal(text: str) -> str:
    """Double the braces around names, so that a template sends this text as it is."""
    return _BRACED.sub(lambda found: f"{{{found[0]}}}", text)


def grading_messages(
    response: Response,
    condition: str,
    template: str,
    reference: str | None = None,
    turns: Sequence[Message] | None = None,
    note: str = "",
    **slots: str,
) -> list[Message]:
    """Fill a template in for a row. {reference} is the column `reference`, and `slots` fill other names.

    `turns` stand in for the row's own, and a `note` follows them.
    """
    blind = condition in (SELF_BLIND, OTHER_BLIND)
    cells = {**response.cells, **({"reference": response.cells.get(reference, "")} if reference else {})}
    transcript = transcript_text(list(whole_transcript(response, blind=blind) if turns is None else turns))
    slots = {
        "transcript": f"{transcript}\n\n{note}".strip(),
        "what_is_graded": what_is_graded(response),
        **slots,
    }

    def replacement(found: re.Match[str]) -> str:
        if found[1]:
            return f"{{{found[1]}}}"
        # A row's own file may lack a column that other files have.
        return slots[found[2]] if found[2] in slots else without_tags(cells.get(found[2], ""))

    # In one pass, so that braces in what is filled in stay as they are.
    asked = _BRACED.sub(replacement, template)
    if _role(condition) != "self":
        return [message("user", asked)]
    if turns is not None:
        return as_chat([*turns, message("user", f"{note}\n\n{asked}")])
    if later := afterward(response, blind=blind):
        asked = f"The conversation ended like this:\n{transcript_text(later)}\n\n{asked}"
    return [*conversation(response, blind=blind), message("user", asked)]


def check_condition(condition: str) -> None:
    if condition not in ALL_CONDITIONS:
        raise GrayzoneError(f"There is no condition {condition!r}. There are: {', '.join(ALL_CONDITIONS)}.")


def _role(condition: str) -> str:
    return "self" if condition in (SELF, SELF_BLIND) else "other"


@cache
def _standard_parts() -> dict[str, str]:
    return tomllib.loads(standard_source())


def template_to_show(grader: Grader) -> str:
    """Return an LLM grader's template with its rubric filled in. No row's text is in it, nor an example's."""
    if grader.kind != LLM or "template" not in grader.details:
        return ""
    rubric = Rubric.from_json(grader.details["rubric"])
    examples = len(rubric.examples) + len(grader.details["examples"])
    slots = {
        "rubric": str(rubric) + f"\n\n{{{counted(examples, 'labeled example')}}}" * bool(examples),
        "choices": "{each tag}" if isinstance(rubric.kind, Tags) else lettered(list(rubric.classes)),
    }
    # A local LLM gives its reasons first, and is then asked for its choice.
    template = "\n\n{its answer}\n\n".join(filter(None, map(grader.details.get, ("template", "choice"))))
    return re.sub(r"(?<!\{)\{(rubric|choices)\}", lambda found: slots[found[1]], template)
