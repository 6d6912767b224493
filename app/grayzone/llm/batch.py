"""OpenAI's Batch API: half the price, and an answer within a day."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from grayzone.llm.endpoint import Endpoint
from grayzone.llm.reply import Reply, read_reply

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
    batch = endpoint.call(lambda: endpoint.client.batches.retrieve(batch_id))
    if batch.status not in _ENDED:
        return None
    reasons = [error.message or "" for error in (batch.errors and batch.errors.data) or []]
    unanswered = Reply(problem=" ".join([f"The batch ended as {batch.status} without it.", *reasons[:1]]))
    replies = {}
    for file_id in filter(None, (batch.error_file_id, batch.output_file_id)):
        for line in filter(str.strip, _download(endpoint, file_id).split("\n")):
            record = json.loads(line)
            replies[record["custom_id"]] = _reply_in(record)
    return {row: replies.get(str(row), unanswered) for row in rows}


def _submit_file(endpoint: Endpoint, content: bytes) -> str:
    client = endpoint.client
    file = endpoint.call(lambda: client.files.create(file=("requests.jsonl", content), purpose="batch"))
    return endpoint.call(
        lambda: client.batches.create(
            input_file_id=file.id, endpoint="/v1/chat/completions", completion_window="24h"
        )
    ).id


def _download(endpoint: Endpoint, file_id: str) -> str:
    return endpoint.without_key(endpoint.call(lambda: endpoint.client.files.content(file_id)).text)


def _reply_in(record: dict[str, Any]) -> Reply:
    response = record.get("response") or {}
    if response.get("status_code") == 200:
        return read_reply(json.dumps(response.get("body")))
    return Reply(
        problem=f"The request failed: {json.dumps(record.get('error') or response.get('body'))[:400]}"
    )
