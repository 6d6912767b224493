"""OpenAI's Batch API: half the price, and an answer within a day."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.llm.endpoint import Endpoint, NotFound
from grayzone.llm.reply import Reply, read_reply
from grayzone.strings import storable

_MOST_REQUESTS = 50_000
_MOST_BYTES = 190_000_000
# An expired or canceled batch still returns the part that was done.
_ENDED = ("completed", "failed", "expired", "cancelled")


def submit(
    endpoint: Endpoint, bodies: Iterable[tuple[int, dict[str, Any]]]
) -> Iterator[tuple[str, list[int]]]:
    """Submit requests by row, and yield each batch's id and rows as soon as it exists."""
    lines: dict[int, bytes] = {}
    size = 0
    for row, body in bodies:
        request = {"custom_id": str(row), "method": "POST", "url": "/v1/chat/completions", "body": body}
        line = f"{json.dumps(request)}\n".encode()
        if lines and (len(lines) == _MOST_REQUESTS or size + len(line) > _MOST_BYTES):
            yield _submit_file(endpoint, b"".join(lines.values())), list(lines)
            lines, size = {}, 0
        lines[row], size = line, size + len(line)
    if lines:
        yield _submit_file(endpoint, b"".join(lines.values())), list(lines)


def collect(endpoint: Endpoint, batch_id: str, rows: list[int]) -> dict[int, Reply] | None:
    """A reply for each row, or None while the batch is still running."""
    try:
        batch = endpoint.call(lambda: endpoint.client.batches.retrieve(batch_id))
    except NotFound as error:
        raise GrayzoneError(
            f"{endpoint.url} does not know the batch {batch_id}. "
            "Use the key that submitted it, or remove its grader to give it up."
        ) from error
    if getattr(batch, "status", None) not in _ENDED:
        return None
    reasons = [error.message or "" for error in (batch.errors and batch.errors.data) or []]
    problem = " ".join([f"The batch ended as {batch.status} without it.", *reasons[:1]])
    replies = {}
    for file_id in filter(None, (batch.error_file_id, batch.output_file_id)):
        try:
            lines = _download(endpoint, file_id).split("\n")
        except NotFound:
            lines, problem = [], "The batch's results are gone: the server keeps them for 30 days."
        for line in lines:
            with suppress(ValueError, LookupError, TypeError, AttributeError):
                record = json.loads(line)
                replies[record["custom_id"]] = _reply_in(record)
    unanswered = Reply(problem=storable(endpoint.without_key(problem)))
    return {row: replies.get(str(row), unanswered) for row in rows}


def _submit_file(endpoint: Endpoint, content: bytes) -> str:
    client = endpoint.client
    upload = "requests.jsonl", content
    file_id = _created(endpoint, lambda: client.files.create(file=upload, purpose="batch"))
    # A batch that was made though its answer got lost would be made, and billed, twice.
    return _created(
        endpoint,
        lambda: client.batches.create(
            input_file_id=file_id, endpoint="/v1/chat/completions", completion_window="24h"
        ),
        repeatable=False,
    )


def _created(endpoint: Endpoint, request: Callable[[], object], *, repeatable: bool = True) -> str:
    """The id of what the request makes."""
    with suppress(NotFound):
        if created := getattr(endpoint.call(request, repeatable=repeatable), "id", None):
            return str(created)
    raise GrayzoneError(f"{endpoint.url} has no Batch API. Run without it.")


def _download(endpoint: Endpoint, file_id: str) -> str:
    return endpoint.without_key(endpoint.call(lambda: endpoint.client.files.content(file_id)).text)


def _reply_in(record: dict[str, Any]) -> Reply:
    response = record.get("response") or {}
    if response.get("status_code") == 200:
        return read_reply(json.dumps(response.get("body")))
    return Reply(
        problem=f"The request failed: {json.dumps(record.get('error') or response.get('body'))[:400]}"
    )
