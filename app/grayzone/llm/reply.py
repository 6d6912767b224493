"""Reading a chat completion. A status of 200 promises nothing about the body."""

import json
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.llm.thought import CLOSE, OPEN, begins_opening_tag, split_thought
from grayzone.strings import storable

NOT_A_COMPLETION = "The server's answer is not a chat completion."
_MOST_KEPT_OF_A_BAD_BODY = 2000
# Servers pass on their own words for why an answer ended, and their providers'.
_FINISHED = ("", "stop", "eos", "eos_token", "end_turn", "stop_sequence", "complete", "tool_calls")
_CUT_OFF = ("length", "max_tokens", "model_length")
_FILTERED = ("content_filter", "safety", "recitation", "prohibited_content")


class WritingFailed(GrayzoneError):
    """One text could not be written, though others still may be."""


@dataclass(frozen=True)
class Reply:
    """A model's reply. `text` is the answer without any thought, and `problem` says why none is usable.

    `first_tokens` are (token, log probability) for the start of the answer. `thought` is as much of it as
    was shown, and `did_think` also holds for hidden thought. `request` is the body that a server was last
    sent, which may have more room than was asked for, or a folded system prompt.
    """

    text: str = ""
    problem: str = ""
    cut_off: bool = False
    first_tokens: list[tuple[str, float]] = field(default_factory=list)
    thought: str = ""
    did_think: bool = False
    input_tokens: int = field(default=0, compare=False)
    request: dict[str, Any] = field(default_factory=dict, compare=False)
    too_long: bool = field(default=False, compare=False)
    """Whether the problem is that the model could not read the whole request, so a shorter one may do."""
    context: int = field(default=0, compare=False)
    """With `too_long`: how many tokens the model can read, or 0 if that did not show."""


def read_reply(body: str, *, starts_in_thought: bool = False) -> Reply:
    """Read the body of a chat completion.

    `starts_in_thought` is for a model whose template opens the tag, so that only its end shows.
    """
    try:
        completion = json.loads(body)
        choice = (completion.get("choices") or [{}])[0]
        if failure := error_in(completion):
            return Reply(problem=storable(f"The server failed while answering: {failure['message']}"[:400]))
        if refusal := choice["message"].get("refusal"):
            return Reply(storable(refusal), "The model refused.")
        reply = read_written(
            *written_in(choice["message"]),
            ending=choice.get("finish_reason") or "",
            thought_unseen=_counts_thought(completion.get("usage") or {}),
            starts_in_thought=starts_in_thought,
        )
        reply = replace(reply, input_tokens=input_tokens_in(completion))
        places = (choice.get("logprobs") or {}).get("content") or []
        if places and reply.cut_off and not reply.did_think and str(places[0]["token"]).isspace():
            # One token was asked for, and it is a space. Those that were nearly chosen still tell.
            return Reply(reply.text, "", True, _likely(places[0]), input_tokens=reply.input_tokens)
        return reply if reply.problem else replace(reply, first_tokens=_first_tokens(places, reply))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        return Reply(body[:_MOST_KEPT_OF_A_BAD_BODY], NOT_A_COMPLETION)


def input_tokens_in(completion: dict[str, Any]) -> int:
    """Return how many tokens a completion, or a piece of one, says were read. 0 if it does not say."""
    usage = completion.get("usage") or {}
    read, cached, *apart = (
        count if isinstance(count, int) else 0
        for count in (
            usage.get("prompt_tokens"),
            (usage.get("prompt_tokens_details") or {}).get("cached_tokens"),
            usage.get("cache_read_input_tokens"),
            usage.get("cache_creation_input_tokens"),
        )
    )
    # Cached tokens should be part of the count, but some servers leave them out.
    return read + (cached if cached > read else 0 if cached else sum(apart))


def read_written(
    content: str, apart: str, *, ending: str, thought_unseen: bool = False, starts_in_thought: bool = False
) -> Reply:
    """Make a reply of what was written. `apart` is thought in its own field, `ending` the finish reason."""
    ending = ending.lower()
    cut_off, is_whole = ending in _CUT_OFF, ending in _FINISHED
    thought, answer = split_thought(content)
    is_still_open = starts_in_thought and not is_whole and CLOSE not in content and not apart
    if is_still_open or (cut_off and begins_opening_tag(content)):
        thought, answer = content, ""
    did_think = bool(thought or apart.strip() or thought_unseen)
    problem = ""
    if ending.startswith(_FILTERED):
        problem = "A content filter stopped the answer."
    elif not (cut_off or is_whole):
        problem = f"The answer did not end well: the server gives the reason {ending[:80]!r}."
    elif not answer.strip():
        problem = "The model spent all its tokens on thought." if cut_off else "The model gave no answer."
    shown = f"{OPEN}{apart}{CLOSE}{thought}" if apart.strip() else thought
    return Reply(storable(answer), storable(problem), cut_off, [], storable(shown), did_think)


def written_in(message: dict[str, Any]) -> tuple[str, str]:
    """Return the content of a message or of a piece of one, and the thought that came apart from it."""
    content = message.get("content") or ""
    apart = message.get("reasoning_content") or message.get("reasoning") or ""
    if isinstance(content, list):
        thoughts = [part["thinking"] for part in content if part.get("type") == "thinking"]
        apart = apart or "".join(written_in({"content": each})[0] for each in thoughts)
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    if not isinstance(content, str):
        raise TypeError("The content is not text.")
    return content, str(apart)


def error_in(completion: dict[str, Any]) -> dict[str, Any] | None:
    """Return the failure in a body, if any. A gateway that has sent its 200 reports its provider's there."""
    choice = (completion.get("choices") or [{}])[0]
    error = completion.get("error") or choice.get("error")
    if not error and choice.get("finish_reason") != "error":
        return None
    usual = {"message": error or "It gives no reason."}
    return usual | error if isinstance(error, dict) else usual


def _counts_thought(usage: dict[str, Any]) -> bool:
    """Say whether the usage shows hidden thought, which some servers count only in the total."""
    total, read, written = (usage.get(f"{name}_tokens") or 0 for name in ("total", "prompt", "completion"))
    counted = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    return bool(counted or (read and total > read + written))


def _first_tokens(places: list[dict[str, Any]], reply: Reply) -> list[tuple[str, float]]:
    """Return the likeliest first tokens of the answer. Some servers list the thought's tokens before them."""
    tokens = [str(place["token"]) for place in places]
    written = "".join(tokens)
    start = len(written) - len(written.lstrip())
    if CLOSE in written and reply.did_think:
        start = len(written) - len(split_thought(written)[1])
    elif reply.did_think:
        thought = reply.thought.lstrip().removeprefix(OPEN).lstrip()
        is_only_thought = thought.startswith(written.lstrip().removeprefix(OPEN).strip())
        start = len(written) if is_only_thought else written.rfind(reply.text.strip())
    ends = accumulate(map(len, tokens))
    return next((_likely(place) for place, end in zip(places, ends, strict=True) if end > start >= 0), [])


def _likely(place: dict[str, Any]) -> list[tuple[str, float]]:
    # JSON has no minus infinity, so a token that cannot come may have null.
    likely = [each for each in place.get("top_logprobs") or [place] if each["logprob"] is not None]
    return [(storable(str(each["token"])), float(each["logprob"])) for each in likely]
