"""Requests to a server like OpenAI's: the key, retries, and errors in plain words."""

import os
import random
import time
from collections.abc import Callable
from itertools import count
from typing import Any, TypeVar

import openai

from grayzone.errors import GrayzoneError
from grayzone.llm.address import (
    checked_url,
    find_key,
    gets_environment_key,
    how_to_give_key,
    is_loopback,
    is_openai,
)
from grayzone.llm.failures import (
    NO_SYSTEM_ROLE,
    OUT_OF_MONEY,
    QUEUE_IS_FULL,
    NotFound,
    RequestFailed,
    asked_pause,
    blames_key,
    says_too_long,
)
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


class Connection:
    """A connection to one server. It is safe to share between threads."""

    def __init__(self, base_url: str | None, key: str = "") -> None:
        self.url = checked_url(base_url)
        self._key = key.strip() or find_key(self.url)[0]
        if not self._key and is_openai(self.url):
            raise GrayzoneError(f"OpenAI needs a key. {how_to_give_key(self.url)}")
        if not (self._key.isascii() and self._key.isprintable()):
            raise GrayzoneError("The key holds a character that no key has. Copy it again.")
        # A redirect, or a proxy in front of a local server, would send the text where the user did not ask.
        http = openai.DefaultHttpxClient(follow_redirects=False, trust_env=not is_loopback(self.url))
        self.client = openai.OpenAI(
            base_url=self.url,
            api_key=self._key or "none",
            timeout=_TIMEOUT,
            max_retries=0,
            http_client=http,
            default_headers=self._own_headers(),
        )
        self._throttle = Throttle()
        self._stopped: GrayzoneError | None = None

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
                is_limited = isinstance(error, openai.APIStatusError) and error.status_code == 429
                pause = self._pause_after(error, tried if repeatable or is_limited else _TRIES)
                # A timeout mostly means that the server's queue is too long.
                if is_limited or isinstance(error, openai.APITimeoutError):
                    self._throttle.back_off(pause)
                else:
                    time.sleep(pause)
        raise AssertionError

    def cancel(self) -> None:
        """Send nothing more, not even for threads that are waiting their turn or to try again."""
        self._stop("The run was canceled.")

    def without_key(self, text: str) -> str:
        """Hide the key, which servers quote in errors. A stand-in as short as "x" is no secret, and stays."""
        if len(self._key) < 8:
            return text
        return text.replace(self._key, "[key]").replace(self._key.replace("/", "\\/"), "[key]")

    def _own_headers(self) -> dict[str, Any]:
        """Return headers that keep the environment's settings from a server that they are not meant for."""
        if gets_environment_key(self.url):
            return {}
        custom = [
            line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
        ]
        names = ["OpenAI-Organization", "OpenAI-Project", *custom]
        left_out = {name: openai.omit for name in names if name.lower() not in ("", "authorization")}
        return {**left_out, "Authorization": f"Bearer {self._key or 'none'}"}

    def _pause_after(self, error: openai.APIError, tried: int) -> float:
        """Return how long to wait before trying again, or raise if trying again is no use."""
        pause = min(_FIRST_PAUSE * 2.0 ** (tried - 1), _LONGEST_PAUSE) * random.uniform(0.75, 1)
        if not isinstance(error, openai.APIStatusError):
            if tried < _TRIES:
                return pause
            raise self._stop(f"Cannot reach {self.url}: {self.without_key(str(error.__cause__ or error))}.")
        status, headers = error.status_code, error.response.headers
        said = error.body.get("message") if isinstance(error.body, dict) else None
        reason = storable(self.without_key(str(said or error.body or error.message))[:400])
        if status == 402 or any(str(name).endswith(OUT_OF_MONEY) for name in (error.code, error.type)):
            raise self._stop(f"The account's quota is spent. {self.url} says: {reason}")
        if blames_key(status, reason):
            fault = "refused the key" if self._key else "needs a key"
            raise self._stop(f"{self.url} {fault}. {how_to_give_key(self.url)} It says: {reason}")
        if status < 400:
            place = self.without_key(headers.get("location", "another address"))[:400]
            raise self._stop(f"{self.url} redirects to {place}. If text may go there, give that address.")
        if status in (404, 405):
            missing = NotFound(f"{self.url} has no such model or service ({status}). It says: {reason}")
            # A batch's file that is gone says nothing of its other file.
            if error.request.method != "GET":
                self._stopped = missing
            raise missing
        # Some servers call these their own error, but waiting does not mend them.
        is_lasting = says_too_long(status, reason) or (status >= 500 and NO_SYSTEM_ROLE.search(reason))
        if is_lasting or QUEUE_IS_FULL.search(reason):
            raise RequestFailed(status, reason)
        asked = asked_pause(headers)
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
