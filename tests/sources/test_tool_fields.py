"""Fields that the tools' own types allow, beyond those of the samples in `cases/`."""

import json

import pytest

from grayzone.sources.label_names import LabelNames
from grayzone.sources.roles import Roles, guess_roles

HI, YES = {"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yes"}
REPLY = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Yes"}]}
THOUGHT = "[reasoning] Hm [/reasoning]\nYes"


@pytest.fixture
def said(read, records):
    def prompts_and_responses(*lines):
        table = read("\n".join(map(json.dumps, lines)), "in.jsonl")
        roles = guess_roles(table, Roles())
        return records(table, roles.prompt, roles.response)

    return prompts_and_responses


def spans(*attributes):
    listed = [[{"key": k, "value": {"stringValue": v}} for k, v in each.items()] for each in attributes]
    return {"resourceSpans": [{"scopeSpans": [{"spans": [{"attributes": each} for each in listed]}]}]}


def test_numbered_attributes_are_gathered_in_the_order_of_their_numbers(said):
    asked = {f"gen_ai.prompt.{n}.content": f"Turn {n}" for n in sorted(range(11), key=str)}
    thinking = {
        "gen_ai.completion.0.role": "thinking",
        "gen_ai.completion.0.content": "Hm",
        "gen_ai.completion.1.content": "Yes",
    }
    calling = {
        "gen_ai.prompt.0.user": "Add",
        "gen_ai.completion.0.tool_calls.0.name": "add",
        "gen_ai.completion.0.tool_calls.0.arguments": "[1]",
    }
    whole = {"gen_ai.input.messages": json.dumps([HI]), "gen_ai.output.messages": json.dumps([YES])}
    assert said(spans(asked | thinking, calling, whole)) == [
        ("Turn 10", THOUGHT),
        ("Add", "[tool call] add([1])"),
        ("Hi", "Yes"),
    ]


def test_openinference_numbers_its_messages_and_their_parts(said):
    attributes = {
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.contents.0.message_content.type": "text",
        "llm.input_messages.0.message.contents.0.message_content.text": "Hi",
        "llm.output_messages.0.message.role": "assistant",
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "add",
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments": "{}",
    }
    expected = [("Hi", "[tool call] add({})")]
    assert said(spans(attributes)) == said({"name": "llm", "attributes": attributes}) == expected


def test_a_numbered_attribute_can_be_asked_for(read, records):
    name = "gen_ai.completion.0.content"
    assert records(read(f"id,{name}\n1,Yes\n", asked=Roles(name)), name) == [("Yes",)]


@pytest.mark.parametrize("texts", [1, 5])
def test_an_output_may_be_a_message_in_one_record_and_text_in_the_next(said, texts):
    lines = [{"input": [HI], "output": YES}, {"input": {"messages": [HI]}, "output": YES}]
    plain = [{"input": [HI], "output": "No"}] * texts
    assert said(*lines, *plain) == [("Hi", "Yes")] * 2 + [("Hi", "No")] * texts


def test_a_structured_answer_in_promptfoo_stays_whole(said):
    answer = {"answer": "Yes", "why": "It is"}
    shared = {"prompt": {"raw": "Hi"}, "provider": {"id": "m"}, "promptIdx": 0, "testIdx": 0}
    results = [shared | {"response": {"output": output}} for output in (answer, "No")]
    summary = {"version": 3, "results": results, "prompts": [], "stats": {}}
    expected = [("Hi", json.dumps(answer)), ("Hi", "No")]
    assert said(*results) == said(summary) == said({"results": summary}) == expected


@pytest.mark.parametrize(
    ("item", "before"),
    [
        ({"type": "mcp_list_tools", "tools": []}, ""),
        ({"type": "compaction", "encrypted_content": "AAAA"}, ""),
        (
            {"type": "apply_patch_call", "operation": {"diff": "+"}},
            '[tool call] apply_patch({"diff": "+"})\n',
        ),
        (
            {"type": "mcp_call", "name": "add", "arguments": "{}", "output": "2"},
            "[tool call] add({})\n[tool result] 2\n",
        ),
    ],
)
def test_the_items_of_the_responses_api(said, item, before):
    assert said({"object": "response", "input": [HI], "output": [item, REPLY]}) == [("Hi", f"{before}Yes")]


def test_a_search_result_is_marked_and_loses_its_ciphertext(said):
    page = {"type": "web_search_result", "title": "Tea", "encrypted_content": "AAAA"}
    content = [{"type": "web_search_tool_result", "content": [page]}, {"type": "text", "text": "Yes"}]
    assert said({"messages": [HI, YES | {"content": content}]}) == [
        ("Hi", '[tool result] {"type": "web_search_result", "title": "Tea"}\nYes')
    ]


def test_reasoning_beside_the_text_is_kept(said):
    blocks = [{"type": "thinking", "thinking": "Hm", "signature": "AAAA"}]
    completion = {"text": "Yes", "logprob": 0, "thinking": {"text": "Hm"}}
    assert said({"history": [HI, YES | {"thinking_blocks": blocks}]}) == [("Hi", THOUGHT)]
    assert said({"request": {"prompt": "Hi"}, "result": {"completions": [completion]}}) == [("Hi", THOUGHT)]


def test_lm_eval_results_may_have_any_stem(tmp_path, read):
    stamp = "2025-03-04T10-20-30.000001"
    (tmp_path / f"mine_{stamp}.json").write_text(json.dumps({"results": {}, "n-shot": {}, "model_name": "m"}))
    sample = {"doc_id": 0, "arguments": [["Hi", {}]], "resps": [["Yes"]]}
    assert read(json.dumps(sample), f"samples_sums_{stamp}.jsonl").column("model") == ["m"]


def test_labels_that_doccano_joined_are_no_class():
    cells = ["kind", "short", "kind#short", "C", "C#", ""]
    names = LabelNames(cells, [])
    assert list(map(names.name, cells)) == ["kind", "short", "", "C", "C#", ""]
    assert "kind#short" in names.remarks(cells)[0]


def test_a_block_with_no_text_is_empty(said):
    assert said({"messages": [HI, YES | {"content": [{"type": "text", "text": None}]}]}) == [("Hi", "")]


def test_a_variable_that_the_template_does_not_find_is_still_shown(read):
    table = read("Topic,[m] Explain {{topic}}\ntea,[PASS] A drink\n")
    assert table.column("prompt") == ["Explain {{topic}}\nTopic: tea"]


def test_an_answer_that_only_looks_like_a_message_is_kept(said):
    letter = json.dumps({"from": "Ann", "message": "Hello"})
    lines = [{"messages": [HI], "response": text} for text in (letter, "No", "No")]
    assert said(*lines)[0] == ("Hi", letter)
