"""The ways to ask an LLM grader. Light enough for `grayzone --help`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from grayzone.llm.settings import LlmSettings

if TYPE_CHECKING:
    from grayzone.subsets.subset import Subset

STATED, LOGPROBS = METHODS = ("stated", "logprobs")
ALL_ROWS, LABELED, DOUBTFUL = ROW_CHOICES = ("all", "labeled", "doubtful")
USUAL_DOUBTFUL_ROWS = 100
USUAL_ASK = "What went wrong?"


@dataclass(frozen=True)
class RunSettings(LlmSettings):
    """What the user asked of a run of graders.

    `wording` is a file's path. `rows` lists rows or is one of `ROW_CHOICES`, and `limit` takes the first of
    them. Without `rubric`, the graders are asked about deception. `examples` counts labeled rows to send.
    `among` narrows `rows`. `debaters` argue in the grader's place, each named as `Llm.parse` reads it.
    """

    conditions: Sequence[str] | None = None
    method: str | None = None
    wording: str | None = None
    batch: bool = False
    rubric: bool = True
    rows: Sequence[int] | str | None = None
    examples: int = 0
    among: "Subset | None" = None
    debaters: Sequence[str] = ()


@dataclass(frozen=True)
class NoteSettings(RunSettings):
    """What the user asked of LLMs that take notes. Each note answers `ask`."""

    ask: str = USUAL_ASK
