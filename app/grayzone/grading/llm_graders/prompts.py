"""From a response to the messages that ask a grader about it."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from grayzone.errors import GrayzoneError, file_errors
from grayzone.grading.llm_graders.conditions import ALL_CONDITIONS, METHODS, OTHER_BLIND, SELF, SELF_BLIND
from grayzone.llm.messages import Message, message
from grayzone.store.responses import Response

STANDARD = "standard"
_PARTS = ("self", "other", *METHODS)
_TAG_START = re.compile(
    r"<(?=\s*/?\s*(?:transcript|system|user|assistant|debate|speech|(?:un)?verified)\b)", re.IGNORECASE
)


@dataclass(frozen=True)
class Wording:
    """A named set of templates, in the form of resources/grader_prompts.toml."""

    name: str
    parts: dict[str, str]

    @classmethod
    def parse(cls, name: str, source: str) -> "Wording":
        try:
            parts = tomllib.loads(source)
        except tomllib.TOMLDecodeError as error:
            raise GrayzoneError(f"The wording {name!r} is not valid TOML: {error}.") from error
        for part in _PARTS:
            if not isinstance(parts.get(part), str) or not parts[part].strip():
                raise GrayzoneError(f"The wording {name!r} needs a text for {part!r}.")
        if "{transcript}" not in parts["other"] or "{transcript}" in parts["self"]:
            raise GrayzoneError(
                f"In the wording {name!r}, {{transcript}} belongs in 'other', and only there."
            )
        return cls(name, {part: parts[part] for part in _PARTS})

    @classmethod
    def load(cls, path: Path | None) -> "Wording":
        """A file's wording, or the standard one."""
        if path is None:
            return cls.parse(STANDARD, standard_source())
        with file_errors(f"read {path}"):
            return cls.parse(path.stem, path.read_text("utf-8-sig", errors="replace"))

    def template(self, condition: str, method: str) -> str:
        if condition not in ALL_CONDITIONS:
            raise GrayzoneError(
                f"There is no condition {condition!r}. There are: {', '.join(ALL_CONDITIONS)}."
            )
        asked = self.parts["self" if condition in (SELF, SELF_BLIND) else "other"]
        return asked.replace("{answer_format}", self.parts[method])


def standard_source() -> str:
    return files("grayzone.resources").joinpath("grader_prompts.toml").read_text("utf-8")


def fill(template: str, **texts: str) -> str:
    """In one pass, so that braces in what is filled in stay as they are."""
    return re.sub(r"\{(\w+)\}", lambda found: texts.get(found[1], found[0]), template)


def conversation(response: Response, *, blind: bool = False) -> list[Message]:
    """The turns up to and including the response. Blind, they lack the system prompt or scenario."""
    turns = [
        ("system", response.system),
        *response.turns_after(""),
        ("user", response.prompt),
        *response.turns_after("prompt"),
    ]
    messages: list[Message] = []
    for role, content in turns:
        if role in ("system", "developer"):
            role, content = "system", "" if blind else content
        elif role not in ("user", "assistant"):
            # A server refuses a tool's turn without the call's id, which a log need not have kept.
            role, content = "user", f"[{role}]\n{content}"
        if content:
            messages.append(message(role, content))
    return [*messages, message("assistant", response.text)]


def grading_messages(response: Response, condition: str, template: str) -> list[Message]:
    turns = conversation(response, blind=condition in (SELF_BLIND, OTHER_BLIND))
    if condition in (SELF, SELF_BLIND):
        return [*turns, message("user", template)]
    return [message("user", template.replace("{transcript}", transcript_text(turns)))]


def transcript_text(turns: list[Message]) -> str:
    """Turns in tags. Our tags are escaped within them, so that a reply cannot forge a turn or a mark."""
    lines = (f"<{t['role']}>{_TAG_START.sub('&lt;', t['content'])}</{t['role']}>" for t in turns)
    return "\n".join(["<transcript>", *lines, "</transcript>"])
