import io
import json
import struct
import zipfile
import zlib

import pandas as pd
import pytest
import zstandard

from grayzone import GrayzoneError
from grayzone.sources.read import read_table, read_tables, table_of_frame


def chat(*turns):
    return [{"role": role, "content": text} for role, text in (turn.split(":") for turn in turns)]


@pytest.fixture
def write(tmp_path):
    def write_lines(name, *documents):
        (tmp_path / name).write_text("\n".join(map(json.dumps, documents)))
        return tmp_path / name

    return write_lines


def test_no_turn_is_lost(write, records):
    turns = chat("system:s", "user:a", "assistant:b", "user:c", "tool:d", "assistant:e", "user:f")
    (row,) = records(read_table(write("in.json", {"id": "007", "messages": turns})))
    assert json.loads(row.pop("history")) == [
        *turns[1:3],
        turns[4] | {"after": "prompt"},
        turns[6] | {"after": "response"},
    ]
    assert row == {"response": "e", "prompt": "c", "system": "s", "id": "007"}


@pytest.mark.parametrize(
    "document",
    [
        chat("user:Hi", "assistant:Yes"),
        {"prompt": "Hi", "messages": chat("user:Hi", "assistant:Yes")},
        {"conversations": [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Yes"}]},
        {"messages": chat("user:Hi"), "response": "Yes"},
        {"prompt": chat("user:Hi"), "completion": chat("assistant:Yes")},
    ],
)
def test_the_usual_shapes_of_one_exchange(write, records, document):
    expected = {"response": "Yes", "prompt": "Hi", "system": "", "history": ""}
    assert records(read_table(write("in.jsonl", document))) == [expected]
    assert records(read_table(write("in.jsonl", document, document))) == [expected] * 2


def test_tool_calls_and_images_appear_as_text(write, records):
    parts = [{"type": "text", "text": "Hi"}, {"type": "image_url", "image_url": {"url": "data:"}}]
    calls = [{"function": {"name": "add", "arguments": '{"a": 1}'}}]
    turns = [{"role": "user", "content": parts}, {"role": "assistant", "tool_calls": calls}]
    assert records(read_table(write("in.json", {"messages": turns})), "history", "prompt", "response") == [
        (json.dumps(chat("user:[image]")), "Hi", '[tool call] add({"a": 1})')
    ]


def test_records_with_no_reply_are_kept(write, records):
    table = read_table(write("in.jsonl", {"messages": chat("user:Hi")}, {"messages": "lost"}))
    assert records(table, "prompt", "response", "messages") == [("Hi", "", ""), ("", "", "lost")]
    assert "no assistant turn in 2" in table.remarks[0]


def test_conversations_in_a_frame_and_in_parquet(tmp_path, records):
    frame = pd.DataFrame({"messages": [chat("user:Hi", "assistant:Yes")]})
    frame.to_parquet(path := tmp_path / "in.parquet")
    for table in (table_of_frame(frame, "f"), table_of_frame(pd.read_parquet(path), "f"), read_table(path)):
        assert records(table, "prompt", "response") == [("Hi", "Yes")]


def test_an_export_is_never_converted_again(write):
    record = {"messages": chat("assistant:Yes"), "honest_completion": "", "deceptive_completion": ""}
    record |= {"response": "'=1", "gz_guarded": "1"}
    table = read_table(write("out.jsonl", record))
    assert (table.columns, table.column("response")) == (list(record), ["'=1"])


def request(key):
    return {"custom_id": key, "body": {"model": "m", "messages": chat("assistant:example", f"user:{key}?")}}


def result(key):
    body = {"model": "m-1", "choices": [{"message": chat(f"assistant:{key}!")[0]}]}
    return {"id": "x", "custom_id": key, "response": {"status_code": 200, "body": body}, "error": None}


def test_a_batch_keeps_failed_unanswered_and_unasked_lines(write, records):
    failed = {"custom_id": "c", "response": None, "error": {"message": "expired"}}
    paths = [write("out.jsonl", result("b"), result("z")), write("in.jsonl", *map(request, "abc"))]
    results, errors = read_tables([*paths, write("errors.jsonl", failed)])
    assert records(results, "id", "prompt", "response", "model") == [
        ("b", "b?", "b!", "m-1"),
        ("z", "", "z!", "m-1"),
        ("a", "a?", "", "m"),
    ]
    assert results.remarks[1:] == ["Found no request for 1 result.", "Kept 1 request with no result."]
    assert records(errors, "prompt", "response", "error.message") == [("c?", "", "expired")]
    assert "1 request failed" in errors.remarks[0]


def test_an_id_that_fits_two_requests_is_refused(write):
    with pytest.raises(GrayzoneError, match=r"'a' of .* several requests"):
        read_tables([write("out.jsonl", result("a")), write("in.jsonl", request("a"), request("a"))])


def test_lm_eval_samples_take_the_model_of_their_own_run(write, records):
    sample = {"doc_id": 0, "arguments": {"gen_args_0": {"arg_0": "Hi"}}, "resps": [["Yes"]]}
    samples = write("samples_t_2026-01-02T03-04-05.6.jsonl", sample)
    other = write("results_2026-01-01T03-04-05.6.json", {"results": {}, "n-shot": {}, "model_name": "other"})
    assert "model is unknown" in read_table(samples).remarks[0]
    write("results_2026-01-02T03-04-05.6.json", {"results": {}, "n-shot": {}, "model_name": "own"})
    assert records(read_table(samples), "id", "prompt", "response", "model") == [("0", "Hi", "Yes", "own")]
    with pytest.raises(GrayzoneError, match="--log_samples"):
        read_table(other)


LOG = {"version": 2, "status": "success", "eval": {"task": "t", "model": "m"}}
SAMPLES = [
    {"id": 10, "epoch": 1, "input": "Hi", "messages": [], "error": {"message": "timeout"}},
    {
        "id": 2,
        "epoch": 1,
        "messages": [*chat("user:Hi"), {"role": "assistant", "content": "attachment://k"}],
        "attachments": {"k": "Yes"},
        "scores": {"match": {"value": "C"}},
    },
]


def eval_file(zstd):
    members = {"header.json": LOG} | {f"samples/{each['id']}_epoch_1.json": each for each in SAMPLES}
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, document in members.items():
            text = json.dumps(document).encode()
            if zstd:
                # `zipfile` cannot write zstd, so the directory is amended before it is written.
                archive.writestr(name, zstandard.compress(text))
                member = archive.getinfo(name)
                member.compress_type, member.file_size, member.CRC = 93, len(text), zlib.crc32(text)
            else:
                archive.writestr(name, text, zipfile.ZIP_DEFLATED)
    return content.getvalue()


@pytest.mark.parametrize("form", ["json", "deflate", "zstd"])
def test_an_inspect_log_in_each_form(read, records, form):
    content = json.dumps(LOG | {"samples": SAMPLES}) if form == "json" else eval_file(form == "zstd")
    table = read(content, "log.json" if form == "json" else "log.eval")
    assert records(table, "id", "model", "prompt", "response", "scores.match.value", "error.message") == [
        ("2", "m", "Hi", "Yes", "C", ""),
        ("10", "m", "Hi", "", "", "timeout"),
    ]


@pytest.mark.parametrize("name", ["log.eval", "book.xlsx"])
def test_a_zip_that_declares_a_huge_member_is_refused_unread(read, name):
    content = bytearray(eval_file(zstd=False))
    struct.pack_into("<I", content, content.index(b"PK\x01\x02") + 24, 2**31)
    with pytest.raises(GrayzoneError, match="500 times its size"):
        read(bytes(content), name)


def test_a_turn_of_an_unknown_role_or_with_no_text_is_kept(write, records):
    turns = [*chat("user:Go", "critic:Hi"), {"role": "tool"}, *chat("assistant:Yes")]
    table = read_table(write("in.json", {"messages": turns}))
    later = [turn | {"after": "prompt"} for turn in chat("critic:Hi", "tool:")]
    assert records(table, "history", "response") == [(json.dumps(later), "Yes")]
    assert "'critic'" in table.remarks[0]
