"""What is particular to one tool's JSON. Each entry tells its records, and brings them into a usual shape."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from grayzone.errors import GrayzoneError
from grayzone.sources.logs.parts import content_text
from grayzone.sources.roles import Roles, names_a_role
from grayzone.sources.table import Table
from grayzone.sources.tables.documents import as_text, fields_of, table_of_records
from grayzone.strings import counted

_Record = dict[str, Any]
_ABOUT_MESSAGES = ("gen_ai.output", "gen_ai.input", "gen_ai.prompt.0", "gen_ai.comp", "llm.")


def _chatgpt(chats: list[_Record], remarks: list[str]) -> Iterator[_Record]:
    """Yield each chat's last shown branch, which ends at `current_node`. Edits and retries make others."""
    left_out = 0
    for chat in chats:
        nodes, at, branch = dict(chat["mapping"]), chat["current_node"], []
        while node := nodes.pop(at, None):
            branch.append(node.get("message"))
            at = node.get("parent")
        left_out += sum(bool(node.get("message")) for node in nodes.values())
        yield {"messages": [each for each in branch[::-1] if each]} | _without(chat, "mapping")
    if left_out:
        remarks.append(f"Left out {counted(left_out, 'message')} on branches that were edited or retried.")


def _garak(entries: list[_Record], remarks: list[str]) -> Iterator[_Record]:
    """Yield each attempt's outputs once. garak writes an attempt again when its detectors have run."""
    attempts = {each["uuid"]: each for each in entries if each.get("entry_type") == "attempt"}
    model = entries[0].get("plugins.target_name") or entries[0].get("plugins.model_name")
    remarks.append(f"Read {counted(len(attempts), 'attempt')} once each, with a row for each output.")
    for attempt in attempts.values():
        prompt, talks = attempt["prompt"], attempt.get("conversations") or []
        asked = prompt["turns"] if isinstance(prompt, dict) else [{"role": "user", "content": prompt}]
        outputs, results = attempt["outputs"] or [None], attempt.get("detector_results") or {}
        rest = _without(attempt, "prompt", "outputs", "conversations", "messages", "detector_results")
        for at, output in enumerate(outputs):
            turns = talks[at]["turns"] if len(talks) == len(outputs) else []
            if not turns or turns[-1]["role"] != "assistant":
                turns = [*asked, {"role": "assistant", "content": content_text(output)}]
            own = {name: scores[at] for name, scores in results.items() if len(scores) == len(outputs)}
            yield {"messages": turns, "model": model} | rest | ({"detector_results": own} if own else {})


def _label_studio(tasks: list[_Record], remarks: list[str]) -> Iterator[_Record]:
    """Yield each task with a column for each choice or rating. A second annotator's is numbered."""
    given = [
        [_annotated(x) for x in task.get("annotations") or [] if not x.get("was_cancelled")] for task in tasks
    ]
    lists = dict.fromkeys(name for own in given for each in own for name, x in each if isinstance(x, list))
    unticked = [(name, list[str]()) for name in lists]
    for task, own in zip(tasks, given, strict=True):
        # Whoever ticks none of several boxes leaves no result, and has still read the task.
        answers = [
            x for each in own for x in (*each, *(none for none in unticked if none[0] not in dict(each)))
        ]
        yield fields_of([*task.items(), *answers])


def _annotated(annotation: _Record) -> list[tuple[str, Any]]:
    answers = []
    for result in annotation.get("result") or []:
        if (kind := result.get("type")) in ("choices", "rating", "number"):
            name, value = str(result["from_name"]), result["value"].get(kind)
            name = f"{name}_annotation" if names_a_role(name, Roles()) else name
            answers.append((name, value[0] if isinstance(value, list) and len(value) == 1 else value))
    return answers


def _open_telemetry(exports: list[_Record], remarks: list[str]) -> Iterator[_Record]:
    scopes = (s for each in exports for group in each["resourceSpans"] for s in group.get("scopeSpans", []))
    others = 0
    for span in (span for scope in scopes for span in scope.get("spans", [])):
        attributes = _any_value({"kvlistValue": {"values": span.get("attributes", [])}})
        if any(key.startswith(_ABOUT_MESSAGES) for key in attributes):
            yield attributes | _without(span, "attributes")
        else:
            others += 1
    if others:
        remarks.append(f"Passed over {counted(others, 'span')} with no messages of a model.")


def _any_value(value: _Record) -> Any:
    kind, inner = next(iter(value.items()), ("", None))
    if kind == "kvlistValue" and inner is not None:
        return {str(each["key"]): _any_value(each.get("value", {})) for each in inner.get("values", [])}
    return list(map(_any_value, inner.get("values", []))) if kind == "arrayValue" and inner else inner


def _promptfoo(outputs: list[_Record], remarks: list[str]) -> Iterator[_Record]:
    """Yield each result. JSON has them in a summary, which newer versions wrap, and JSON Lines one a line."""
    for output in outputs:
        summary = output["results"] if isinstance(output.get("results"), dict) else output
        for result in summary.get("results", [output]):
            response = result.get("response")
            # A structured answer is the response as a whole, whatever its keys.
            if isinstance(response, dict) and isinstance(said := response.get("output"), dict):
                whole = content_text(said["content"]) if said.keys() == {"role", "content"} else as_text(said)
                result["response"] = response | {"output": whole}
            yield result


def _without(record: _Record, *keys: str) -> _Record:
    return {key: value for key, value in record.items() if key not in keys}


def _is_promptfoo(first: _Record) -> bool:
    if isinstance(summary := first.get("results"), dict):
        return {"results", "stats"} <= summary.keys()
    if isinstance(summary, list):
        return {"version", "stats"} <= first.keys() and bool({"table", "prompts"} & first.keys())
    return {"promptIdx", "testIdx", "provider"} <= first.keys()


def _is_label_studio(first: _Record) -> bool:
    marks = {"project", "inner_id", "predictions"} & first.keys()
    return bool(marks) and isinstance(first.get("data"), dict) and isinstance(first.get("annotations"), list)


class _Tool(NamedTuple):
    format: str
    wrote: Callable[[_Record], bool]
    records: Callable[[list[_Record], list[str]], Iterator[_Record]]


_TOOLS = (
    _Tool("ChatGPT export", lambda first: {"mapping", "current_node"} <= first.keys(), _chatgpt),
    _Tool(
        "garak report",
        lambda first: (
            "entry_type" in first
            and bool({"_config.version", "garak_version", "probe_classname"} & first.keys())
        ),
        _garak,
    ),
    _Tool("Label Studio export", _is_label_studio, _label_studio),
    _Tool("OpenTelemetry spans", lambda first: "resourceSpans" in first, _open_telemetry),
    _Tool("promptfoo results", _is_promptfoo, _promptfoo),
)


def table_of_tool(path: Path, documents: list[Any]) -> Table | None:
    """Return the table of these records, if the first shows that a known tool wrote them."""
    first = documents[0] if documents else None
    tool = next((tool for tool in _TOOLS if isinstance(first, dict) and tool.wrote(first)), None)
    if tool is None:
        return None
    remarks: list[str] = []
    try:
        records = list(tool.records(documents, remarks))
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise GrayzoneError(
            f"{path} begins as {tool.format} would, but has a record of another shape: {error!r}."
        ) from error
    return replace(table_of_records(path, records, remarks), format=tool.format)
