"""The ways in which a request fails, and how servers word them."""

import re
from typing import Any

from grayzone.errors import GrayzoneError

OUT_OF_MONEY = (
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_not_active",
    "_spend_limit_exceeded",
)
QUEUE_IS_FULL = re.compile(r"enqueued[ _-]token", re.IGNORECASE)
TOO_LONG = re.compile(
    r"too (large|long)|context (length|size|window)|tokens?\b.*(at most|less than|exceed)", re.IGNORECASE
)
NO_SYSTEM_ROLE = re.compile(
    r"(system|developer)\W+(role|message|prompt|instruction)|role.*\bsystem\b|roles must alternate",
    re.IGNORECASE,
)
_ABOUT_THE_KEY = re.compile(r"\b(api.?)?key\b|authenticat|credential", re.IGNORECASE)
_ABOUT_THE_REQUEST = re.compile(r"logprob|moderation|flagged|guardrail", re.IGNORECASE)


class RequestFailed(GrayzoneError):
    """One request failed, and others may still succeed. Any other `GrayzoneError` ends a run."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(f"The server answered {status}: {reason}")
        self.status, self.reason = status, reason


class NotFound(GrayzoneError):
    """The server has no such model, service or file."""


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
