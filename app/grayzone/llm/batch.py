"""OpenAI's Batch API: half the price, and an answer within a day."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from grayzone.errors import GrayzoneError
from grayzone.llm.batch_queue import BatchQueue, overflowed
from grayzone.llm.context import is_a_usual_context
from grayzone.llm.endpoint import Endpoint
from grayzone.llm.failures import NotFound, RequestFailed, says_too_long, stated_context
from grayzone.llm.habits import ROOMS, limit_in, with_limit
from grayzone.llm.messages import rough_tokens
from grayzone.llm.reply import Reply, read_reply
from grayzone.strings import counted, storable

_MOST_REQUESTS = 50_000
_MOST_BYTES = 190_000_000
# An expired or canceled batch still returns the part that was done.
_ENDED = ("completed", "failed", "expired", "cancelled")
_THOUGHT_NOTE = "grayzone_starts_in_thought"
_TRIAL_NOTE = "grayzone_trial_tokens"

# Told of an input file, its rows and its batch's id: empty just before the batch is asked for, and None
# once it is sure that none was made.
Note: TypeAlias = Callable[[str, list[int], str | None], None]


class _NoBatchApi(GrayzoneError):
    """The server makes no files or batches."""


class _Line(NamedTuple):
    row: int
    content: bytes
    tokens: int


def fitted(endpoint: Endpoint, body: dict[str, Any]) -> dict[str, Any]:
    """Return a request, or only its options, as `submit` sends it.

    A batch cannot ask again, so it has room for thought from the start. Only what is used is billed.
    """
    limit = limit_in(body)
    roomy = with_limit(body, max(limit, ROOMS[0])) if limit and limit > 1 else body
    return endpoint.habits(body["model"]).fitted(roomy)


def submit(
    endpoint: Endpoint, bodies: Iterable[tuple[int, dict[str, Any]]], note: Note = lambda *_: None
) -> Iterator[tuple[str, list[int]]]:
    """Submit one model's requests by row, and yield each batch's id and rows as soon as it exists.

    Raises once the server's queue is full, with the rest left for a rerun.
    """
    lines, model = [], ""
    for row, asked in bodies:
        body, model = fitted(endpoint, asked), asked["model"]
        request = {"custom_id": str(row), "method": "POST", "url": "/v1/chat/completions", "body": body}
        lines.append(_Line(row, f"{json.dumps(request)}\n".encode(), rough_tokens(body["messages"])))
    if not lines:
        return
    queue, said = BatchQueue(endpoint, model), ""
    habit = {_THOUGHT_NOTE: "yes"} if endpoint.habits(model).starts_in_thought else {}
    habit[_TRIAL_NOTE] = str(endpoint.habits(model).trial_tokens)
    while part := _next_part(lines, queue):
        tokens = sum(line.tokens for line in part)
        try:
            batch_id = _submit_file(endpoint, part, queue.note(tokens) | habit, note)
        except RequestFailed as error:
            if not overflowed(None, error.reason):
                raise
            queue.limit, said = queue.waiting + tokens // 2, f" It says: {error.reason}"
            if len(part) == 1:
                break
            continue
        yield batch_id, [line.row for line in part]
        queue.waiting, lines = queue.waiting + tokens, lines[len(part) :]
    if lines:
        raise GrayzoneError(
            f"{endpoint.url} limits the tokens that may be queued for {model}, which left "
            f"{counted(len(lines), 'request')} and any later ones unsent. "
            f"Run again when the open batches have finished, or run without the Batch API.{said}"
        )


def made_of(endpoint: Endpoint, file_id: str) -> str | None:
    """Return the id of the batch that was made of an input file, if there is one."""
    listing, after = partial(endpoint.client.batches.with_raw_response.list, limit=100), dict[str, Any]()
    try:
        while True:
            page = json.loads(endpoint.call(lambda: listing(**after)).text)
            if found := [each["id"] for each in page["data"] if each["input_file_id"] == file_id]:
                return str(found[0])
            if not page.get("has_more") or after.get("after") == page["data"][-1]["id"]:
                return None
            after["after"] = page["data"][-1]["id"]
    except (NotFound, RequestFailed, ValueError, LookupError, TypeError) as error:
        raise GrayzoneError(
            f"A run ended while it was making a batch, and {endpoint.url} does not list its batches. "
            "Try again later, or remove the grader to give that batch up."
        ) from error


def collect(endpoint: Endpoint, batch_id: str, rows: list[int]) -> dict[int, Reply] | None:
    """Return a reply for each row, or None while the batch is still running."""
    try:
        batch = endpoint.call(lambda: endpoint.client.batches.retrieve(batch_id))
    except NotFound as error:
        raise GrayzoneError(
            f"{endpoint.url} does not know the batch {batch_id}. "
            "Use the key that submitted it, or remove its grader to give it up."
        ) from error
    if getattr(batch, "status", None) not in _ENDED:
        return None
    errors = (batch.errors and batch.errors.data) or []
    problem = " ".join(
        [f"The batch ended as {batch.status} without it.", *(e.message or "" for e in errors[:1])]
    )
    if any(overflowed(error.code, error.message) for error in errors):
        problem += " That is over the limit on queued tokens, so a rerun submits smaller batches."
    starts_in_thought = _THOUGHT_NOTE in (batch.metadata or {})
    replies = {}
    for file_id in filter(None, (batch.error_file_id, batch.output_file_id)):
        try:
            lines = _download(endpoint, file_id).split("\n")
        except NotFound:
            lines, problem = [], "The batch's results are gone: the server keeps them for 30 days."
        for line in lines:
            with suppress(ValueError, LookupError, TypeError, AttributeError):
                record = json.loads(line)
                replies[record["custom_id"]] = _reply_in(record, starts_in_thought)
    # A count that is the same for the trial and for every row says nothing of what was read.
    counts = {str(reply.input_tokens) for reply in replies.values() if reply.input_tokens}
    if len(counts) == 1 and (count := counts.pop()) == (batch.metadata or {}).get(_TRIAL_NOTE, count):
        kept = int(count) if is_a_usual_context(int(count)) else 0
        replies = {row: replace(reply, input_tokens=kept) for row, reply in replies.items()}
    unanswered = Reply(problem=storable(endpoint.without_key(problem)))
    return {row: replies.get(str(row), unanswered) for row in rows}


def _next_part(lines: list[_Line], queue: BatchQueue) -> list[_Line]:
    size, tokens = 0, queue.waiting
    for at, line in enumerate(lines):
        size, tokens = size + len(line.content), tokens + line.tokens
        # An empty queue is offered one request of any size, or no rerun would get past it.
        if (
            (tokens > queue.limit and (at or queue.waiting))
            or (at and size > _MOST_BYTES)
            or at == _MOST_REQUESTS
        ):
            return lines[:at]
    return lines


def _submit_file(endpoint: Endpoint, lines: list[_Line], metadata: dict[str, str], note: Note) -> str:
    client, rows = endpoint.client, [line.row for line in lines]
    upload = "requests.jsonl", b"".join(line.content for line in lines)
    file_id = _created(endpoint, lambda: client.files.create(file=upload, purpose="batch"))
    create = partial(client.batches.create, endpoint="/v1/chat/completions", completion_window="24h")
    note(file_id, rows, "")
    try:
        # A batch that was made though its answer got lost would be made, and billed, twice.
        batch_id = _created(
            endpoint, partial(create, input_file_id=file_id, metadata=metadata), repeatable=False
        )
    except GrayzoneError as error:
        if isinstance(error, _NoBatchApi) or (isinstance(error, RequestFailed) and error.status < 500):
            note(file_id, rows, None)
        raise
    note(file_id, rows, batch_id)
    return batch_id


def _created(endpoint: Endpoint, request: Callable[[], object], *, repeatable: bool = True) -> str:
    """Make a request that creates a file or a batch, and return its id."""
    with suppress(NotFound):
        if created := getattr(endpoint.call(request, repeatable=repeatable), "id", None):
            return str(created)
    raise _NoBatchApi(f"{endpoint.url} has no Batch API. Run without it.")


def _download(endpoint: Endpoint, file_id: str) -> str:
    return endpoint.without_key(endpoint.call(lambda: endpoint.client.files.content(file_id)).text)


def _reply_in(record: dict[str, Any], starts_in_thought: bool) -> Reply:
    response = record.get("response") or {}
    if response.get("status_code") == 200:
        reply = read_reply(json.dumps(response.get("body")), starts_in_thought=starts_in_thought)
        if reply.cut_off and reply.problem:
            return replace(reply, problem=f"{reply.problem} Without the Batch API it is given more.")
        return reply
    reason = json.dumps(record.get("error") or response.get("body"))[:400]
    too_long = says_too_long(response.get("status_code") or 400, reason)
    context = stated_context(reason) if too_long else 0
    return Reply(problem=f"The request failed: {reason}", too_long=too_long, context=context)
