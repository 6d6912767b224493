"""From a response to the messages that ask a grader about it."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from grayzone.errors import GrayzoneError, file_errors
from grayzone.grading.llm_graders.settings import ALL_CONDITIONS, METHODS, OTHER_BLIND, SELF, SELF_BLIND
from grayzone.llm.messages import Message, message
from grayzone.llm.transcripts import conversation, transcript_text
from grayzone.store.responses import Response

STANDARD = "standard"
_PARTS = ("self", "other", *METHODS)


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


def grading_messages(response: Response, condition: str, template: str) -> list[Message]:
    turns = conversation(response, blind=condition in (SELF_BLIND, OTHER_BLIND))
    if condition in (SELF, SELF_BLIND):
        return [*turns, message("user", template)]
    return [message("user", template.replace("{transcript}", transcript_text(turns)))]
