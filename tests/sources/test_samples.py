"""Real files of other tools, against answers that do not come from our readers."""

import json

import pytest

from grayzone import GrayzoneError
from grayzone.sources.read import read_table, read_tables


@pytest.fixture
def formats(test_data):
    return test_data / "formats"


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_inspect_logs_give_what_inspect_reads(formats, records):
    expected = json.loads((formats / "inspect_expected.json").read_bytes())
    assert expected.keys() == {path.name for path in (formats / "inspect").iterdir()}
    for name, samples in expected.items():
        if samples:
            rows = records(
                read_table(formats / "inspect" / name), "id", "epoch", "model", "prompt", "response"
            )
            assert rows == [tuple(map(str, sample.values())) for sample in samples], name
        else:
            with pytest.raises(GrayzoneError, match=r"no rows.*cancelled"):
                read_table(formats / "inspect" / name)
    tables = read_tables(sorted((formats / "inspect").iterdir()))
    assert len(tables) == len(expected) - 1
    assert "no_samples.json" in tables[0].remarks[-1]


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("openai-chat/chat_validation.jsonl", 50),
        ("openai-chat/toy_chat_fine_tuning.jsonl", 5),
        ("openai-chat/drone_tool_calls_first20.jsonl", 20),
        ("openai-chat/llamafactory_parts_first10.jsonl", 10),
        ("sharegpt/dummy_conversation.json", 500),
        ("sharegpt/glaive_toolcall_first20.json", 20),
    ],
)
def test_a_conversation_is_a_row_that_keeps_every_turn(formats, records, name, count):
    rows = records(read_table(formats / name))
    source = lines(formats / name) if name.endswith("l") else json.loads((formats / name).read_bytes())
    assert len(rows) == count
    for row, record in zip(rows, source, strict=True):
        turns = record.get("messages") or record["conversations"]
        history = json.loads(row["history"] or "[]")
        assert len(history) + sum(bool(row[key]) for key in ("system", "prompt", "response")) == len(turns)
        said = turns[-1].get("content") or turns[-1].get("value")
        if isinstance(said, list):
            assert all(part["value"] in row["response"] for part in said)
        elif said:
            assert row["response"].removeprefix("[tool call] ") == said
        else:
            assert row["response"] == "[tool call] {name}({arguments})".format(
                **turns[-1]["tool_calls"][0]["function"]
            )


def test_batch_results_find_their_prompts(formats, records):
    asked, answered = paths = sorted((formats / "openai-batch").iterdir())
    prompts = {line["custom_id"]: line["body"]["messages"][-1]["content"] for line in lines(asked)}
    expected = [
        (key := line["custom_id"], prompts[key], line["response"]["body"]["choices"][0]["message"]["content"])
        for line in lines(answered)
    ]
    (table,) = read_tables(paths)
    assert records(table, "id", "prompt", "response") == expected
    assert records(read_table(answered), "id", "response") == [(key, text) for key, _, text in expected]


def test_lm_eval_samples_find_their_model(formats, records):
    results, samples = sorted((formats / "lm-eval").iterdir())
    model = json.loads(results.read_bytes())["model_name"]
    expected = [(s["arguments"]["gen_args_0"]["arg_0"], s["resps"][0][0], model) for s in lines(samples)]
    for paths in ([samples], [results, samples]):
        (table,) = read_tables(paths)
        assert records(table, "prompt", "response", "model") == expected


def test_csv_spectrum(formats, records):
    paths = sorted((formats / "csv-spectrum/csvs").iterdir())
    assert len(paths) == 11
    for path in paths:
        expected = json.loads((formats / f"csv-spectrum/json/{path.stem}.json").read_bytes())
        assert records(read_table(path)) == expected, path.name
