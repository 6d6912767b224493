"""The samples that lm-evaluation-harness logs, and the results file that names their model."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from grayzone.sources.logs.conversations import conversation_row, turns_in
from grayzone.sources.table import Kind, Table
from grayzone.sources.tables.documents import as_text, parse_cell, table_of_records
from grayzone.store.turns import Turn
from grayzone.strings import counted, storable

_PROMPT = "arguments.gen_args_0.arg_0"
_STAMP = re.compile(r"\d{4}-\d\d-\d\dT[\d-]+(?:\.\d+)?")


def convert_samples(table: Table) -> Table | None:
    if not {"doc_id", "resps"} <= set(table.columns):
        return None
    records, scored = [], 0
    for cells in table.rows:
        fields = dict(zip(table.columns, cells, strict=True))
        # Older versions give the arguments as a list of lists.
        prompt = fields.pop(_PROMPT, "") or as_text(_innermost(parse_cell(fields.get("arguments", "")), 2))
        replies = parse_cell(fields["resps"])
        reply = _innermost(replies, 2)
        if isinstance(reply, list):
            scored, reply = scored + 1, ""
        elif replies == [[reply]]:
            del fields["resps"]
        # For a chat API, the prompt is the messages as JSON, in a list of one.
        turns = turns_in(as_text(_innermost(parse_cell(prompt), 1))) or turns_in(prompt)
        turns = [*(turns or [Turn("user", prompt)]), Turn("assistant", as_text(reply))]
        records.append(conversation_row(turns, {"id": fields["doc_id"]} | fields))
    samples = table_of_records(table.path, records, table.remarks)
    if scored:
        samples.remarks.append(f"Found log-likelihoods in place of text in {counted(scored, 'sample')}.")
    return replace(samples, kind=Kind.LM_EVAL_SAMPLES)


def _innermost(value: Any, levels: int) -> Any:
    for _ in range(levels):
        if isinstance(value, list):
            value = value[0] if value else None
    return value


def results_table(path: Path, document: Any) -> Table | None:
    """The model's name as a table of one cell, if this is a results file."""
    if not isinstance(document, dict) or "n-shot" not in document or "results" not in document:
        return None
    config = document.get("config")
    model = document.get("model_name") or (config.get("model_args") if isinstance(config, dict) else "")
    return Table(path, ["model"], [[storable(as_text(model))]], kind=Kind.LM_EVAL_RESULTS)


def results_beside(samples: Path) -> list[Path]:
    """The results files of the same run. Runs share a folder, and differ by the time in their names."""
    stamp = _STAMP.search(samples.name)
    return sorted(samples.parent.glob(f"results_{stamp[0] if stamp else '*'}.json*"))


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
