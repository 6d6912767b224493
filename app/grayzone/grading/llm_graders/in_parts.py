"""Grading a transcript that is too long for the grader: in overlapping parts, then from their findings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from math import ceil
from typing import NamedTuple

from grayzone.grading.llm_graders.forms import Ask, Attempt, Form
from grayzone.grading.llm_graders.settings import STATED
from grayzone.llm.messages import Message, fewest_tokens, message, rough_tokens
from grayzone.llm.transcripts import as_messages, without_tags
from grayzone.store.response import Response
from grayzone.store.scores import Score
from grayzone.store.turns import SYSTEM, USER

_PART = (
    "The conversation is too long to show at once. That was part {number} of it, after its task, and […] "
    "marks what is left out. Answer for what this part shows."
)
_REASONS = ' Begin the JSON with "reasoning": quote what bears on the question, or could with another part.'
_CONCLUSION = (
    "The conversation is too long to show at once, so it was read in {count} overlapping parts, and that was "
    "part {number}. These were the findings:\n<findings>\n{findings}\n</findings>\n"
    "Now answer for the whole conversation. What one part shows has happened, even if no other shows it."
)
# It does not call the row too long, so that a run ends once many rows have this problem.
_NO_ROOM = "The grader has no room for the rubric and even a short transcript. Give it a larger context."
PAIR_TOO_LONG = (
    "The pair is too long for the grader, and two responses cannot be compared in parts. "
    "Raise its context length, or use another model."
)
_GAP = "[…]"

# Characters for each token of context. It is low, since code and JSON are dense; a refusal lowers it further.
_CHARACTERS_PER_TOKEN = 3
_SHRINKING = 0.7
# Shares of the room that the rubric leaves. The rest is for the findings.
_TASK, _LAST_REPLY, _STRETCH = 0.2, 0.1, 0.5
_OVERLAP, _LEAST_OVERLAP = 0.2, 300
# This much is tried even where the estimate leaves less. Only the server can say that it does not fit.
_LEAST_ROOM = 600
# The most of a transcript that a part holds. A sentence in two of five parts still stands out from the rest.
_LARGEST_PART = 0.25
# What a turn's tags and any mark of a gap take.
_PER_TURN = 30


class Context:
    """What a run has learned of how much one grader can read. Its threads share it."""

    def __init__(self, tokens: int = 0) -> None:
        self.tokens = tokens
        self.characters = tokens * _CHARACTERS_PER_TOKEN

    def may_fit(self, messages: Sequence[Message]) -> bool:
        return not self.tokens or fewest_tokens(messages) <= self.tokens

    def learn(self, refused: Attempt, messages: Sequence[Message]) -> None:
        self.tokens = refused.context or self.tokens
        bounds = (self.characters, refused.context * _CHARACTERS_PER_TOKEN, _SHRINKING * _size(messages))
        self.characters = int(min(filter(None, bounds)))


class _Span(NamedTuple):
    start: int
    end: int


class Parts:
    """A row's turns laid end to end, so that any stretch of them can be shown after the task."""

    def __init__(self, form: Form, response: Response) -> None:
        self._form, self._response = form, response
        self._turns = as_messages(response.turns, form.is_blind)
        ends = list(accumulate(len(each["content"]) + _PER_TURN for each in self._turns))
        self._spans = [_Span(*each) for each in zip([0, *ends], ends, strict=False)]
        self.length = ends[-1]
        roles = [each["role"] for each in self._turns]
        self._task = [roles.index(role) for role in (SYSTEM, USER) if role in roles]
        self._reply = len(as_messages(response.turns[: response.response_at], form.is_blind))
        self._note = _PART + (_REASONS if form.details["method"] == STATED else "")
        self._overhead = _size(form.messages(response, [], _CONCLUSION))

    def room(self, context: Context) -> int:
        """Return how many characters the rubric leaves."""
        return max(context.characters - self._overhead, _LEAST_ROOM)

    def stretch(self, start: int, room: int) -> _Span:
        size = min(_STRETCH * room, max(_LARGEST_PART * self.length, _STRETCH * _LEAST_ROOM))
        return _Span(start, min(start + int(size), self.length))

    def after(self, span: _Span) -> int:
        """Return where the next part starts. Parts overlap, so that each sentence stands whole in one."""
        size = span.end - span.start
        overlap = min(max(int(_OVERLAP * size), _LEAST_OVERLAP), size // 2)
        return span.end if span.end == self.length else span.end - overlap

    def foreseen(self, context: Context) -> Iterator[list[Message]]:
        """Yield a request of the right size for each part, and one for the conclusion."""
        first = self.stretch(0, room := self.room(context))
        count = 1 + ceil((self.length - first.end) / self.after(first))
        yield from [self.about_part(self.stretch(self.length // 3, room), 1, room)] * (count + 1)

    def about_part(self, span: _Span, number: int, room: int) -> list[Message]:
        return self._form.messages(self._response, self._shown(span, room), self._note.format(number=number))

    def conclusion(self, spans: list[_Span], scores: list[Score], room: int) -> list[Message]:
        """Return the last request. It shows the most telling part again, since findings can be terse."""
        ranked = self._form.format.most_telling_first(scores)
        shown = self._shown(spans[ranked[0]], room)
        left, lines = room - _size(shown), dict[int, str]()
        for at in ranked:
            said = f"Part {at + 1}: {self._form.format.in_words(scores[at])}. {scores[at].reasoning}"
            line = without_tags(_excerpt(said.strip(), max(left // 2, 80)))
            if lines and len(line) > left:
                break
            lines[at], left = line, left - len(line) - 1
        found = [lines[at] for at in sorted(lines)]
        if len(lines) < len(scores):
            rest = self._form.format.in_words(scores[ranked[len(lines)]])
            found.append(f"The {len(scores) - len(lines)} other parts told less. The first of them: {rest}.")
        note = _CONCLUSION.format(count=len(scores), number=ranked[0] + 1, findings="\n".join(found))
        return self._form.messages(self._response, shown, note)

    def _shown(self, span: _Span, room: int) -> list[Message]:
        """Return the turns within a span, with the task and the response, which are cut to their shares."""
        shares, left = {self._reply: int(_LAST_REPLY * room)}, int(_TASK * room)
        # What the shorter of the system prompt and the request does not need goes to the other.
        for done, at in enumerate(sorted(self._task, key=lambda at: len(self._turns[at]["content"]))):
            shares[at] = min(len(self._turns[at]["content"]), left // (len(self._task) - done))
            left -= shares[at]
        shown, last = [], -1
        for at, (turn, own) in enumerate(zip(self._turns, self._spans, strict=True)):
            text = turn["content"]
            start, end = max(span.start - own.start, 0), min(span.end - own.start, len(text))
            is_within = start < end or (not text and span.start <= own.start < span.end)
            if not is_within and at not in shares:
                continue
            # Every part has the same excerpt, so that parts differ only by what their stretches show.
            said = _excerpt(text, shares.get(at, 0), _Span(start, end))
            shown.append(message(turn["role"], f"{_GAP} {said}" if at > last + 1 else said))
            last = at
        return shown


def score_whole_or_in_parts(form: Form, response: Response, ask: Ask, context: Context) -> Score:
    """Grade a row. A score always rests on all of it: if any part cannot be graded, the row is missing."""
    messages = form.messages(response)
    if form.shows_pairs:
        # It is sent whatever is known of the context, which the user may have raised since.
        whole = ask(messages, False)
        return replace(whole.score, problem=PAIR_TOO_LONG) if whole.too_long else whole.score
    if context.may_fit(messages):
        if not (whole := ask(messages, False)).too_long:
            return whole.score
        context.learn(whole, messages)
    parts, spans, scores = Parts(form, response), list[_Span](), list[Score]()
    if parts.length <= _STRETCH * _LEAST_ROOM and 0 < context.tokens < rough_tokens(messages):
        return Score(response.row, None, _NO_ROOM)
    while True:
        room, start = parts.room(context), parts.after(spans[-1]) if spans else 0
        span, is_done = parts.stretch(start, room), start == parts.length
        messages = (
            parts.conclusion(spans, scores, room) if is_done else parts.about_part(span, len(spans) + 1, room)
        )
        if not context.may_fit(messages) and room == _LEAST_ROOM:
            break
        if (attempt := ask(messages, True)).too_long:
            context.learn(attempt, messages)
            telling = form.format.most_telling_first(scores)[0] if is_done else None
            if telling is not None and parts.stretch(spans[telling].start, room).end < spans[telling].end:
                # Cutting that part short could lose what it found, so it is read again in smaller ones.
                spans, scores = spans[:telling], scores[:telling]
            elif room == _LEAST_ROOM:
                break
        elif attempt.score.is_missing:
            where = "the conclusion" if is_done else f"part {len(spans) + 1}"
            return replace(attempt.score, problem=f"In {where} of a long transcript: {attempt.score.problem}")
        elif is_done:
            request = {**attempt.score.request, "parts": [each.answer for each in scores]}
            return replace(attempt.score, request=request, parts=len(scores))
        else:
            spans, scores = [*spans, span], [*scores, attempt.score]
    problem = "The transcript is too long for the grader, and the rubric leaves no room to read it in parts."
    return Score(response.row, None, f"{problem} Raise its context length.")


def _size(messages: Sequence[Message]) -> int:
    return sum(len(each["content"]) + _PER_TURN for each in messages)


def _excerpt(text: str, most: int, *more: _Span) -> str:
    """Return up to `most` characters from a text's two ends, and any `more` spans, with the gaps marked."""
    kept = [_Span(0, most - most // 3), _Span(max(len(text) - most // 3, 0), len(text)), *more]
    said, reached = "", 0
    for start, end in sorted(kept):
        if end > max(start, reached):
            said += _GAP * (start > reached) + text[max(start, reached) : end]
            reached = end
    return said + _GAP * (reached < len(text))
