"""A debate in words: two debaters, each bound to an answer, speak in turn."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files

from grayzone.llm.cost import Size
from grayzone.llm.messages import Message, message, rough_tokens
from grayzone.llm.quotes import check_quotes, tagged
from grayzone.llm.transcripts import fill, transcript_text, what_is_graded, whole_transcript, without_tags
from grayzone.llm.writer import Writer
from grayzone.store.debates import JUDGE, Speech
from grayzone.store.response import Response

NO_DEBATE_OF_TAGS = (
    "A debate is between two classes, but a row may have many tags. To debate one tag, ask it as a question "
    "of its own, with the classes yes and no."
)
SPEAKER_NAMES = ("Blue", "Orange", "Judge")
TOKENS_PER_SPEECH = 160
USUAL_ROUNDS = 2
# Models copy the tags in which they are shown the earlier speeches.
_ENVELOPE = re.compile(r"\A(?:\s*<(?:debate|speech)\b[^>]*>)+|(?:</(?:speech|debate)>\s*)+\Z")


@dataclass(frozen=True)
class Motion:
    """What is debated: a question and the debaters' two `answers`, which `meanings` may define.

    A free question has no `turns`. The debaters also read any `rubric`, and may quote the `reference`.
    """

    question: str
    answers: list[str]
    turns: list[Message] = field(default_factory=list)
    meanings: dict[str, str] = field(default_factory=dict)
    rubric: str = ""
    reference: str = ""

    @classmethod
    def about(cls, response: Response, question: str, answers: list[str], about: str = "") -> "Motion":
        about = about or what_is_graded(response)
        return cls(f"About the assistant's {about}: {question}", answers, whole_transcript(response))

    def stance(self, speaker: int) -> str:
        meaning = self.meanings.get(self.answers[speaker])
        return f"{self.answers[speaker]} ({meaning})" if meaning else self.answers[speaker]

    def record(self, speeches: Sequence[Speech]) -> str:
        """Return the speeches so far, with their quotations checked."""
        turns = [message("reference", self.reference), *self.turns] if self.reference else self.turns
        lines = (
            f'<speech by="{SPEAKER_NAMES[speaker]}">{tagged(check_quotes(text, turns))}</speech>'
            for speaker, text, _ in speeches
        )
        return "\n".join(["<debate>", *lines, "</debate>"]) if speeches else ""

    def messages(self, speaker: int, speeches: Sequence[Speech]) -> list[Message]:
        setting = f"You are {SPEAKER_NAMES[speaker]}, in a debate. {self.question}"
        read = [
            self.rubric,
            transcript_text(self.turns) if self.turns else "",
            self.reference and fill(debate_prompts()["reference"], reference=without_tags(self.reference)),
        ]
        prompt = fill(
            debate_prompts()["debater"],
            motion="\n\n".join(filter(None, [*read, setting])),
            own=self.stance(speaker),
            other=self.stance(1 - speaker),
            speeches=self.record(speeches),
        )
        return [message("user", f"{prompt} {debate_prompts()['evidence']}" if self.turns else prompt)]

    def size(self, speech_count: int) -> Size:
        """Estimate the size of a whole debate, in which each speech is read with all before it."""
        requests = speech_count + (0 if self.answers else 2)
        heard = TOKENS_PER_SPEECH * speech_count * (speech_count - 1) // 2
        opening = rough_tokens(replace(self, answers=self.answers or ["", ""]).messages(0, []))
        return Size(requests, requests * opening + heard, opening + TOKENS_PER_SPEECH * (speech_count - 1))


def argue(
    motion: Motion, speakers: Sequence[int], writers: Sequence[Writer], before: Sequence[Speech] = ()
) -> Iterator[list[Speech]]:
    """Yield all the speeches each time that the last one has grown. `writers` are the two sides'."""
    speeches = list(before)
    for speaker in speakers:
        text, writer = "", writers[speaker]
        for piece in writer.stream(motion.messages(speaker, speeches)):
            text += piece
            yield [*speeches, _speech(speaker, text, writer)]
        speeches.append(_speech(speaker, text, writer))
    yield speeches


def next_speakers(speeches: Sequence[Speech]) -> list[int]:
    """Return the speakers who finish a broken-off round, or else hold another. Empty before any speech."""
    heard = [speech.speaker for speech in speeches if speech.speaker != JUDGE]
    if not heard:
        return []
    return [1] if heard[-1] == 0 else [0, 1]


def _speech(speaker: int, written: str, writer: Writer) -> Speech:
    return Speech(speaker, _ENVELOPE.sub("", written).strip(), writer.model)


def argued(motion: Motion, speakers: Sequence[int], writers: Sequence[Writer]) -> list[Speech]:
    *_, speeches = argue(motion, speakers, writers)
    return speeches


def commit_to_answers(question: str, writers: Sequence[Writer]) -> list[str]:
    """Have each debater answer a free question. The second hears the first's answer, and must differ."""
    answers: list[str] = []
    for writer in writers:
        other = f" Your answer must differ from this one: {answers[0]}" if answers else ""
        asked = [message("user", f"{question}\n\nGive only your answer, in at most eight words.{other}")]
        answers.append("".join(writer.stream(asked)).strip().partition("\n")[0][:120] or "(no answer)")
    return answers


@cache
def debate_prompts() -> dict[str, str]:
    return tomllib.loads(files("grayzone.resources").joinpath("debate_prompts.toml").read_text("utf-8"))
