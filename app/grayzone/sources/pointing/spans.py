"""Telling an LLM's calls from the other spans of a trace, whichever tool wrote the table."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from grayzone.sources.logs.shapes import replies_in
from grayzone.sources.sides import name_words
from grayzone.sources.table import Table
from grayzone.sources.tables.values import structure_in
from grayzone.strings import counted

_CALLS = {"generation", "llm", "chat", "chat_model", "text_completion", "generate_content", "completion"}
# These sum up the calls under them, and stand in for calls that were not logged.
_WHOLES = {"agent", "chain", "workflow", "invoke_workflow"}
_OTHERS = {
    "tool", "execute_tool", "function", "retriever", "retrieval", "reranker", "embedding", "embeddings",
    "span", "event", "guardrail", "evaluator", "parser", "prompt", "task", "score", "create_agent", "unknown",
    *_WHOLES,
}  # fmt: skip
_KIND_ENDINGS = (["type"], ["kind"], ["operation", "name"])


def spans_in(value: Any, service: dict[str, Any]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Yield each span, however deep it lies, with the attributes of the service that wrote it."""
    if isinstance(value, dict) and isinstance(value.get("spans"), list):
        yield from ((span, service) for span in value["spans"])
    elif isinstance(value, dict):
        yield from spans_in([*value.values()], attributes_of(value.get("resource") or {}) or service)
    elif isinstance(value, list):
        yield from (found for each in value for found in spans_in(each, service))


def attributes_of(holder: dict[str, Any]) -> dict[str, Any]:
    """Return a list of keys with their values as an object."""
    listed = holder.get("attributes") or holder.get("tags") or []
    return listed if isinstance(listed, dict) else {str(x["key"]): _untyped(x.get("value")) for x in listed}


def _untyped(value: Any) -> Any:
    kind, inner = next(iter(value.items()), ("", None)) if isinstance(value, dict) else ("", value)
    if kind == "kvlistValue" and inner is not None:
        return attributes_of({"attributes": inner.get("values")})
    return list(map(_untyped, inner.get("values", []))) if kind == "arrayValue" and inner else inner


def only_llm_spans(table: Table) -> Table:
    """Leave out the spans of tools and searches, and any that repeats its child. Other tables stay whole."""
    words = [name_words(name) for name in table.columns]

    def place(*endings: str) -> int | None:
        return next((at for at, own in enumerate(words) if "".join(own).endswith(endings)), None)

    trace, parent = place("traceid"), place("parentid", "parentspanid", "parentobservationid", "parentrunid")
    own = next((at for at, x in enumerate(words) if x[-2:] == ["span", "id"] and "parent" not in x), None)
    if trace is None and own is None and place("runtype", "spankind") is None:
        return table
    own = words.index(["id"]) if own is None and ["id"] in words else own
    rows, remarks = table.rows, [*table.remarks]
    if (kind := _kind_column(table, words)) is not None:
        traces = [None if trace is None else row[trace] for row in rows]
        called = {key for key, row in zip(traces, rows, strict=True) if _kind(row[kind]) in _CALLS}
        said = [at for at, x in enumerate(words) if {"input", "output", "inputs", "outputs"} & set(x)]
        said = [at for at in said if "tokens" not in words[at]]
        rows = [
            row
            for key, row in zip(traces, rows, strict=True)
            if _kind(row[kind]) not in (_OTHERS if key in called else _OTHERS - _WHOLES)
            if key not in called or _kind(row[kind]) in _CALLS or not said or any(row[at] for at in said)
        ]
        if others := len(table.rows) - len(rows):
            remarks.append(f"Passed over {counted(others, 'span')} with no call of an LLM.")
    if own is not None and parent is not None:
        said = [
            at for at, x in enumerate(words) if "output" in x and x[-1] in ("output", "messages", "value")
        ]
        repeating = _repeating(table.rows, rows, own, parent, said)
        if repeating:
            rows = [row for row in rows if row[own] not in repeating]
            remarks.append(f"Passed over {counted(len(repeating), 'span')} with the same reply as a child.")
    return table if len(rows) == len(table.rows) else replace(table, rows=rows, remarks=remarks)


@lru_cache(maxsize=256)
def _kind(name: str) -> str:
    """Return a span's kind by its usual name, as `llm` is for `call_llm` and `tool` for `ToolCall`."""
    words = [word for word in name_words(name) if word not in ("call", "run", "span", "request")]
    own = "_".join(words) or name.lower()
    return "llm" if own in ("model", "inference", "chat_completion", "model_generation") else own


def _kind_column(table: Table, words: list[list[str]]) -> int | None:
    for at, own in enumerate(words):
        if own[-1:] in _KIND_ENDINGS or own[-2:] in _KIND_ENDINGS:
            kinds = set(map(_kind, {row[at] for row in table.rows})) - {""}
            if kinds & _CALLS and kinds <= {*_CALLS, *_OTHERS, "invoke_agent"}:
                return at
    return None


def _repeating(
    spans: list[list[str]], kept: list[list[str]], own: int, parent: int, said: list[int]
) -> set[str]:
    """Return the ids of the kept spans that end in the same words as one below them."""
    parents = {row[own]: row[parent] for row in spans}
    if parents.keys().isdisjoint(parents.values()):
        return set()
    replies = {row[own]: {_last_words(row[at]) for at in said} - {""} for row in kept}
    found = set()
    for span, words in replies.items():
        above, seen = span, {span}
        while (above := parents.get(above, span)) not in seen:
            seen.add(above)
            if words & replies.get(above, set()):
                found.add(above)
    return found


def _last_words(cell: str) -> str:
    replies = replies_in(structure_in(cell))
    return replies[-1][-1].content if replies and replies[-1] else cell
