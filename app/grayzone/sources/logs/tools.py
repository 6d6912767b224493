"""The tools that Grayzone knows. An entry in `TOOLS` points at its rows, with code for what no path says."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from grayzone.errors import GrayzoneError
from grayzone.sources.logs.batch_files import convert_batch
from grayzone.sources.logs.inspect_logs import table_of_log
from grayzone.sources.logs.lm_eval import convert_samples, results_table
from grayzone.sources.logs.parts import content_text
from grayzone.sources.logs.promptfoo import convert_promptfoo
from grayzone.sources.pointing.following import follow
from grayzone.sources.pointing.paths import Place, find
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.pointing.spans import attributes_of, spans_in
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
    """Yield each task with its answers, in which the ground truth wins.

    If there are several labelers, each also gets columns such as `verdict (7)`.
    """
    given = [[x for x in task.get("annotations") or [] if not x.get("was_cancelled")] for task in tasks]
    said = [{_labeler(x, at): _annotated(x) for at, x in enumerate(own, 1)} for own in given]
    # Whoever ticks none of several boxes leaves no result, and has still read the task.
    unticked = {k: x[:0] for own in said for each in own.values() for k, x in each.items() if type(x) is list}
    are_several = len({who for own in said for who in own}) > 1
    for task, annotations, own in zip(tasks, given, said, strict=True):
        people = sorted(own, key=lambda who: who.zfill(20))
        truths = [_annotated(x) for x in annotations if x.get("ground_truth")]
        answers = {k: x for each in [*truths, *(own[who] for who in people)][::-1] for k, x in each.items()}
        apart = [
            (f"{k} ({who})", x) for who in people if are_several for k, x in (unticked | own[who]).items()
        ]
        yield fields_of([*task.items(), *(unticked | answers if own else {}).items(), *apart])


def _labeler(annotation: _Record, place: int) -> str:
    who = annotation.get("completed_by") or str(place)
    return as_text(who.get("email") or who.get("id") if isinstance(who, dict) else who)


def _annotated(annotation: _Record) -> _Record:
    answers = []
    for result in annotation.get("result") or []:
        if (kind := result.get("type")) in ("choices", "rating", "number", "taxonomy", "pairwise"):
            name, value = str(result["from_name"]), result["value"].get(kind, result["value"].get("selected"))
            name = f"{name}_annotation" if names_a_role(name, Roles()) else name
            value = [" > ".join(way) for way in value] if kind == "taxonomy" else value
            answers.append((name, value[0] if isinstance(value, list) and len(value) == 1 else value))
    return fields_of(answers)


def _open_telemetry(exports: list[_Record], remarks: list[str]) -> Iterator[_Record]:
    others = 0
    for span, service in spans_in(exports, {}):
        own = _from_events(span.get("events") or []) | attributes_of(span)
        if any(key.startswith(_ABOUT_MESSAGES) for key in own):
            yield own | _without(span, "attributes", "tags") | _without(service, *own)
        else:
            others += 1
    if others:
        remarks.append(f"Passed over {counted(others, 'span')} with no messages of a model.")


def _from_events(events: list[_Record]) -> _Record:
    """Return what a span's events say, as attributes. Older conventions have an event for each message."""
    found: _Record = {}
    for event in events:
        own, (*_, speaker, kind) = attributes_of(event), f"..{event.get('name')}".split(".")
        said = own.get("gen_ai.event.content") or own.get("content") or own.get("message")
        if said and (speaker, kind) == ("gen_ai", "choice"):
            found.setdefault("gen_ai.output.messages", []).append(_event_message("assistant", said))
        elif said and kind == "message":
            found.setdefault("gen_ai.input.messages", []).append(_event_message(speaker, said))
        elif speaker == "content":
            found[f"gen_ai.{'input' if kind == 'prompt' else 'output'}.messages"] = own.get(f"gen_ai.{kind}")
        else:
            found |= {key: value for key, value in own.items() if key.startswith("gen_ai.")}
    return found


def _event_message(role: str, said: Any) -> _Record:
    body = Place(said).decoded().value
    body = body.get("message", body) if isinstance(body, dict) else body
    is_whole = isinstance(body, dict) and body.keys() & {"content", "tool_calls"}
    return {"role": role} | (body if is_whole else {"content": said})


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


def _openai_evals(events: list[_Record], remarks: list[str]) -> Iterator[_Record]:
    """Yield the events with their LLM's name. In a model-graded sample, the last call is the grader's."""
    calls = {x["sample_id"]: x for x in events if x.get("type") == "sampling"}
    graded = (x["sample_id"] for x in events if x.get("type") == "metrics" and "choice" in x["data"])
    graders = {id(calls.get(sample)) for sample in graded}
    model = ", ".join(events[0]["spec"]["completion_fns"])
    return (x | {"model": model} for x in events if "sample_id" in x and id(x) not in graders)


def _codex(events: list[_Record], remarks: list[str]) -> Iterator[_Record]:
    """Yield the events, with every finished item but a message or reasoning as a call and its result."""
    for event in events:
        item = event["item"] if event["type"] == "item.completed" else {}
        if not item or "text" in item:
            yield item or _without(event, "item")
        else:
            call = {"name": item["type"], "arguments": _without(item, "id", "type", "aggregated_output")}
            yield {"type": "assistant", "tool_calls": [call]}
            yield {"type": "tool", "text": item.get("aggregated_output")}


def _without(record: _Record, *keys: str) -> _Record:
    return {key: value for key, value in record.items() if key not in keys}


class Tool(NamedTuple):
    """A tool's log, whose first document has all the `marks`: paths, such as `a`, `a|b` or `a=value`.

    The `pointer` is followed through the documents, or through what `prepare` makes of them. A log that
    is a lone document may `read` itself instead.
    """

    format: str
    marks: str
    pointer: Pointer = Pointer()
    prepare: Callable[[list[_Record], list[str]], Iterable[_Record]] | None = None
    read: Callable[[Path, _Record], Table] | None = None


_DEEPEVAL = Pointer("..['testCases','conversationalTestCases'][*]", "turns", "input", "actualOutput")
_GEMINI = Pointer(group="sessionId", speaker="type", text="content")
_CODEX = Pointer(group="thread_id", speaker="type", text="text")
_EVALS = Pointer(group="sample_id", prompt="data.prompt", response="data.sampled")
_SAMPLING = Pointer("prompts[*].results", prompt="prompt", response="outputs")
_SPANS = "resourceSpans|*.resourceSpans|batches[0].*[0].spans|data[0].spans[0].tags"
TOOLS = (
    Tool("ChatGPT export", "mapping current_node", prepare=_chatgpt),
    Tool("Codex events", "type=thread.started", _CODEX, _codex),
    Tool("DeepEval test run", "testCases[0].actualOutput|conversationalTestCases[0].turns", _DEEPEVAL),
    Tool("DeepEval test run", "testRunData.testCases", _DEEPEVAL),
    Tool("garak report", "entry_type _config.version|garak_version|probe_classname", prepare=_garak),
    Tool("Gemini CLI session", "sessionId projectHash messages", replace(_GEMINI, records="messages")),
    Tool("Gemini CLI session", "sessionId projectHash", _GEMINI),
    Tool("Inspect log", "version eval.task eval.model", read=table_of_log),
    Tool("Label Studio export", "data.* annotations project|inner_id|predictions", prepare=_label_studio),
    Tool("Langfuse trace", "trace.id observations[0].traceId", Pointer("observations")),
    Tool("lm-evaluation-harness results", "n-shot results", read=results_table),
    Tool("OpenAI Evals record", "spec.completion_fns", _EVALS, _openai_evals),
    Tool("OpenAssistant trees", "message_tree_id prompt.role", Pointer(conversation="prompt")),
    Tool("OpenAssistant report", "model_name prompts[0].results[0].outputs", _SAMPLING),
    Tool("OpenTelemetry spans", _SPANS, prepare=_open_telemetry),
    Tool("promptfoo results", "results.results results.stats", prepare=_promptfoo),
    Tool("promptfoo results", "results[0] version stats table|prompts", prepare=_promptfoo),
    Tool("promptfoo results", "promptIdx testIdx provider", prepare=_promptfoo),
)
# These tell their tables by the columns, and return None for any other.
CONVERTERS = (convert_batch, convert_samples, convert_promptfoo)


def converted_by_tool(table: Table) -> Table | None:
    return next(filter(None, (convert(table) for convert in CONVERTERS)), None)


def table_of_tool(path: Path, documents: list[Any]) -> Table | None:
    """Return the table of these documents, if the first shows that a known tool wrote them."""
    first = Place(documents[0] if documents and isinstance(documents[0], dict) else {})
    tool = next((each for each in TOOLS if all(_has(first, mark) for mark in each.marks.split())), None)
    if tool is None or tool.read:
        return tool.read(path, first.value) if tool and tool.read and len(documents) == 1 else None
    remarks: list[str] = []
    try:
        records = list(tool.prepare(documents, remarks)) if tool.prepare else documents
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise GrayzoneError(
            f"{path} begins as {tool.format} would, but has a record of another shape: {error!r}."
        ) from error
    pointer = tool.pointer
    table = (
        follow(path, records, pointer, is_strict=False) if pointer.paths else table_of_records(path, records)
    )
    return replace(table, remarks=[*table.remarks, *remarks], format=tool.format)


def _has(document: Place, mark: str) -> bool:
    paths, _, wanted = mark.partition("=")
    return any(wanted in ("", found.value) for path in paths.split("|") for found in find(path, document))
