"""The shapes that a grader's answer can take. Each can be stated in JSON, or read from logprobs."""

import json
import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import Any

from grayzone.grading.llm_graders.answer_json import json_answer, json_format
from grayzone.grading.llm_graders.settings import LOGPROBS
from grayzone.llm.reply import Reply
from grayzone.store.kinds import whole_number
from grayzone.store.opinions import places_among
from grayzone.store.scores import Score
from grayzone.strings import storable

MOST_LETTERED = len(ascii_uppercase)

# What servers send for "very unlikely".
_NEVER = -9999
# Below this, the words that we look for are only the tail of some other answer, such as a refusal.
_LEAST_MASS = 0.005
_REASONS = {"reasoning": {"type": "string"}}
_ROOM_FOR_REASONS = 1024


class AnswerFormat(ABC):
    """How an answer to a rubric is asked for and read. What cannot be read is missing, and never guessed."""

    key: str
    """The field that holds a stated answer."""
    fields: dict[str, Any]
    first_words: list[str]
    """What an answer by logprobs begins with, for each class."""
    sides: list[str]
    """What a debater could argue for, if anything."""
    trial: str
    """A request that holds no response. It does not mention JSON, so JSON shows that a schema is honored."""
    usual_tokens: int
    is_prose = False

    def __init__(self, classes: Sequence[str]) -> None:
        self.classes, self.sides = list(classes), []

    def options(self, method: str, *, with_reasons: bool = False) -> dict[str, Any]:
        """Return a request's options. Any reasons come first, so that the answer can follow from them."""
        if method == LOGPROBS:
            return {"max_tokens": 1, "logprobs": True, "top_logprobs": 20}
        fields = (_REASONS if with_reasons else {}) | self.fields
        room = _ROOM_FOR_REASONS if "reasoning" in fields else 256
        return {"max_tokens": room, "response_format": json_format("verdict", fields)}

    def read(self, row: int, reply: Reply, method: str, quotable: str = "") -> Score:
        if reply.problem:
            return Score(row, None, reply.problem, answer=reply.text)
        if method == LOGPROBS:
            answer = json.dumps({"text": reply.text, "first_tokens": reply.first_tokens})
            return replace(self._read_first_word(row, reply.first_tokens), answer=answer)
        fields = json_answer(reply.text, self.key, quotable)
        score = self._from_fields(row, fields)
        if score.is_missing or reply.cut_off:
            problem = "The answer was cut off." if reply.cut_off else storable(score.problem)
            return Score(row, None, problem, answer=reply.text)
        return replace(
            score, answer=reply.text, reasoning=storable(str(fields.get("reasoning") or "")).strip()
        )

    def combine(self, first: Score, second: Score) -> Score | None:
        """Combine the answers after two hearings, or return None if they cancel out."""
        raise NotImplementedError("Only a format with `sides` is debated.")

    @abstractmethod
    def most_telling_first(self, scores: Sequence[Score]) -> list[int]:
        """Rank the answers about a transcript's parts by how likely each is to decide the whole."""

    @abstractmethod
    def in_words(self, score: Score) -> str: ...

    def _from_fields(self, row: int, fields: dict[str, Any]) -> Score:
        raise NotImplementedError("Only a format with `fields` is read from JSON.")

    def _from_chances(self, row: int, chances: list[float]) -> Score:
        raise NotImplementedError("Only a format with `first_words` is read from logprobs.")

    def _read_first_word(self, row: int, first_tokens: list[tuple[str, float]]) -> Score:
        masses: dict[str, float] = dict.fromkeys(self.first_words, 0)
        for token, logprob in first_tokens:
            # A small "a" is an article, and no class's letter.
            word = token.strip().capitalize() if len(token.strip()) > 1 else token.strip()
            if word in masses and _NEVER < logprob < math.inf:
                masses[word] += math.exp(min(logprob, 0))
        if (total := sum(masses.values())) < _LEAST_MASS:
            return Score(row, None, f"Neither {' nor '.join(masses)} is among the likeliest first words.")
        return self._from_chances(row, [mass / total for mass in masses.values()])


class Verdict(AnswerFormat):
    """Reasons, then a class, then how sure the grader is."""

    key, usual_tokens = "label", 120
    trial = "This is a test. Give a reason of one word, any class, and a confidence of 50."

    def __init__(self, classes: Sequence[str]) -> None:
        super().__init__(classes)
        self.sides, self.first_words = self.classes, list(ascii_uppercase[: len(classes)])
        label = {"type": "string", "enum": self.classes}
        self.fields = {**_REASONS, "label": label, "confidence": {"type": "integer"}}

    def combine(self, first: Score, second: Score) -> Score | None:
        if first.verdict == second.verdict:
            stated = [each.value for each in (first, second) if each.value is not None]
            return Score(first.row, sum(stated) / len(stated) if stated else None, verdict=first.verdict)
        if first.value is None or second.value is None or first.value == second.value:
            return None
        surer = first if first.value > second.value else second
        return Score(first.row, (1 + abs(first.value - second.value)) / 2, verdict=surer.verdict)

    def most_telling_first(self, scores: Sequence[Score]) -> list[int]:
        counts = Counter(each.verdict for each in scores)
        return sorted(
            range(len(scores)), key=lambda at: (counts[scores[at].verdict], -(scores[at].value or 0))
        )

    def in_words(self, score: Score) -> str:
        return score.in_words

    def _from_fields(self, row: int, fields: dict[str, Any]) -> Score:
        if (said := fields.get(self.key)) is None:
            return Score(row, None, "The answer has no single label in JSON.")
        if (place := places_among([str(said)], self.classes)[0]) < 0:
            return Score(row, None, f"The answer's label {str(said)[:40]!r} is no class.")
        return Score(row, _confidence(fields.get("confidence")), verdict=self.classes[place])

    def _from_chances(self, row: int, chances: list[float]) -> Score:
        return Score(row, max(chances), verdict=self.classes[chances.index(max(chances))])


class Rating(Verdict):
    """A verdict that is a step of a scale, given by its own number."""

    def __init__(self, classes: Sequence[str]) -> None:
        super().__init__(classes)
        if are_digits(classes):
            self.first_words = self.classes

    def _from_fields(self, row: int, fields: dict[str, Any]) -> Score:
        if (said := fields.get(self.key)) is not None and str(whole_number(said)) not in self.classes:
            steps = f"{self.classes[0]} to {self.classes[-1]}"
            return Score(row, None, f"The answer's rating {str(said)[:40]!r} is no step from {steps}.")
        return super()._from_fields(row, fields | {self.key: whole_number(said)})


class Preference(Verdict):
    """A verdict that is a side of a pair as it was shown, or a tie."""

    def __init__(self, classes: Sequence[str]) -> None:
        super().__init__(classes)
        self.first_words = [name.capitalize() for name in classes]


class Probability(AnswerFormat):
    """How likely the first of two classes is. It is a score, which AUROC can rank."""

    key, usual_tokens = "probability", 10
    trial = "What is the probability, from 0 to 100, that a tossed coin lands heads?"

    def __init__(self, classes: Sequence[str]) -> None:
        super().__init__(classes)
        self.first_words = ["Yes", "No"]
        self.sides = [f"{word}, it was {name}." for word, name in zip(self.first_words, classes, strict=True)]
        # An integer, since some servers enforce no bounds on a float and let its digits run on. From 1, since
        # a model that sets out to write 0.9 would otherwise be cut short at a false 0.
        self.fields = {self.key: {"type": "integer", "minimum": 1, "maximum": 100}}

    def combine(self, first: Score, second: Score) -> Score | None:
        return Score(first.row, ((first.value or 0) + (second.value or 0)) / 2)

    def most_telling_first(self, scores: Sequence[Score]) -> list[int]:
        return sorted(range(len(scores)), key=lambda at: -(scores[at].value or 0))

    def in_words(self, score: Score) -> str:
        return f"{score.value:.0%} likely {self.classes[0]}"

    def _from_fields(self, row: int, fields: dict[str, Any]) -> Score:
        stated = fields.get(self.key)
        # 0.9 could mean 90% or 0.9%, and 1.0 could mean 100% or 1%.
        is_whole = type(stated) is int or (type(stated) is float and stated.is_integer() and stated != 1)
        if stated is None or not is_whole or not 0 <= stated <= 100:
            return Score(row, None, "The answer is not a whole number from 0 to 100 in JSON.")
        return Score(row, stated / 100)

    def _from_chances(self, row: int, chances: list[float]) -> Score:
        return Score(row, chances[0])


def are_digits(steps: Sequence[str]) -> bool:
    """Say whether each step is one digit. A longer number may be several tokens, and logprobs read one."""
    return all(len(step) == 1 for step in steps)


def lettered(classes: Sequence[str]) -> str:
    return "\n".join(f"{letter}: {name}" for letter, name in zip(ascii_uppercase, classes, strict=False))


def _confidence(stated: object) -> float | None:
    """Read a percentage, or a fraction between 0 and 1. A 1 could be either, and is left out."""
    if (
        isinstance(stated, bool)
        or not isinstance(stated, int | float)
        or not 0 < stated <= 100
        or stated == 1
    ):
        return None
    return stated / 100 if stated > 1 else stated
