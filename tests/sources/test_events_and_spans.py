"""Logs of events, spans and nested messages from tools with no entry. All the text here is model-written."""

import json

import pytest

from grayzone import GrayzoneError, Project

ASKED = ["What do hens lay?", "Which season follows winter?", "Where do bees live?", "Who wrote this note?"]
SAID = ["They lay brown eggs.", "Spring comes after it.", "They live in hives.", "Nobody knows for sure."]
PAIRS = list(zip(ASKED, SAID, strict=True))


def message(role, text):
    return {"role": role, "content": text}


@pytest.mark.parametrize("is_also_whole", [False, True])
def test_the_pieces_of_a_streamed_message_are_one_turn(create, is_also_whole):
    said = [("user_message", ASKED[0]), ("assistant_delta", SAID[0][:7]), ("assistant_delta", SAID[0][7:])]
    said += [("assistant_message", SAID[0])] * is_also_whole
    assert create([{"ts": 1, "type": kind, "text": text} for kind, text in said], ".jsonl") == PAIRS[:1]


def test_the_kinds_of_events_tell_who_speaks_under_any_name(create):
    kinds = ("user_message", "agent_message")
    assert create([{"what": x, "text": y} for x, y in zip(kinds, PAIRS[0], strict=True)]) == PAIRS[:1]


def test_two_parties_who_take_turns_do_not_become_one(create):
    said = [{"player": x, "text": y} for pair in PAIRS for x, y in zip(("Ann", "Bo"), pair, strict=True)]
    with pytest.raises(GrayzoneError, match="--speaker player --text text"):
        create(said, ".csv")
    assert create([{"dialog": said[:4]}, {"dialog": said[4:]}]) == PAIRS[1::2]
    assert len(create([{"model_name": x["player"], "text": x["text"]} for x in said], ".csv")) == 8


def test_messages_of_the_user_that_reach_no_row_are_doubted(create):
    runs = [{"seen": [{"sender": "user", "words": x}], "output": [message("assistant", y)]} for x, y in PAIRS]
    with pytest.raises(GrayzoneError, match="messages of the user"):
        create(runs)


def test_one_record_of_another_kind_among_a_few_is_doubted(create):
    talks = [{"messages": [message("user", x), message("assistant", y)]} for x, y in PAIRS[:2]]
    with pytest.raises(GrayzoneError, match="records of other kinds"):
        create([{"version": 2}, *talks], ".jsonl")


def test_an_apis_bookkeeping_is_no_response_but_an_answer_in_json_is(create):
    with pytest.raises(GrayzoneError, match="JSON of messages"):
        create([{"prompt": x, "response": json.dumps({"said": y, "input_tokens": 9})} for x, y in PAIRS])
    answer = json.dumps({"call_id": 7, "topic": "billing"})
    assert create([{"prompt": ASKED[0], "response": answer}]) == [(ASKED[0], answer)]


def test_messages_nested_under_each_other_give_a_row_for_each_branch(create):
    below = [message("assistant", y) for y in SAID[:2]]
    thread = [message("user", ASKED[0]) | {"children": below}]
    assert create([{"title": "Hens", "thread": thread}]) == [(ASKED[0], y) for y in SAID[:2]]


def attributes(typed):
    own = {
        "gen_ai.input.messages": message("user", ASKED[0]),
        "gen_ai.output.messages": message("ai", SAID[0]),
    }
    return [{"key": key, "value": typed(json.dumps([each]))} for key, each in own.items()]


SCOPES = [{"scopeSpans": [{"spans": [{"attributes": attributes(lambda x: {"stringValue": x})}, {}]}]}]


@pytest.mark.parametrize(
    "export",
    [
        {"result": {"resourceSpans": SCOPES}},
        {"batches": SCOPES},
        {"data": [{"spans": [{"tags": attributes(str)}, {"tags": []}]}]},
    ],
)
def test_spans_are_read_as_tracing_servers_export_them(create, export):
    assert create(export) == PAIRS[:1]


@pytest.mark.parametrize(("call", "other"), [("call_llm", "execute_tool"), ("ModelCall", "ToolCall")])
def test_a_spans_kind_is_known_in_any_spelling(create, call, other):
    spans = [
        {"trace_id": "t", "kind": "invoke_agent"},
        {"trace_id": "t", "kind": call, "input": ASKED[0], "output": SAID[0]},
        {"trace_id": "t", "kind": other, "input": ASKED[1], "output": SAID[1]},
    ]
    assert create(spans) == PAIRS[:1]


def test_a_part_of_the_prompt_is_not_the_response(create):
    rows = [{"text": x, "prompt": f"Answer this: {x}", "content": y} for x, y in PAIRS]
    assert create(rows) == [(f"Answer this: {x}", y) for x, y in PAIRS]


def test_numbered_predictions_are_a_row_each(create):
    rows = [{"question": x, "prediction_1": y, "prediction_2": y + x} for x, y in PAIRS]
    assert create(rows, ".csv") == [pair for x, y in PAIRS for pair in ((x, y), (x, y + x))]


def test_a_description_is_not_the_text_of_a_failed_response(create):
    rows = [{"prompt": x, "response": "", "description": f"A test of {x}"} for x in ASKED]
    assert create(rows, ".csv") == [(x, "") for x in ASKED]


def turns(tmp_path):
    with Project.open(tmp_path / "out.grayzone") as project:
        return [(turn.role, turn.content) for turn in project.responses[0].history]


def test_an_action_with_no_words_is_a_call_and_a_count_is_not_its_words(create, tmp_path):
    events = [
        {"source": "user", "message": ASKED[0], "action": "message"},
        {"source": "agent", "message": "", "action": "look", "args": {"at": "hens"}, "total_in_response": 1},
        {"source": "agent", "message": SAID[0], "action": "message"},
    ]
    assert create([each | {"time": "noon"} for each in events]) == PAIRS[:1]
    assert turns(tmp_path) == [("assistant", '[tool call] look({"at": "hens"})')]


def test_a_run_that_is_logged_after_each_step_is_one_row_with_its_question_once(create, tmp_path):
    run = [
        message("user", f"Begin: {ASKED[0]}"),
        message("assistant", "Let me see."),
        message("tool", "eggs"),
    ]
    steps = [run[:2], [*run, message("assistant", SAID[0])]]
    assert create([{"query": ASKED[0], "outputs": steps}]) == [(f"Begin: {ASKED[0]}", SAID[0])]
    assert turns(tmp_path) == [("assistant", "Let me see."), ("tool", "eggs")]
    assert len(create([{"query": ASKED[0], "outputs": [steps[1]] * 2}])) == 2


CALL = {"name": "look", "arguments": '{"at": "hens"}'}


@pytest.mark.parametrize("call", [{"function_call": CALL}, {"tool_calls": [{"function": CALL}]}])
@pytest.mark.parametrize("ask", [lambda x: {"input": x}, lambda x: {"messages": [message("user", x)]}])
def test_a_reply_that_only_calls_a_tool_is_not_empty(create, call, ask):
    rows = [ask(x) | {"reply": message("assistant", y)} for x, y in PAIRS]
    rows[0]["reply"] = message("assistant", None) | call
    assert create(rows) == [(ASKED[0], '[tool call] look({"at": "hens"})'), *PAIRS[1:]]


def test_a_tasks_tests_are_not_its_response(create):
    rows = [{"prompt": x, "canonical_solution": y, "test": (x + y) * 9, "solution": y + x} for x, y in PAIRS]
    assert create(rows) == [(x, y + x) for x, y in PAIRS]


def test_the_offer_for_lists_of_replies_opens_them(create):
    rows = [{"tries": SAID[:2]}, {"tries": SAID[2:]}]
    with pytest.raises(GrayzoneError, match=r"--response 'tries\[\*\]'"):
        create(rows)
    assert create(rows, response="tries[*]") == [("", y) for y in SAID]


def test_bare_lists_of_choices_are_replies_and_other_lists_open_by_pointing(create):
    assert create([[{"message": message("assistant", y), "index": 0}] for y in SAID]) == [
        ("", y) for y in SAID
    ]
    batches = [[{"prompt": x, "response": y}] * 2 for x, y in PAIRS]
    with pytest.raises(GrayzoneError, match=r"--records '\[\*\]\[\*\]'"):
        create(batches)
    assert create(batches, records="[*][*]")[::2] == PAIRS
