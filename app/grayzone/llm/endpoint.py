"""Any server that speaks OpenAI's chat completions."""

import json
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import httpx2
import openai

from grayzone.errors import GrayzoneError
from grayzone.llm.adapting import LOGPROB_OPTIONS, adapted, without
from grayzone.llm.address import how_to_give_key, is_openai
from grayzone.llm.connection import Connection
from grayzone.llm.context import ContextWatch
from grayzone.llm.failures import NO_SYSTEM_ROLE, RequestFailed, stated_context
from grayzone.llm.habits import Habits, limit_in, with_limit
from grayzone.llm.messages import Message, fewest_tokens, fold_system
from grayzone.llm.reply import (
    NOT_A_COMPLETION,
    Reply,
    WritingFailed,
    error_in,
    input_tokens_in,
    read_reply,
    read_written,
    written_in,
)
from grayzone.strings import storable

# One token would not show whether a model thinks first.
_LEAST_TRIAL_TOKENS = 256
# Some servers refuse to write fewer.
_FEWEST_TOKENS = 16


class Endpoint(Connection):
    """A chat server, and what each of its models turns out to need. It is safe to share between threads."""

    def __init__(self, base_url: str | None, key: str = "") -> None:
        super().__init__(base_url, key)
        self._habits: dict[str, Habits] = {}
        self._watches: dict[str, ContextWatch] = {}

    def habits(self, model: str) -> Habits:
        return self._habits.setdefault(model, Habits())

    def chat(self, messages: Sequence[Message], options: dict[str, Any]) -> Reply:
        """Ask the model that `options` name. If only this request fails, that is the reply's problem."""

        def may_be_thought(text: str) -> bool:
            return "response_format" in options and not text.lstrip().startswith(("{", "`"))

        try:
            return self.habits(options["model"]).answer(
                lambda limit: self._ask(messages, with_limit(options, limit)),
                limit_in(options),
                may_be_thought,
            )
        except RequestFailed as error:
            # A 403 or a 429 is about the text or the account, unless it says otherwise.
            may_be_length = error.status not in (403, 429)
            if error.too_long or (may_be_length and self._watch(options).was_refused_for_length(messages)):
                return Reply(problem=str(error), too_long=True, context=stated_context(error.reason))
            return Reply(problem=str(error))

    def stream(self, messages: Sequence[Message], options: dict[str, Any]) -> Iterator[str]:
        return self.habits(options["model"]).stream(
            lambda limit: self._pieces(messages, with_limit(options, limit)), limit_in(options)
        )

    def negotiate(self, messages: Sequence[Message], options: dict[str, Any]) -> tuple[dict[str, Any], Reply]:
        """Make a trial request, adapting to what the server refuses. Return the options that it took.

        Raises if the trial gets no chat completion, since no row would get one either.
        """
        options = {**options, **({"store": False} if is_openai(self.url) else {})}
        while True:
            try:
                reply = self._try(messages, options)
                break
            except RequestFailed as error:
                options = self._next_to_try(options, error)
                # Its filler would go with the options that were refused.
                self._watches.pop(options["model"], None)
        if reply.problem == NOT_A_COMPLETION:
            begins = storable(" ".join(reply.text.split())[:120])
            kind = "a web page" if begins.startswith("<") else "something else"
            raise GrayzoneError(
                f"The answer of {self.url} to a trial request is not a chat completion, but {kind}: "
                f"{begins!r}. Check the address, which mostly ends in /v1, and any proxy before it."
            )
        self.habits(options["model"]).trial_tokens = reply.input_tokens
        return self.habits(options["model"]).fitted(options), reply

    def _try(self, messages: Sequence[Message], options: dict[str, Any]) -> Reply:
        least = limit_in(options)
        return self.habits(options["model"]).answer(
            lambda limit: self._ask(messages, with_limit(options, limit)),
            least and max(least, _LEAST_TRIAL_TOKENS),
            may_be_thought=lambda text: not text.lstrip().startswith("{"),
        )

    def _next_to_try(self, options: dict[str, Any], error: RequestFailed) -> dict[str, Any]:
        may_guess = error.status in (400, 422)
        if (changed := adapted(options, error.reason.lower(), may_guess=may_guess)) is not None:
            return changed
        # Some servers fail on a logprob of minus infinity.
        if error.status >= 500 and "logprobs" in options:
            return without(options, LOGPROB_OPTIONS)
        advice = f" {how_to_give_key(self.url)}" if error.status == 403 else ""
        raise GrayzoneError(f"A trial request to {self.url} failed. {error}{advice}") from error

    def _ask(self, messages: Sequence[Message], options: dict[str, Any]) -> Reply:
        body, request = self._send({**options, "messages": list(messages)})
        starts_in_thought = bool(self.habits(options["model"]).starts_in_thought)
        reply = read_reply(self.without_key(body), starts_in_thought=starts_in_thought)
        if reply.cut_off and limit_in(options) and not limit_in(request):
            reply = Reply(
                reply.text, "The request leaves the model too little room to answer.", too_long=True
            )
        return replace(self._watch(options).checked(reply, messages), request=request)

    def _watch(self, options: dict[str, Any]) -> ContextWatch:
        return self._watches.setdefault(options["model"], ContextWatch(partial(self._count, options)))

    def _count(self, options: dict[str, Any], messages: Sequence[Message]) -> Reply:
        """Send filler, and return only how many tokens were read, or why the server refused."""
        brief = with_limit({"max_tokens": 1, **options} if not limit_in(options) else options, _FEWEST_TOKENS)
        try:
            body, _ = self._send({**brief, "messages": list(messages)})
        except RequestFailed as error:
            return Reply(problem=str(error))
        return Reply(input_tokens=read_reply(body).input_tokens)

    def _pieces(self, messages: Sequence[Message], options: dict[str, Any]) -> Generator[str | Reply]:
        content = apart = ending = refusal = ""
        input_tokens = 0
        try:
            with self._open_stream({**options, "messages": list(messages), "stream": True}) as chunks:
                for chunk in chunks:
                    input_tokens = input_tokens_in(chunk.to_dict(warnings=False)) or input_tokens
                    for choice in chunk.choices or ():
                        delta = choice.delta.to_dict(warnings=False) if choice.delta else {}
                        piece, thought = written_in(delta)
                        content, apart = content + piece, apart + thought
                        ending, refusal = choice.finish_reason or ending, delta.get("refusal") or refusal
                        yield storable(piece)
        except (
            RequestFailed,
            openai.APIError,
            httpx2.HTTPError,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
        ) as error:
            raise WritingFailed(f"The answer broke off. {self.without_key(str(error))}") from error
        if refusal or not (content.strip() or apart or ending):
            raise WritingFailed("The model refused, or said nothing.")
        starts_in_thought = bool(self.habits(options["model"]).starts_in_thought)
        reply = read_written(content, apart, ending=ending, starts_in_thought=starts_in_thought)
        yield self._watch(options).checked(replace(reply, input_tokens=input_tokens), messages)

    def _open_stream(self, request: dict[str, Any]) -> Any:
        """Open a stream that tells how many tokens were read, unless the server refuses that option."""
        habits = self.habits(request["model"])
        if not habits.refuses_stream_options:
            try:
                return self._send({**request, "stream_options": {"include_usage": True}})[0]
            except RequestFailed as error:
                if error.status not in (400, 422) or error.too_long:
                    raise
        chunks = self._send(request)[0]
        habits.refuses_stream_options = True
        return chunks

    def _send(self, request: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        """Send a request. Return the answer's body or stream, and the request as the server took it."""
        habits, messages = self.habits(request["model"]), request["messages"]
        if habits.lacks_system_role:
            request = {**request, "messages": fold_system(messages)}
        try:
            return self.call(lambda: self._post(request)), request
        except RequestFailed as error:
            if NO_SYSTEM_ROLE.search(error.reason) and fold_system(messages) != request["messages"]:
                answered = self._send({**request, "messages": fold_system(messages)})
                habits.lacks_system_role |= any(each["role"] == "system" for each in messages)
                return answered
            # It may be only the room for the answer that does not fit. With no limit it gets what there is.
            if self._may_lack_room(request, error):
                return self._send(with_limit(request, None))
            raise

    def _may_lack_room(self, request: dict[str, Any], error: RequestFailed) -> bool:
        messages, room = request["messages"], limit_in(request) or 0
        if room <= _FEWEST_TOKENS or 0 < stated_context(error.reason) <= fewest_tokens(messages):
            return False
        is_unexplained = error.status in (400, 422) and not error.too_long and not request.get("stream")
        if is_unexplained and adapted(request, error.reason.lower(), may_guess=False) is None:
            return self._watch(request).was_refused_for_length(messages, room)
        return error.too_long

    def _post(self, request: dict[str, Any]) -> Any:
        completions: Any = self.client.chat.completions
        if request.get("stream"):
            return completions.create(**request)
        answer, failure = completions.with_raw_response.create(**request), None
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            failure = error_in(json.loads(answer.text))
        if failure:
            # Raised as the status that it stands for, to be tried again or to end the run.
            code = failure.get("code")
            status = code if isinstance(code, int) and 400 <= code < 600 else 502
            response = httpx2.Response(status, request=answer.http_request)
            raise openai.APIStatusError(str(failure["message"]), response=response, body=failure)
        return answer.text
