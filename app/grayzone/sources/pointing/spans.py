"""Telling an LLM's calls from the other spans of a trace, whichever tool wrote the table."""

from dataclasses import replace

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
        called = {key for key, row in zip(traces, rows, strict=True) if row[kind].lower() in _CALLS}
        rows = [
            row
            for key, row in zip(traces, rows, strict=True)
            if row[kind].lower() not in (_OTHERS if key in called else _OTHERS - _WHOLES)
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


def _kind_column(table: Table, words: list[list[str]]) -> int | None:
    for at, own in enumerate(words):
        if own[-1:] in _KIND_ENDINGS or own[-2:] in _KIND_ENDINGS:
            kinds = {row[at].lower() for row in table.rows} - {""}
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
