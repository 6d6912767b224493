"""The samples that lm-evaluation-harness logs, and the results file that names their model."""

import re
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from grayzone.sources.logs.conversations import conversation_row
from grayzone.sources.logs.shapes import conversation_in
from grayzone.sources.table import FileKind, Table
from grayzone.sources.tables.documents import Number, as_text, parse_cell, table_of_records
from grayzone.store.turns import Turn
from grayzone.strings import counted, storable

_PROMPT = "arguments.gen_args_0.arg_0"
_STAMP = re.compile(r"\d{4}-\d\d-\d\dT[\d-]+(?:\.\d+)?")


def convert_samples(table: Table) -> Table | None:
    if not {"doc_id", "resps"} <= set(table.columns):
        return None
    samples = _once_each(list(table.records()))
    records, scored, chosen = [], 0, 0
    for fields in samples:
        requests, answers = _requests(fields), parse_cell(fields["resps"])
        fields.pop(_PROMPT, None)
        prompt, replies = requests[0][0], _innermost(answers, 1)
        replies = replies if replies and isinstance(replies, list) else [replies]
        if (best := _likeliest(answers)) is not None and best < len(requests):
            chosen, prompt, replies = chosen + 1, requests[best][0], [requests[best][1].strip()]
        elif isinstance(replies[0], list | Number):
            scored, replies = scored + 1, [""]
        elif answers == [replies]:
            del fields["resps"]
        # For a chat API, the prompt is the messages as JSON, in a list of one.
        turns = conversation_in(_innermost(parse_cell(prompt), 1)) or conversation_in(prompt)
        for reply in replies:
            whole = [*(turns or [Turn("user", prompt)]), Turn("assistant", as_text(reply))]
            records.append(conversation_row(whole, {"id": fields["doc_id"]} | fields))
    found = table_of_records(table.path, records, table.remarks)
    if len(samples) < len(table.rows):
        found.remarks.append("Each sample is written once for each filter. Joined them into one row.")
    if chosen:
        found.remarks.append(f"Took the likeliest choice for the response in {counted(chosen, 'sample')}.")
    if scored:
        found.remarks.append(f"Found log-likelihoods in place of text in {counted(scored, 'sample')}.")
    return replace(found, kind=FileKind.LM_EVAL_SAMPLES, format="lm-evaluation-harness samples")


def _once_each(records: list[dict[str, str]]) -> list[dict[str, str]]:
    """Join a sample's lines. What a later filter made of it is named as in the results: `metric,filter`."""
    samples: dict[tuple[str, ...], dict[str, str]] = {}
    for fields in records:
        key = tuple(cell for name, cell in fields.items() if name.startswith(("doc", "resps", "arguments")))
        first = samples.setdefault(key, fields)
        if first is not fields:
            metrics = parse_cell(fields.get("metrics", ""))
            own = ["filtered_resps", *map(as_text, metrics if isinstance(metrics, list) else [])]
            own += [name for name, cell in fields.items() if cell != first[name] and name != "filter"]
            label = fields.get("filter") or "another filter"
            first |= {f"{name},{label}": fields[name] for name in own if name in fields}
    return list(samples.values())


def _requests(fields: dict[str, str]) -> list[tuple[str, str]]:
    """Return each request's prompt and second argument, which in a multiple-choice task is the choice."""
    paths = takewhile(lambda path: f"{path}.arg_0" in fields, (f"arguments.gen_args_{n}" for n in count()))
    requests = [(fields[f"{path}.arg_0"], fields.get(f"{path}.arg_1", "")) for path in paths]
    # Older versions give the arguments as a list of lists.
    if not requests and isinstance(listed := parse_cell(fields.get("arguments", "")), list):
        pairs = ([*each, "", ""] if isinstance(each, list) else [each, ""] for each in listed)
        requests = [(as_text(pair[0]), as_text(pair[1])) for pair in pairs]
    return requests or [("", "")]


def _likeliest(answers: Any) -> int | None:
    """Return the place of the highest log-likelihood, if there are several."""
    if not isinstance(answers, list) or len(answers) < 2 or not isinstance(_innermost(answers, 2), list):
        return None
    try:
        return max(range(len(answers)), key=lambda at: float(_innermost(answers[at], 2)))
    except (TypeError, ValueError):
        return None


def _innermost(value: Any, levels: int) -> Any:
    for _ in range(levels):
        if isinstance(value, list):
            value = value[0] if value else None
    return value


def results_table(path: Path, document: dict[str, Any]) -> Table:
    """Return the name of a results file's model, as a table of one cell."""
    config = document.get("config")
    model = document.get("model_name") or (config.get("model_args") if isinstance(config, dict) else "")
    return Table(path, ["model"], [[storable(as_text(model))]], kind=FileKind.LM_EVAL_RESULTS)


def results_beside(samples: Path) -> list[Path]:
    """Find the results files of the same run. Runs share a folder, and differ by the time in their names."""
    stamp = _STAMP.search(samples.name)
    # Where --output_path names a file, its stem stands in place of "results".
    patterns = [f"results_{stamp[0]}.json*", f"*_{stamp[0]}.json"] if stamp else ["results_*.json*"]
    return sorted({path for pattern in patterns for path in samples.parent.glob(pattern)})


def with_model(samples: Table, given: list[Table], beside: list[Table]) -> Table:
    stamp = _STAMP.search(samples.path.name)
    same_run = [table for table in given if stamp and stamp[0] in table.path.name]
    results = beside if len(beside) == 1 else same_run or given
    models = {table.rows[0][0] for table in results}
    if "model" in samples.columns:
        return samples
    if len(models) != 1:
        remark = "The model is unknown, since no one results_*.json belongs to these samples."
        return replace(samples, remarks=[*samples.remarks, remark])
    return replace(
        samples,
        columns=[*samples.columns, "model"],
        rows=[[*cells, *models] for cells in samples.rows],
        remarks=[*samples.remarks, f"Took the model from {results[0].path.name}."],
    )
