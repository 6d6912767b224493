"""A server's limit on the tokens that may wait in batches, for each model and account.

It shows only when a batch fails, often after the run has ended. So each batch carries a note of its size,
and a later run reads the limit from the server's own list of batches.
"""

import json
import re
import time
from contextlib import suppress
from typing import Any

from grayzone.llm.endpoint import Endpoint
from grayzone.llm.failures import QUEUE_IS_FULL, NotFound, RequestFailed

_OPEN = ("validating", "in_progress", "finalizing", "cancelling")
_STATED_LIMIT = re.compile(r"limit\D{0,4}(\d[\d,]*)", re.IGNORECASE)
# Our count of tokens is rough.
_SAFE_SHARE = 0.75
# Other people's batches may have filled the queue, which says little of its size.
_LEAST_SHARE = 0.1
# An account's limit rises with its use.
_REMEMBERED_SECONDS = 7 * 24 * 3600


class BatchQueue:
    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self._model = model
        self.limit = float("inf")
        self.waiting = 0
        for batch in _recent_batches(endpoint):
            with suppress(ValueError, LookupError, TypeError, AttributeError):
                if batch["metadata"]["grayzone_model"] == model[:500]:
                    self._count(batch)

    def note(self, tokens: int) -> dict[str, str]:
        """Return the metadata for a batch of this size."""
        return {
            "grayzone_model": self._model[:500],
            "grayzone_tokens": str(tokens),
            "grayzone_queued": str(self.waiting + tokens),
        }

    def _count(self, batch: dict[str, Any]) -> None:
        if batch["status"] in _OPEN:
            self.waiting += int(batch["metadata"]["grayzone_tokens"])
        elif time.time() - batch["created_at"] < _REMEMBERED_SECONDS:
            for error in batch["errors"]["data"]:
                if overflowed(error.get("code"), error.get("message")):
                    found = _STATED_LIMIT.search(error.get("message") or "")
                    stated = int(found[1].replace(",", "")) if found else 0
                    tried = int(batch["metadata"]["grayzone_queued"])
                    safe = max(_SAFE_SHARE * min(tried, stated or tried), _LEAST_SHARE * stated)
                    self.limit = min(self.limit, safe)


def overflowed(code: str | None, message: str | None) -> bool:
    return code == "token_limit_exceeded" or bool(QUEUE_IS_FULL.search(message or ""))


def _recent_batches(endpoint: Endpoint) -> list[Any]:
    listing = endpoint.client.batches.with_raw_response.list
    with suppress(NotFound, RequestFailed, ValueError, LookupError, TypeError):
        return list(json.loads(endpoint.call(lambda: listing(limit=100)).text)["data"])
    return []
