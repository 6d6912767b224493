"""The ways in which a request fails, and how servers word them."""

import re
from typing import Any

from grayzone.errors import GrayzoneError

SERVER_ANSWERED = "The server answered"
OUT_OF_MONEY = (
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_not_active",
    "_spend_limit_exceeded",
    "budget_exceeded",
)
QUEUE_IS_FULL = re.compile(r"enqueued[ _-]token", re.IGNORECASE)
TOO_LONG = re.compile(
    r"too (large|long)|context[ _](length|size|window|limit)|tokens?\b.*(at most|less than|exceed|must be <)"
    r"|exceeds? .*(token|length)|too many (input )?tokens|longer than|max\w*[ _](model|seq\w*|prompt)[ _]len",
    re.IGNORECASE,
)
_NUMBER = r"(\d{1,3}(?:,\d{3})+|\d{3,})"
_STATED_CONTEXT = re.compile(
    rf"(?:n_ctx|context[ _](?:length|size|window)|limit|max(?:imum)?(?!_\w*tokens)|<=|>)"
    rf"[^\d.]{{0,32}}{_NUMBER}",
    re.IGNORECASE,
)
_OVER_THE_RATE = re.compile(rf"limit\W+{_NUMBER}.*requested\W+{_NUMBER}", re.IGNORECASE)
_ABOUT_MONEY = re.compile(r"budget|credit|balance|quota|billing", re.IGNORECASE)
NO_SYSTEM_ROLE = re.compile(
    r"(system|developer)\W+(role|message|prompt|instruction)|role.*\bsystem\b|roles must alternate",
    re.IGNORECASE,
)
_ABOUT_THE_KEY = re.compile(r"\b(api.?)?key\b|authenticat|credential", re.IGNORECASE)
_ABOUT_THE_REQUEST = re.compile(r"logprob|moderation|flagged|guardrail", re.IGNORECASE)


class RequestFailed(GrayzoneError):
    """One request failed, and others may still succeed. Any other `GrayzoneError` ends a run."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(f"{SERVER_ANSWERED} {status}: {reason}")
        self.status, self.reason = status, reason
        self.too_long = says_too_long(status, reason)


class NotFound(GrayzoneError):
    """The server has no such model, service or file."""


def says_too_long(status: int, reason: str) -> bool:
    """Say whether an error is about the request's length. A 429 is, if no wait would let the request in."""
    if status == 429:
        rate = _OVER_THE_RATE.search(reason)
        return _number(rate[2]) > _number(rate[1]) if rate else "too large" in reason.lower()
    is_about_more = _ABOUT_MONEY.search(reason) or QUEUE_IS_FULL.search(reason)
    return status == 413 or bool(TOO_LONG.search(reason) and not is_about_more)


def stated_context(reason: str) -> int:
    """Return the most tokens that an error says a request may have, or 0."""
    found = _STATED_CONTEXT.search(reason)
    is_in_tokens = "token" in reason.lower() or "context" in reason.lower()
    return _number(found[1]) if found and is_in_tokens else 0


def _number(digits: str) -> int:
    return int(digits.replace(",", ""))


def blames_key(status: int, reason: str) -> bool:
    """Say whether an error is about the key. A 403 may also be for one option, or for a flagged input."""
    if status == 403:
        return bool(_ABOUT_THE_KEY.search(reason)) and not _ABOUT_THE_REQUEST.search(reason)
    return status == 401


def asked_pause(headers: Any) -> float:
    try:
        return max(
            0.0, float(headers.get("retry-after-ms", 0)) / 1000 or float(headers.get("retry-after", 0))
        )
    except ValueError:  # A date, which the usual pause stands in for.
        return 0
