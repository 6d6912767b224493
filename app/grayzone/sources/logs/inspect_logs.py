"""Inspect's logs: one JSON document, or a zip (.eval) with a document for each sample."""

import copy
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.sources.limits import open_zip
from grayzone.sources.memory import check_memory
from grayzone.sources.roles import Roles
from grayzone.sources.table import FileKind, Table
from grayzone.sources.tables.documents import as_text, expanded_size, parse_documents, table_of_records

_ZSTD = 93
_ATTACHMENT = "attachment://"
# Fields that trace the run, and repeat the messages many times over.
_LEFT_OUT = {"events", "events_data", "transcript", "timelines", "attachments", "message_pool", "call_pool"}


def table_of_log(path: Path, log: dict[str, Any], samples: Iterable[Any] | None = None) -> Table:
    samples = samples or log.get("samples") or []
    try:
        records = [record for sample in samples for record in _records(log["eval"], sample)]
    except (AttributeError, KeyError, TypeError) as error:
        raise GrayzoneError(f"{path} has a sample that is not in Inspect's format: {error}.") from error
    # An attachment is stored once, however many messages refer to it.
    check_memory(path, 2 * expanded_size(records, {}))
    # Samples are written as they finish. This is the order of Inspect's own reader.
    records.sort(key=lambda record: [as_text(record.get(key)).zfill(20) for key in ("epoch", "id")])
    status = as_text(log.get("status")) or "unfinished"
    remarks = [] if status == "success" else [f"The run's status is {status!r}, so it may lack samples."]
    return replace(table_of_records(path, records, remarks), kind=FileKind.INSPECT, format="Inspect log")


def _records(run: dict[str, Any], sample: dict[str, Any]) -> list[dict[str, Any]]:
    attachments = sample.get("attachments") or (sample.get("transcript") or {}).get("content") or {}
    fields = _resolved({k: v for k, v in sample.items() if k not in _LEFT_OUT}, attachments)
    asked, output = fields.pop("input", ""), fields.pop("output", None) or {}
    # A sample that failed early has only its input.
    messages = fields.pop("messages", None) or (
        asked if isinstance(asked, list) else [{"role": "user", "content": asked}]
    )
    choice, *others = output.get("choices") or [{}]
    said = [message["content"] for message in messages if message["role"] == "assistant"]
    given = [x["content"] for x in asked if x["role"] == "assistant"] if isinstance(asked, list) else []
    # The turns of the data set, and any examples before a call that failed, are no reply of the LLM's.
    if said == given or (fields.get("error") and not choice and messages[-1]["role"] == "user"):
        reply = choice.get("message") or {"role": "assistant", "content": ""}
        messages = [*messages, reply] if said or choice.get("message") else messages
    first = {"id": fields.get("id"), "epoch": fields.get("epoch"), "model": run["model"], "task": run["task"]}
    rest = {name: value for name, value in fields.items() if value not in ({}, [])}
    record = first | {"messages": messages, "stop_reason": choice.get("stop_reason")} | rest
    if not others:
        return [record]
    # The messages hold only the first of several completions, and the scores are about that one.
    last = max((at for at, each in enumerate(messages) if each["role"] == "assistant"), default=len(messages))
    unscored = {name: value for name, value in record.items() if name not in ("score", "scores")}
    return [record | {"choice": "1"}] + [
        unscored
        | {"messages": [*messages[:last], other["message"]], "stop_reason": other.get("stop_reason")}
        | {"choice": str(place)}
        for place, other in enumerate(others, 2)
    ]


def _resolved(value: Any, attachments: dict[str, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _resolved(item, attachments) for key, item in value.items()}
    if isinstance(value, list):
        return [_resolved(item, attachments) for item in value]
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return attachments.get(value.removeprefix(_ATTACHMENT), value)
    return value


def read_eval(path: Path, content: bytes, asked: Roles) -> Table:
    import zstandard

    damage = (zipfile.BadZipFile, zlib.error, zstandard.ZstdError, EOFError, ValueError, NotImplementedError)
    try:
        with open_zip(path, content) as archive:
            # A sample that was tried again is written again, and the last one counts.
            names = dict.fromkeys(archive.namelist())
            header = next((name for name in ("header.json", "_journal/start.json") if name in names), None)
            log = header and _document(path, archive, header)
            if not isinstance(log, dict) or not isinstance(log.get("eval"), dict):
                raise GrayzoneError(f"{path} is not an Inspect log: it has no header.")
            samples = (name for name in names if name.startswith("samples/") and name.endswith(".json"))
            return table_of_log(path, log, (_document(path, archive, name) for name in samples))
    except damage as error:
        raise GrayzoneError(f"{path} is not a whole Inspect log: {error}.") from error


def _document(path: Path, archive: zipfile.ZipFile, name: str) -> Any:
    import zstandard

    member = archive.getinfo(name)
    check_memory(path, 3 * member.file_size)
    if member.flag_bits & 1:
        raise ValueError("it has a password")
    if member.compress_type == _ZSTD:
        # `zipfile` lacks zstd before Python 3.14, but hands over the packed bytes of a "stored" member.
        packed = copy.copy(member)
        packed.compress_type, packed.file_size = zipfile.ZIP_STORED, member.compress_size
        del packed.CRC
        with zstandard.ZstdDecompressor().stream_reader(
            archive.read(packed), read_across_frames=True
        ) as file:
            content = file.read(member.file_size)
        if zlib.crc32(content) != member.CRC:
            raise zipfile.BadZipFile(f"bad checksum for {name}")
    else:
        with archive.open(member) as entry:
            content = entry.read(member.file_size)
    (document,) = parse_documents(path, content.decode())
    return document
