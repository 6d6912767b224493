"""The files of OpenAI's and Anthropic's batches: requests, results, and the two joined on `custom_id`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from grayzone.errors import GrayzoneError
from grayzone.sources.logs.conversations import conversation_row
from grayzone.sources.logs.parts import content_text, parts_in
from grayzone.sources.logs.shapes import conversation_in, replies_in
from grayzone.sources.table import FileKind, Table
from grayzone.sources.tables.documents import as_text, parse_cell, table_of_records
from grayzone.store.turns import Turn
from grayzone.strings import counted

_ASKED_IN = ("body.messages", "body.input", "body.prompt", "params.messages")
_RESULT_COLUMNS = {"response.status_code", "response.body.choices", "response.body.output", "result.type"}


def convert_batch(table: Table) -> Table | None:
    if "custom_id" not in table.columns:
        return None
    records = table.records()
    only_errors = {"response", "error.message"} <= set(table.columns) and not any(table.column("response"))
    if _RESULT_COLUMNS & set(table.columns) or only_errors:
        results = table_of_records(table.path, chain.from_iterable(map(_results, records)), table.remarks)
        lines = zip(results.column("id"), results.column("response"), strict=True)
        if failed := [key for key, response in lines if not response]:
            results.remarks.append(
                f"{counted(len(failed), 'request')} failed or gave no text, the first {failed[0]!r}."
            )
        return replace(results, kind=FileKind.BATCH_OUTPUT, format="batch results")
    if any(name in table.columns for name in _ASKED_IN):
        requests = table_of_records(table.path, map(_request, records), table.remarks)
        return replace(requests, kind=FileKind.BATCH_INPUT, format="batch requests")
    return None


def _request(fields: dict[str, str]) -> dict[str, str]:
    asked = next((fields.pop(name) for name in _ASKED_IN if fields.get(name)), "")
    text = fields.pop("body.instructions", "") or fields.pop("params.system", "")
    system = [Turn("system", content_text(parts_in(text)))] if text else []
    model = fields.pop("body.model", "") or fields.pop("params.model", "")
    # The empty reply keeps an assistant turn among the examples from being taken for the response.
    turns = [*system, *(conversation_in(asked) or [Turn("user", asked)]), Turn("assistant", "")]
    return conversation_row(turns, {"id": fields["custom_id"], "model": model} | fields)


def _results(fields: dict[str, str]) -> list[dict[str, str]]:
    """Return a row for each choice of a result, or one with no response."""
    model = fields.pop("response.body.model", "") or fields.pop("result.message.model", "")
    row = {"response": "", "id": fields["custom_id"], "model": model}
    choices = parse_cell(fields.get("response.body.choices", ""))
    if choices and isinstance(choices, list) and all(isinstance(choice, dict) for choice in choices):
        said = [
            {"response": _text([choice], several=True), "finish_reason": as_text(choice.get("finish_reason"))}
            for choice in choices
        ]
        if not any(choice.get("logprobs") for choice in choices):
            del fields["response.body.choices"]
    else:
        items = fields.get("response.body.output") or fields.pop("result.message.content", "")
        said = [{"response": _text(parse_cell(items))}]
    batch = {"batch_id": fields.pop("id", "")}
    rows = [row | own | batch for own in said]
    return [row | {name: cell for name, cell in fields.items() if name not in row} for row in rows]


def _text(reply: object, *, several: bool = False) -> str:
    return "\n".join(turn.content for turns in replies_in(reply, several=several) for turn in turns)


def join_batches(tables: list[Table]) -> Iterator[Table]:
    """Join each table of results with its requests, and drop the tables of requests that were joined."""
    asking, answering = (
        {at: set(table.column("id")) for at, table in enumerate(tables) if table.kind is kind}
        for kind in (FileKind.BATCH_INPUT, FileKind.BATCH_OUTPUT)
    )
    fits = {at: [x for x in answering if own & answering[x]] for at, own in asking.items()}
    answered = set().union(*answering.values())
    for at, table in enumerate(tables):
        if inputs := [x for x in fits if at in fits[x]]:
            # A request with no result goes with the first table of results that its file fits.
            own = (each for x in inputs if fits[x][0] == at for each in tables[x].records())
            yield _join(table, [tables[x] for x in inputs], [x for x in own if x["id"] not in answered])
        elif not fits.get(at):
            if at in answering:
                table.remarks.append(
                    "A Batch output has no prompts. Give its input file with it to get them."
                )
            yield table


def _join(results: Table, inputs: list[Table], unanswered: list[dict[str, str]]) -> Table:
    names = " and ".join(table.path.name for table in inputs)
    uses = Counter(key for table in inputs for key in table.column("id"))
    if repeated := [key for key in results.column("id") if uses[key] > 1]:
        raise GrayzoneError(
            f"The custom_id {repeated[0]!r} of {results.path} fits several requests in {names}. "
            "Give each request an id of its own, or add one batch at a time."
        )
    requests = {record["id"]: record for table in inputs for record in table.records()}
    remarks, records = [*results.remarks, f"Took the prompts from {names}."], []
    for record in results.records():
        request = requests.get(record["id"], {})
        records.append(request | {name: cell or request.get(name, "") for name, cell in record.items()})
    if unknown := sum(key not in requests for key in results.column("id")):
        remarks.append(f"Found no request for {counted(unknown, 'result')}.")
    if unanswered:
        remarks.append(f"Kept {counted(len(unanswered), 'request')} with no result.")
    return replace(table_of_records(results.path, [*records, *unanswered], remarks), format=results.format)
