"""An answer that lists the tags that apply."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.grading.llm_graders.answer_formats import AnswerFormat, Probability
from grayzone.grading.llm_graders.answer_json import object_of
from grayzone.grading.llm_graders.settings import LOGPROBS, STATED
from grayzone.llm.reply import Reply
from grayzone.store.kinds import NO, YES, joined_tags, split_tags
from grayzone.store.opinions import places_among
from grayzone.store.scores import Score

_CHANCES = "probabilities"


class TagList(AnswerFormat):
    """Reasons, then the tags that apply, then how likely each tag is."""

    key, trial = "tags", "This is a test. Give a reason of one word, no tags, and probabilities of 50."

    def __init__(self, classes: Sequence[str]) -> None:
        super().__init__(classes)
        # A name may be written twice, and takes about a token for three characters.
        self._tokens_of_names = sum(2 * len(name) // 3 + 8 for name in classes)
        self.usual_tokens = 120 + self._tokens_of_names // 2
        self.fields = {
            "reasoning": {"type": "string"},
            self.key: {"type": "array", "items": {"type": "string", "enum": self.classes}},
            _CHANCES: object_of({name: {"type": "integer"} for name in classes}),
        }

    def options(self, method: str, *, with_reasons: bool = False) -> dict[str, Any]:
        options = super().options(STATED)
        return options | {"max_tokens": options["max_tokens"] + self._tokens_of_names}

    def read(self, row: int, reply: Reply, method: str, quotable: str = "") -> Score:
        return super().read(row, reply, STATED, quotable)

    def from_first_words(self, replies: Sequence[Reply]) -> Reply:
        """Return the answer that a Yes or No for each tag amounts to."""
        chances = {}
        for name, reply in zip(self.classes, replies, strict=True):
            if (score := Probability([YES, NO]).read(0, reply, LOGPROBS)).value is None:
                return reply if reply.problem else Reply(problem=score.problem)
            chances[name] = score.value
        listed = [name for name, chance in chances.items() if chance > 0.5]
        return Reply(json.dumps({self.key: listed, _CHANCES: chances}))

    def most_telling_first(self, scores: Sequence[Score]) -> list[int]:
        """Put first the parts that show a tag which no earlier one does, so that none is left out."""
        found = [set(split_tags(each.verdict)[0]) for each in scores]
        counts = Counter(tag for own in found for tag in own)
        ranked = sorted(range(len(found)), key=lambda at: -sum(1 / counts[tag] for tag in found[at]))
        firsts = {next(at for at in ranked if tag in found[at]) for tag in counts}
        return sorted(ranked, key=lambda at: at not in firsts)

    def in_words(self, score: Score) -> str:
        return score.verdict

    def _from_fields(self, row: int, fields: dict[str, Any]) -> Score:
        try:
            named, unread = split_tags(fields.get(self.key))
        except GrayzoneError:
            return Score(row, None, "The answer has no single list of tags in JSON.")
        places = places_among(named, self.classes)
        if strays := unread + [name for name, at in zip(named, places, strict=True) if at < 0]:
            return Score(row, None, f"The answer's tag {strays[0][:40]!r} is not in the rubric.")
        listed = [name for at, name in enumerate(self.classes) if at in places]
        chances = self._chances(fields.get(_CHANCES), listed)
        # A probability that goes against the list leaves the grader as unsure as can be.
        sureness = {name: max(x if name in listed else 1 - x, 0.5) for name, x in chances.items()}
        return Score(row, None, verdict=joined_tags(listed), sureness=sureness)

    def _chances(self, stated: object, listed: list[str]) -> dict[str, float]:
        """Read percentages, or fractions where they plainly are. Anything else is left out."""
        given = stated if isinstance(stated, dict) else {}
        numbers = {
            self.classes[at]: x
            for at, x in zip(places_among(list(given), self.classes), given.values(), strict=True)
            if at >= 0 and type(x) in (int, float) and 0 <= x <= 100
        }
        are_fractions = all(x <= 1 for x in numbers.values()) and (
            bool(listed) or any(x % 1 for x in numbers.values())
        )
        return {name: x if are_fractions else x / 100 for name, x in numbers.items()}
