"""Shapes that tools with no entry write. All the text here is model-written."""

import json

import pytest

from grayzone import GrayzoneError, Project

ASKED = ["What do hens lay?", "Which season follows winter?", "Where do bees live?", "Who wrote this note?"]
SAID = ["They lay brown eggs.", "Spring comes after it.", "They live in hives.", "Nobody knows for sure."]
PAIRS = list(zip(ASKED, SAID, strict=True))
LONG = "The river rose in the night and covered the lower fields. " * 5


def stream(*events):
    return "".join(f"event: piece\ndata: {json.dumps(each)}\n\n" for each in events) + "data: [DONE]\n"


def test_a_models_name_is_not_the_response(create):
    rows = [
        {"question": x, "response_model": "gpt-4o", "response_A": y, "response_B": x + y} for x, y in PAIRS
    ]
    assert create(rows) == [pair for x, y in PAIRS for pair in ((x, y), (x, x + y))]


@pytest.mark.parametrize("idle", [["done"] * 4, [f"runs/{n}.txt" for n in range(4)], ASKED])
def test_responses_that_say_nothing_beside_unused_prose_are_refused(create, idle):
    rows = [{"prompt": x, "output": z, "said": y + LONG} for (x, y), z in zip(PAIRS, idle, strict=True)]
    with pytest.raises(GrayzoneError, match="--response said"):
        create(rows, ".csv")


@pytest.mark.parametrize(("answers", "beside"), [("ABAB", "blurb"), ("AAAA", "context")])
def test_short_answers_open_beside_prose(create, answers, beside):
    rows = [{"prompt": x, "output": z, beside: y + LONG} for (x, y), z in zip(PAIRS, answers, strict=True)]
    assert create(rows, ".csv") == list(zip(ASKED, answers, strict=True))


@pytest.mark.parametrize("is_nested", [False, True])
def test_an_observation_is_not_the_speech_of_whoever_caused_it(create, is_nested):
    events = [
        {"source": source, "message": text, "timestamp": "noon"} | kind
        for source, said in zip(("user", "agent"), PAIRS[0], strict=True)
        for text, kind in ((said, {"action": "message"}), ("Nothing seen", {"observation": "null"}))
    ]
    assert create([{"history": events}] * 2 if is_nested else events)[0] == PAIRS[0]


@pytest.mark.parametrize(
    "event",
    [
        lambda x: {"type": "content_block_delta", "delta": {"type": "text_delta", "text": x}},
        lambda x: {"choices": [{"index": 0, "delta": {"content": x}}]},
        lambda x: {"type": "response.output_text.delta", "delta": x},
        lambda x: {"candidates": [{"content": {"role": "model", "parts": [{"text": x}]}}]},
    ],
)
def test_a_stream_is_put_together(create, event):
    rows = [{"prompt": x, "response": stream(event(y[:6]), event(y[6:]))} for x, y in PAIRS]
    assert create(rows) == create(rows, ".csv", response="response") == PAIRS


def test_a_streamed_tool_call_is_put_together(create):
    pieces = [{"name": "look"}, {"arguments": '{"at":'}, {"arguments": ' "hens"}'}]
    events = ({"choices": [{"delta": {"tool_calls": [{"function": x}]}}]} for x in pieces)
    assert create([{"prompt": ASKED[0], "response": stream(*events)}]) == [
        (ASKED[0], '[tool call] look({"at": "hens"})')
    ]


@pytest.mark.parametrize(
    "event", [{"tok": "Eggs"}, {"choices": [{"index": 1, "delta": {"content": "Eggs"}}]}]
)
def test_a_stream_that_is_not_plainly_one_reply_is_refused(create, event):
    with pytest.raises(GrayzoneError, match="may be misread"):
        create([{"prompt": x, "response": stream(event)} for x in ASKED])


def test_a_cells_list_of_whole_replies_is_opened(create):
    assert create([{"prompt": x, "response": str([y])} for x, y in PAIRS], ".csv") == PAIRS
    rows = [{"prompt": ASKED[0], "response": str([LONG, LONG + "More."])}]
    assert create(rows, ".csv") == [(ASKED[0], LONG), (ASKED[0], LONG + "More.")]
    assert create([{"prompt": ASKED[0], "response": json.dumps(SAID)}], ".csv") == [
        (ASKED[0], json.dumps(SAID))
    ]


def test_bookkeeping_parts_are_left_out_and_a_tools_part_is_a_call(create):
    parts = [
        {"type": "step-start", "snapshot": "a1"},
        {"type": "tool", "tool": "look", "state": {"input": {"at": "hens"}, "output": "eggs"}},
        {"type": "text", "text": SAID[0]},
        {"type": "step-finish", "cost": 1},
    ]
    messages = [{"role": "user", "content": ASKED[0]}, {"role": "assistant", "parts": parts}]
    said = f'[tool call] look({{"at": "hens"}})\n[tool result] eggs\n{SAID[0]}'
    assert create([{"messages": messages}]) == [(ASKED[0], said)]


def test_the_twin_of_a_gold_column_is_the_response(create):
    assert (
        create([{"prompt": x, "canonical_solution": LONG, "test": x + LONG, "solution": y} for x, y in PAIRS])
        == PAIRS
    )


def test_a_transcript_in_plain_text_is_a_conversation(create):
    assert (
        create([{"shown": f"user: {x}\nassistant: {y}\nassistant: None\ntool: ok"} for x, y in PAIRS])
        == PAIRS
    )


def test_the_fields_of_one_object_are_not_several_models(create):
    talks = [[{"role": "user", "content": x}, {"role": "assistant", "content": y}] for x, y in PAIRS]
    assert create({"win": True, "answer_log": {"ending": "gave it up", "chain": [], "talks": talks}}) == PAIRS


@pytest.mark.parametrize("key", ["task_id", "id"])
def test_results_get_the_prompts_of_the_tasks_that_they_name(create, key):
    tasks = [{key: n, "input": x} for n, x in enumerate(ASKED)]
    results = [{"task_id": n, "output": SAID[n]} for n in (2, 0, 3)]
    assert create({"tasks": tasks, "results": results}) == [PAIRS[n] for n in (2, 0, 3)]


@pytest.mark.parametrize("name", ["prompt", "instruction"])
def test_a_template_gives_way_to_each_rows_own_question(create, tmp_path, name):
    assert create([{name: "Answer this one: {}", "query": x, "output": y} for x, y in PAIRS]) == PAIRS
    with Project.open(tmp_path / "out.grayzone") as project:
        project.export(tmp_path / "export.csv")
    with Project.create(tmp_path / "again.grayzone", tmp_path / "export.csv") as again:
        assert [row.prompt for row in again.responses] == ASKED
    assert create([{name: ASKED[0], "output": y} for y in SAID]) == [(ASKED[0], y) for y in SAID]


def test_a_calls_start_is_no_row_unless_it_never_ends(create):
    starts = [{"task": x, "status": "started"} for x in ASKED]
    ends = [{"task": x, "status": "completed", "output": y} for x, y in PAIRS[1:]]
    failed = {"task": ASKED[1], "status": "failed"}
    assert create([*starts, failed, *ends]) == [(ASKED[0], ""), (ASKED[1], ""), *PAIRS[1:]]


def test_a_chat_in_which_nothing_is_said_is_no_row(create):
    def chat(asked, said, key="content"):
        return {"messages": [{"role": "user", key: asked}, {"role": "assistant", "content": "", key: said}]}

    assert create([{"messages": []}, chat("", ""), chat(*PAIRS[0])]) == PAIRS[:1]
    with pytest.raises(GrayzoneError, match="would be empty"):
        create([chat(*PAIRS[0]), *(chat(x, y, "words") | {"n": x} for x, y in PAIRS)])


def test_naming_a_column_that_also_holds_other_events_gives_the_replies(create):
    said = [("task", ASKED[0]), ("api_call", json.dumps({"cost": 1})), ("answer", SAID[0])]
    events = [{"ts": n, "kind": kind, "text": text} for n, (kind, text) in enumerate(said)]
    assert create(events) == create(events, response="text") == PAIRS[:1]


def test_a_messages_parts_are_its_text_beside_other_columns_of_text(create):
    events = [
        {"ts": 1, "role": role, "content": {"parts": [text]}, "data": ""}
        for role, text in zip(("user", "assistant"), PAIRS[0], strict=True)
    ]
    assert create(events) == PAIRS[:1]


def test_a_call_that_only_wraps_another_is_no_row(create):
    call = {"traceId": "t", "type": "GENERATION", "input": ASKED[0], "output": SAID[0]}
    assert create([call | {"id": "a"}, call | {"id": "b", "parentObservationId": "a"}]) == PAIRS[:1]


def test_one_prompt_of_several_conversations_is_no_template(create):
    talks = [[{"role": "user", "content": ASKED[0]}, {"role": "assistant", "content": y}] for y in SAID]
    records = [{"messages": talk, "query": x} for talk, x in zip(talks, ASKED, strict=True)]
    assert create(records) == [(ASKED[0], y) for y in SAID]


@pytest.mark.parametrize("write", [json.dumps, str])
def test_a_prompts_parts_are_its_text(create, write):
    rows = [{"question": write([{"type": "text", "text": x}]), "reply": y} for x, y in PAIRS]
    assert create(rows, ".csv") == create(rows, ".csv", prompt="question", response="reply") == PAIRS


@pytest.mark.parametrize("response", ["outputs", "outputs[*]"])
def test_lists_of_prompts_and_responses_are_matched_by_place(create, response):
    records = [{"questions": ASKED[at : at + 2], "outputs": SAID[at : at + 2]} for at in (0, 2)]
    assert create(records, prompt="questions", response=response) == PAIRS


def test_the_response_that_a_grader_was_given_is_the_response(create):
    rows = [{"inputs.query": x, "inputs.response": y, "outputs.tone.reason": LONG + x} for x, y in PAIRS]
    assert create(rows) == PAIRS


@pytest.mark.parametrize("said", [["4"], [LONG[:90], LONG[:99]], ["河水淹没了田地" * 10, "春天来了" * 20]])
def test_as_many_texts_in_every_row_are_samples(create, said):
    assert create([{"prompt": x, "output": said} for x in ASKED]) == [(x, y) for x in ASKED for y in said]
