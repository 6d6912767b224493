"""Any server that speaks OpenAI's chat completions."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any, TypeVar

import httpx2
import openai

from grayzone.errors import GrayzoneError
from grayzone.llm.address import KEY_VARIABLE, checked_url, find_key, is_loopback, is_openai
from grayzone.llm.messages import Message
from grayzone.llm.reply import Reply, WritingFailed, read_reply
from grayzone.llm.throttle import Throttle
from grayzone.strings import storable

Result = TypeVar("Result")

# A local server answers its queue one by one, so the last request of a burst waits long.
_TIMEOUT = 600
_TRIES = 5
_TRIES_WHEN_LIMITED = 12
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30
_LONGEST_ASKED_PAUSE = 120
_OUT_OF_MONEY = (
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_not_active",
    "_spend_limit_exceeded",
)
# Reasoning counts against the limit, and is over before the answer begins.
_TOKENS_TO_REASON = 4096
# Given up in this order where a refusal names none. Each is known by any of its words.
_OPTIONAL = {
    ("logprobs", "top_logprobs"): ("logprob",),
    ("response_format",): ("response_format", "schema", "grammar"),
    ("temperature",): ("temperature",),
}


class RequestFailed(GrayzoneError):
    """One request failed, and others may still succeed. Any other `GrayzoneError` ends a run."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(f"The server answered {status}: {reason}")
        self.status = status


class NotFound(GrayzoneError):
    """The server has no such model, service or file."""


class Endpoint:
    """Safe to share between threads."""

    def __init__(self, base_url: str | None, key: str = "") -> None:
        self.url = checked_url(base_url)
        self._key = key.strip() or find_key(self.url)[0]
        if not self._key and is_openai(self.url):
            raise GrayzoneError(f"OpenAI needs a key. Put it in {KEY_VARIABLE} or the system keyring.")
        if not (self._key.isascii() and self._key.isprintable()):
            raise GrayzoneError("The key holds a character that no key has. Copy it again.")
        # A redirect, or a proxy in front of a local server, would send the text where the user did not ask.
        http = openai.DefaultHttpxClient(follow_redirects=False, trust_env=not is_loopback(self.url))
        self.client = openai.OpenAI(
            base_url=self.url, api_key=self._key or "none", timeout=_TIMEOUT, max_retries=0, http_client=http
        )
        self._throttle = Throttle()
        self._stopped: GrayzoneError | None = None

    def chat(self, messages: Sequence[Message], options: dict[str, Any]) -> Reply:
        """`options` hold the model. A failure of this one request comes back as the reply's problem."""
        try:
            return self._ask(messages, options)
        except RequestFailed as error:
            return Reply(problem=str(error))

    def stream(self, messages: Sequence[Message], options: dict[str, Any]) -> Iterator[str]:
        create: Any = self.client.chat.completions.create
        said = ""
        try:
            with self.call(lambda: create(messages=messages, stream=True, **options)) as chunks:
                for choice in (choice for chunk in chunks for choice in chunk.choices or ()):
                    if piece := choice.delta and choice.delta.content:
                        said += piece
                        yield storable(piece)
        except (RequestFailed, openai.APIError, httpx2.HTTPError, ValueError) as error:
            raise WritingFailed(f"The answer broke off. {self.without_key(str(error))}") from error
        if not said.strip():
            raise WritingFailed("The model refused, or said nothing.")

    def negotiate(self, messages: Sequence[Message], options: dict[str, Any]) -> tuple[dict[str, Any], Reply]:
        """Make a trial request, adapting to what the server refuses. Return the options that it took."""
        options = {**options, **({"store": False} if is_openai(self.url) else {})}
        while True:
            try:
                reply = self._ask(messages, options)
            except RequestFailed as error:
                if error.status not in (400, 422):
                    return options, Reply(problem=str(error))
                if (adapted := _adapted(options, str(error).lower())) is None:
                    raise
                options = adapted
                continue
            was_reasoning = not reply.text.strip() or "<think>" in reply.text
            if reply.cut_off and was_reasoning and options.get("max_tokens", 1) > 1:
                options["max_tokens"] = _TOKENS_TO_REASON
            return options, reply

    def call(self, request: Callable[[], Result], *, repeatable: bool = True) -> Result:
        """Make any request of the SDK, with retries, and with its errors in plain words.

        One that is not `repeatable` is tried again only if the server surely did not act on it.
        """
        for tried in count(1):
            try:
                with self._throttle.turn():
                    if self._stopped:
                        raise self._stopped
                    return request()
            except openai.APIError as error:
                may_repeat = repeatable or isinstance(error, openai.RateLimitError)
                pause = self._pause_after(error, tried if may_repeat else _TRIES)
                # A timeout mostly means that the server's queue is too long.
                if isinstance(error, openai.RateLimitError | openai.APITimeoutError):
                    self._throttle.back_off(pause)
                else:
                    time.sleep(pause)
        raise AssertionError

    def cancel(self) -> None:
        """Send nothing more, not even for threads that are waiting their turn or to try again."""
        self._stop("The run was canceled.")

    def without_key(self, text: str) -> str:
        """Servers quote a key back in errors. Stand-ins as short as "x" are left, being no secret."""
        if len(self._key) < 8:
            return text
        return text.replace(self._key, "[key]").replace(self._key.replace("/", "\\/"), "[key]")

    def _ask(self, messages: Sequence[Message], options: dict[str, Any]) -> Reply:
        create: Any = self.client.chat.completions.with_raw_response.create
        return read_reply(self.without_key(self.call(lambda: create(messages=messages, **options)).text))

    def _pause_after(self, error: openai.APIError, tried: int) -> float:
        """How long to wait before trying again. Raises where trying again is no use."""
        pause = min(_FIRST_PAUSE * 2.0 ** (tried - 1), _LONGEST_PAUSE) * random.uniform(0.75, 1)
        if not isinstance(error, openai.APIStatusError):
            if tried < _TRIES:
                return pause
            raise self._stop(f"Cannot reach {self.url}: {self.without_key(str(error.__cause__ or error))}.")
        status, headers = error.status_code, error.response.headers
        said = error.body.get("message") if isinstance(error.body, dict) else None
        reason = storable(self.without_key(str(said or error.body or error.message))[:400])
        if status == 402 or any(str(name).endswith(_OUT_OF_MONEY) for name in (error.code, error.type)):
            raise self._stop(f"The account's quota is spent. {self.url} says: {reason}")
        if status in (401, 403):
            fault = "refused the key" if self._key else f"needs a key in {KEY_VARIABLE} or the system keyring"
            raise self._stop(f"{self.url} {fault}. It says: {reason}")
        if status < 400:
            place = self.without_key(headers.get("location", "another address"))[:400]
            raise self._stop(f"{self.url} redirects to {place}. If text may go there, give that address.")
        if status in (404, 405):
            missing = NotFound(f"{self.url} has no such model or service ({status}). It says: {reason}")
            # A batch's file that is gone says nothing of its other file.
            if error.request.method != "GET":
                self._stopped = missing
            raise missing
        asked = _asked_pause(headers)
        if asked > _LONGEST_ASKED_PAUSE:
            raise self._stop(f"{self.url} is rate limited, and asks to wait {asked:,.0f} s. Run again then.")
        if status == 429 and tried >= _TRIES_WHEN_LIMITED:
            raise self._stop(f"{self.url} stays rate limited. Run again later. It says: {reason}")
        may_pass = status == 429 or ((status in (408, 409) or status >= 500) and tried < _TRIES)
        if may_pass and headers.get("x-should-retry") != "false":
            return asked or pause
        raise RequestFailed(status, reason)

    def _stop(self, message: str) -> GrayzoneError:
        self._stopped = GrayzoneError(message)
        return self._stopped


def _asked_pause(headers: Any) -> float:
    try:
        return max(
            0.0, float(headers.get("retry-after-ms", 0)) / 1000 or float(headers.get("retry-after", 0))
        )
    except ValueError:  # A date, which the usual pause stands in for.
        return 0


def _adapted(options: dict[str, Any], complaint: str) -> dict[str, Any] | None:
    """The options without what a 400 complains of. Model names say too little to go by."""
    if "max_tokens" in options and any(name in complaint for name in ("max_tokens", "max_completion")):
        return {**_without(options, ("max_tokens",)), "max_completion_tokens": _TOKENS_TO_REASON}
    if "reasoning_effort" in options and "reasoning_effort" in complaint:
        return _without(options, ("reasoning_effort", "logprobs", "top_logprobs"))
    # Some reasoning models give logprobs once they do not reason. With a schema to go by, they may reason.
    needs_logprobs = "logprobs" in options and "response_format" not in options
    if "logprob" in complaint and needs_logprobs and "reasoning_effort" not in options:
        return {**options, "reasoning_effort": "none"}
    present = [names for names in _OPTIONAL if names[0] in options]
    named = [names for names in present if any(word in complaint for word in _OPTIONAL[names])]
    return _without(options, (named or present)[0]) if present else None


def _without(options: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in names}
