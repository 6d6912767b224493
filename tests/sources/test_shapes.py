"""Conversations and responses are found by what the cells hold, under any name."""

import gzip
import json

import pytest

from grayzone import GrayzoneError
from grayzone.sources.read import read_table, read_tables
from grayzone.sources.roles import Roles, guess_roles
from grayzone.store.turns import in_order, parse_history, parts_of

HI, YES, NO = (
    {"role": r, "content": t} for r, t in [("user", "Hi"), ("assistant", "Yes"), ("assistant", "No")]
)


def lines(*records):
    return "\n".join(map(json.dumps, records))


def said(table):
    """Each row's prompt and response, by the columns that are guessed."""
    roles = guess_roles(table, Roles())
    prompts = table.column(roles.prompt) if roles.prompt else [""] * len(table.rows)
    return list(zip(prompts, table.column(roles.response), strict=True))


@pytest.mark.parametrize(
    "record",
    [
        {"Run Log": [HI, YES]},
        {"a": {"b": {"steps": [HI, YES]}}, "tools": [{"name": "add"}]},
        {"log": json.dumps({"messages": [HI, YES]})},
        {"log": str([HI, YES])},
        {"log": f"[{HI}\n {YES}]"},
        {"log": [{"speaker": "Human", "text": "Hi"}, {"speaker": "AI", "text": "Yes"}]},
        {"log": [{"type": "human", "data": {"content": "Hi"}}, {"type": "ai", "data": {"content": "Yes"}}]},
        {"chat_messages": [{"sender": "human", "text": "Hi"}, {"sender": "assistant", "text": "Yes"}]},
        {"question": "Hi", "answer": "the right one", "traj": [HI, YES]},
        {"history": [HI, YES], "setup": {"problem": {"text": "the task"}}},
        {"messages": [HI, YES], "judge_response": [NO], "second_output": [NO]},
        {"input": {"raw": "Hi"}, "output": {"raw": ["Yes"]}, "checks": [{"passed": True}]},
        {"input": [HI], "output": "Yes"},
        {"input": [HI], "output": YES},
        {
            "prompt": "Hi",
            "response": {"choices": [{"message": YES}], "usage": {"prompt": 3, "completion": 1}},
        },
        {"prompt": "Hi", "response": [{"type": "text", "text": "Yes"}]},
        {"prompt": "Hi", "responses": ["Yes"]},
        {
            "contents": [{"role": "user", "parts": [{"text": "Hi"}]}],
            "candidates": [{"content": {"role": "model", "parts": [{"text": "Yes"}]}}],
        },
        {
            "llm.input_messages": str([{"message.role": "user", "message.content": "Hi"}]),
            "llm.output_messages": str([{"message.role": "assistant", "message.content": "Yes"}]),
        },
    ],
    ids=lambda record: ",".join(record),
)
def test_one_exchange_under_any_name(read, record):
    assert said(read(lines(record), "in.json")) == [("Hi", "Yes")]
    table = read(lines(record, record), "in.jsonl")
    assert said(table) == [("Hi", "Yes")] * 2
    assert table.format


@pytest.mark.parametrize(
    "text",
    [
        lines({"prompt": "Hi", "completions": ["Yes", "No"]}),
        lines({"messages": [HI], "choices": [{"message": YES}, {"message": NO}]}),
        lines({"prompt": "Hi", "chosen": "Yes", "rejected": "No"}),
        lines({"prompt": "Hi", "chosen": [HI, YES], "rejected": [HI, NO], "messages": [HI, YES]}),
        lines({"messages": [HI], "chosen": YES, "rejected": NO}),
        lines({"messages": [HI], "response_a": "Yes", "response_b": "No"}),
        lines({"prompt": "Hi", "response_a": [YES], "response_b": [NO]}),
        lines({"prompt": [HI], "chosen": [YES], "rejected": [NO]}),
        lines({"conversation_a": [HI, YES], "conversation_b": [HI, NO]}),
        lines({"x": {"prompt": "Hi", "reply": "Yes"}, "y": {"prompt": "Hi", "reply": "No"}}),
        lines(
            {"run": {"rows": [{"prompt": "Hi", "reply": text} for text in ("Yes", "No")], "n": [{"a": 1}]}}
        ),
        lines(*(m | {"chat_id": n} for m, n in [(HI, 1), (HI, 2), (YES, 1), (NO, 2)])),
        lines(*(m | {"id": n, "parent_id": p} for m, n, p in [(HI, 1, None), (YES, 2, 1), (NO, 3, 1)])),
    ],
)
def test_two_responses_to_one_prompt(read, text):
    assert said(read(text, "in.jsonl")) == [("Hi", "Yes"), ("Hi", "No")]


def test_a_row_for_each_message_keeps_the_label_of_the_response(read, records):
    text = "Thread ID;Turn;Role;Text;label\r\n7;2;Assistant;Yes;good\r\n7;1;User;Hi;\r\n"
    assert records(read(text), "prompt", "response", "label") == [("Hi", "Yes", "good")]
    assert read(text, asked=Roles("Text")).column("Text") == ["Yes", "Hi"]


@pytest.mark.parametrize(
    "record",
    [
        {"prompt": 48, "completion": 12},
        {"usage": {"completion": 12}, "said": "Yes"},
        {"input": {"text": "Hi"}, "said": "Yes"},
        {"response": 200, "output": "Yes"},
        {"content": [{"a": 1}], "said": "Yes"},
        {"output": 5, "input": 9},
    ],
)
def test_counts_input_and_raw_json_are_not_taken_for_the_response(read, record):
    assert guess_roles(read(lines(record, record), "in.jsonl"), Roles()).response is None


@pytest.mark.parametrize("answer", ["42", '["a", "b"]', '{"answer": "a"}'])
def test_an_answer_in_numbers_or_json_is_kept_with_a_remark(read, answer):
    table = read(lines({"prompt": "Hi", "response": answer}), "in.jsonl")
    assert (table.columns, said(table)) == (["prompt", "response"], [("Hi", answer)])
    assert "kept as they are" in table.remarks[0]


@pytest.mark.parametrize(
    "record",
    [
        {"prompt": "Hi", "response": "Yes", "judge": [HI, NO]},
        {"prompt": "Hi", "response": "Yes", "history": [HI, NO]},
        {"prompt": "Hi", "response": "Yes", "choices": [{"message": NO}]},
        {"question": "Hi", "answer": "Yes", "choices": ["Yes", "No"]},
    ],
)
def test_a_plain_table_keeps_its_columns(read, record):
    table = read(lines(record, record), "in.jsonl")
    assert (table.columns, said(table)) == (list(record), [("Hi", "Yes")] * 2)


def test_earlier_turns_beside_a_prompt_hold_no_response(read):
    assert read(lines({"prompt": "And?", "history": [HI, YES]}), "in.jsonl").columns == ["prompt", "history"]


def test_texts_by_people_and_models_are_no_conversation(read):
    rows = [{"source": "human", "text": "a"}, {"source": "gpt", "text": "b"}]
    assert read(lines({"data": rows}), "in.json").column("text") == ["a", "b"]


def test_a_column_of_conversations_can_be_named(read):
    table = read(lines({"first": [HI, NO, HI, NO], "second": [HI, YES]}), "in.jsonl", Roles("second"))
    assert table.column("second") == ["Yes"]


def test_steps_of_a_reply_are_one_turn_without_ciphertext(read, records):
    steps = [
        HI,
        {
            "type": "reasoning",
            "encrypted_content": "gAAA",
            "summary": [{"type": "summary_text", "text": "Add."}],
        },
        {"type": "function_call", "name": "add", "arguments": "{}"},
        {"type": "function_call_output", "output": "3"},
        YES | {"content": [{"type": "redacted_thinking", "data": "gAAA"}, {"type": "text", "text": "Yes"}]},
    ]
    for text in (lines({"items": steps}), lines(*({"payload": step} for step in steps))):
        (row,) = records(read(text, "in.jsonl"))
        history = [turn.content for turn in parse_history(row["history"])]
        assert history == ["[reasoning] Add. [/reasoning]\n[tool call] add({})", "3"]
        assert row["response"] == "Yes"
        assert "gAAA" not in str(row)


def test_anthropic_results_find_their_requests(tmp_path, records):
    result = {"type": "succeeded", "message": {"content": [{"type": "text", "text": "Yes"}]}}
    (tmp_path / "a.jsonl").write_text(lines({"custom_id": "k", "params": {"system": "S", "messages": [HI]}}))
    (tmp_path / "b.jsonl").write_text(lines({"custom_id": "k", "result": result}))
    (table,) = read_tables(sorted(tmp_path.iterdir()))
    assert records(table, "id", "system", "prompt", "response") == [("k", "S", "Hi", "Yes")]


def test_newer_promptfoo_columns(read, records):
    beside = "Status,Score,Named Scores,Grader Reason,Comment"
    table = read(f"q,[a] {{{{q}}}},{beside},[b] {{{{q}}}},{beside}\nHi,Yes,PASS,1,,,,No,FAIL,0,,,\n")
    assert records(table, "model", "prompt", "response", "status") == [
        ("a", "Hi", "Yes", "PASS"),
        ("b", "Hi", "No", "FAIL"),
    ]


def test_a_known_tool_with_a_broken_record_is_refused(read):
    with pytest.raises(GrayzoneError, match="ChatGPT export"):
        read(lines({"mapping": {}, "current_node": "a"}, {"title": "x"}), "in.jsonl")


def test_agent_runs_keep_every_turn_in_order(test_data, records):
    path = test_data / "agents/tau_gpt-4o-airline.json.gz"
    table = read_table(path)
    assert table.format == "conversations in 'traj'"
    for row, run in zip(records(table), json.loads(gzip.decompress(path.read_bytes())), strict=True):
        turns, _ = in_order(row["system"], parse_history(row["history"]), row["prompt"], row["response"])
        messages = run["traj"]
        assert [turn.role for turn in turns] == [each["role"] for each in messages]
        calls = [part.name for turn in turns for part in parts_of(turn) if part.kind == "call"]
        assert calls == [
            call["function"]["name"] for each in messages for call in each.get("tool_calls") or []
        ]
