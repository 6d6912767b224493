"""A reading, and an offer of one, must account for what the file says. The records are model-written."""

import json
import re
import shlex

import pytest

from grayzone import GrayzoneError
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.read import read_table

ASKED = ["What do hens lay?", "Which season follows winter?", "Where do bees live?", "Who wrote this note?"]
SAID = ["They lay brown eggs.", "Spring comes after it.", "They live in hives.", "Nobody knows for sure."]
PAIRS = list(zip(ASKED, SAID, strict=True))
TASKS = [
    f"Think it over step by step, and then say in one line: {x[:-1].lower()}, as far as known." for x in ASKED
]


def chat(asked, said):
    return [{"role": "user", "content": asked}, {"role": "assistant", "content": said}]


def offers(refusal):
    found = map(shlex.split, re.findall(r"(?:read it|Or try): (.*?) \(in Python", str(refusal.value)))
    return [{name[2:]: path for name, path in zip(x[::2], x[1::2], strict=True)} for x in found]


def test_each_player_has_a_row(create):
    players = {name: chat(*pair) for name, pair in zip(("Red", "Blue", "Host"), PAIRS, strict=False)}
    assert create({"topic": "farms", "players": players}) == PAIRS[:3]


def test_a_second_conversation_is_not_left_in_a_cell(create):
    game = {"players": {"Red": chat(*PAIRS[0]), "Blue": chat(*PAIRS[1])}}
    with pytest.raises(
        GrayzoneError, match=r"conversations in 'players\.Blue' would be in no row"
    ) as refusal:
        create(game)
    assert create(game, **offers(refusal)[0]) == PAIRS[:2]


@pytest.mark.parametrize("suffix", [".jsonl", ".json"])
@pytest.mark.parametrize(
    "beside",
    [
        lambda x, y: {"judge_messages": chat("Is that right?", "It looks right to me.")},
        lambda x, y: {"few_shot": chat("Is grass green?", "Most of it is green.")},
        lambda x, y: {"original_messages": chat(x, "This was the first draft.")},
        lambda x, y: {"judge": chat("Is that right?", "It is."), "few_shot": chat("Is grass green?", "Yes.")},
        lambda x, y: {"copy": chat(x, y)},
    ],
)
def test_a_judge_an_example_or_a_copy_is_no_second_conversation(create, beside, suffix):
    assert create([{"messages": chat(*pair)} | beside(*pair) for pair in PAIRS], suffix) == PAIRS


def test_records_may_be_kept_under_their_prompts(create):
    run = {x: {"predictions": [y, y.upper()], "answer": "B"} for x, y in zip(TASKS, SAID, strict=True)}
    assert create(run) == [(x, text) for x, own in run.items() for text in own["predictions"]]


def test_unexplained_text_beside_empty_prompts_is_doubted(create):
    records = [{"item": x, "predictions": [y, y.upper()]} for x, y in zip(TASKS, SAID, strict=True)]
    with pytest.raises(GrayzoneError, match="'item' seems to hold them") as refusal:
        create(records)
    assert len(offers(refusal)) <= 1
    assert create(records, prompt="item")[::2] == list(zip(TASKS, SAID, strict=True))


def test_some_prompts_are_not_left_in_their_requests(create):
    records = [{"prompt": x, "response": y, "sent": chat(x, y)[:1]} for x, y in PAIRS]
    for record in records[:2]:
        record["prompt"] = ""
    with pytest.raises(GrayzoneError, match="'sent' has the user's messages") as refusal:
        create(records, ".jsonl")
    assert create(records, ".jsonl", **offers(refusal)[0]) == PAIRS


@pytest.mark.parametrize(
    "part",
    [
        {"kind": "banner", "content": {"value": "Looking at the farm", "links": {}}},
        {"kind": "draft", "lines": [{"text": "A first try at it"}]},
        {"type": "card", "body": "A first try at it"},
    ],
)
def test_an_unknown_part_with_words_is_doubted_in_any_turn(create, part):
    records = [{"messages": chat("Hello", [part]) + chat(*pair)} for pair in PAIRS]
    with pytest.raises(GrayzoneError, match="parts that were not understood"):
        create(records)
    assert create(records, response="response") == PAIRS


def test_json_that_was_said_or_returned_is_no_unknown_part(create):
    card = {"type": "card", "body": "A first try at it"}
    result, said = {"role": "tool", "content": [card]}, json.dumps(card)
    turns = chat(ASKED[0], [{"type": "text", "text": said}])
    assert create([{"messages": [turns[0], result, turns[1]]}] * 2) == [(ASKED[0], said)] * 2


def test_notes_of_progress_are_left_out_and_edits_kept(create):
    parts = [
        {"kind": "progressMessage", "content": {"value": "Looking at the farm"}},
        {"kind": "prepareToolInvocation", "toolName": "write"},
        {"type": "text", "text": {"value": SAID[0], "annotations": []}},
        {"kind": "textEditGroup", "edits": [{"text": "eggs"}]},
    ]
    said = f'{SAID[0]}\n[tool call] edit([{{"text": "eggs"}}])'
    assert create([{"messages": chat(ASKED[0], parts)}]) == [(ASKED[0], said)]


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        ([{"type": "text", "text": SAID[0]}], {"content": [], "errorMessage": "Aborted"}, "[error] Aborted"),
        ('["eggs"]', {"content": "[]"}, "[]"),
    ],
)
def test_an_empty_list_is_a_reply_only_among_texts(create, first, last, expected):
    turns = [*chat(ASKED[0], first), {"role": "user", "content": ASKED[1]}, {"role": "assistant"} | last]
    assert create([{"type": "message", "message": x} for x in turns], ".jsonl") == [(ASKED[1], expected)]


def test_messages_that_are_logged_twice_are_doubted(create):
    turns = [turn for pair in PAIRS for turn in chat(*pair)]
    events = [x | {"session_id": "a", "stream": stream} for x in turns for stream in ("api", "screen")]
    with pytest.raises(GrayzoneError, match="would be there twice"):
        create(events, ".jsonl")
    assert create(events, ".jsonl", records='[?@.stream=="api"]') == PAIRS[-1:]


def test_an_outer_step_does_not_pass_for_its_call(tmp_path, records):
    calls = [
        {"inputs": {"messages": turns[:1]}, "output": {"choices": [{"index": 0, "message": turns[1]}]}}
        for turns in (chat(*pair) for pair in PAIRS)
    ]
    steps = [
        {"inputs": {"prompt": "Answer this: {{x}}"}, "output": "It is done.", "calls": [x]} for x in calls
    ]
    (path := tmp_path / "run.json").write_text(json.dumps({"steps": steps}))
    table = read_table(path, pointer=Pointer("steps[*].calls[*]"))
    assert records(table, "prompt", "response") == PAIRS


def test_a_lesser_part_with_no_prompts_is_not_offered(create):
    def note(mark):
        return " ".join(f"then the {mark * 3}{x} went by the {x * 3}{mark}" for x in "abcdefgh")

    steps = [{"kind": "respond", "content": note(x)} for x in "klmnop"]
    steps += [{"kind": "run", "code": [{"code": note(x)}]} for x in "qrst"]
    steps += [{"kind": "wait"}] * 6
    with pytest.raises(GrayzoneError) as refusal:
        create({"steps": steps})
    assert "code" not in str(offers(refusal))


def test_what_was_given_is_not_offered(create):
    run = {"question": ASKED[0], "system_prompt": {"Hen": "You know all about hens.", "Bee": TASKS[0]}}
    with pytest.raises(GrayzoneError) as refusal:
        create([run, run])
    assert not offers(refusal)


def test_messages_between_parties_are_not_offered_as_responses(create):
    events = []
    for at, (asked, said) in enumerate(zip(TASKS, SAID, strict=True)):
        events += [
            {"from": "Host", "to": f"Player {at}", "action": {"content": asked}},
            {"from": f"Player {at}", "to": "Host", "action": {"content": said}},
            {"from": "Host", "to": "Host", "action": {"content": said, "answer": said}},
        ]
    with pytest.raises(GrayzoneError) as refusal:
        create(events)
    assert not offers(refusal)


BOTH = [(x, said) for x, y in PAIRS for said in (y, y.upper())]


@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize(
    "replies",
    [
        lambda y, z: {"response": {"gpt35": y, "heron": z}},
        lambda y, z: {"responses": {"gpt35": y, "heron": z, "reference": "This is the right one."}},
        lambda y, z: {"gpt4_answer": y, "heron_answer": z, "best_answer": "This is the right one."},
    ],
)
def test_a_known_llm_does_not_hide_an_unknown_one(create, replies, count):
    records = [{"question": x} | replies(y, y.upper()) for x, y in PAIRS[:count]]
    assert create(records, ".jsonl") == BOTH[: 2 * count]


@pytest.mark.parametrize(
    "replies",
    [
        lambda y, z: {"ChatGPT": y, "Heron": z},
        lambda y, z: {"gpt4": {"text": y}, "heron": {"text": z}},
        lambda y, z: {"gpt4_summary": y, "heron_summary": z},
        lambda y, z: {"7b_plain": {"solution": y}, "7b_checked": {"solution": z}},
    ],
)
def test_the_offer_for_several_llms_has_them_all(create, replies):
    records = [{"question": x} | replies(y, y.upper()) for x, y in PAIRS]
    with pytest.raises(GrayzoneError) as refusal:
        create(records)
    (offer,) = offers(refusal)
    assert create(records, **offer) == BOTH


def test_a_list_of_names_tells_whose_each_response_is(tmp_path, records):
    path = tmp_path / "in.jsonl"
    path.write_text(json.dumps({"wren": {"text": SAID[0]}, "heron": {"text": SAID[1]}}))
    table = read_table(path, pointer=Pointer(response='["wren", "heron"].text'))
    assert records(table, "key", "response") == [("wren", SAID[0]), ("heron", SAID[1])]


@pytest.mark.parametrize(
    "name", ["reasoning", "rationale", "retrieved_chunks", "transcript", "search_results", "rewritten_query"]
)
def test_a_longer_text_beside_an_answer_in_prose_is_no_rival(create, name):
    records = [{"query": x, "answer": y, name: z} for (x, y), z in zip(PAIRS, TASKS, strict=True)]
    assert create(records, ".csv") == PAIRS


def test_a_problem_found_in_a_response_is_not_its_prompt(create):
    records = [{"response": y, "problem_found": z} for y, z in zip(SAID, TASKS, strict=True)]
    assert create(records, ".csv") == [("", y) for y in SAID]


def test_records_under_two_levels_of_names_are_all_read(read, records):
    calls = {f"c{at}": {"prompt": x, "response": y} for at, (x, y) in enumerate(PAIRS)}
    cache = {"near": dict(list(calls.items())[:2]), "far": dict(list(calls.items())[2:])}
    table = read(json.dumps(cache), "in.json")
    assert records(table) == [{"key": key} | call for key, call in calls.items()]


def test_exchanges_do_not_stay_in_a_cell_beside_a_summary(create):
    run = {"response": "All went well here.", "calls": [{"prompt": x, "response": y} for x, y in PAIRS]}
    with pytest.raises(GrayzoneError, match="4 records in 'calls' would stay in one cell"):
        create(run)


@pytest.mark.parametrize("suffix", [".json", ".jsonl"])
def test_a_file_may_be_encoded_twice(create, suffix):
    chats = [{"messages": chat(*pair)} for pair in PAIRS]
    assert create(json.dumps(chats) if suffix == ".json" else list(map(json.dumps, chats)), suffix) == PAIRS


def test_an_llm_that_is_named_for_thinking_is_a_speaker(create):
    events = [{"by": "user", "said": ASKED[0]}, {"by": "heron-3-thinking", "said": SAID[0]}]
    assert create(events, speaker="by", text="said") == PAIRS[:1]


def test_a_list_of_numbers_is_not_offered(create):
    with pytest.raises(GrayzoneError) as refusal:
        create([{"issue": TASKS[0], "patches": SAID, "passed": [0, 1, 1, 0]}], ".jsonl")
    assert [offer["response"] for offer in offers(refusal)] == ["patches"]


def test_bare_messages_with_no_user_are_one_conversation(create):
    told = [{"role": "system", "content": TASKS[0]}, {"role": "assistant", "content": SAID[0]}]
    assert create(told) == [("", SAID[0])]
    named = [{"role": name, "content": text} for name, text in zip("AB", PAIRS[0], strict=True)]
    assert create(named) == PAIRS[:1]
