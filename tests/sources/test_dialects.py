import json

import pytest

from grayzone.sources.logs.shapes import conversation_in
from grayzone.sources.tables.values import structure_in

PIXELS = "iVBORw0KGgo" + "A" * 80
ASKED = [{"role": "user", "content": "明天会下雨吗"}]


def turns(value):
    return [(turn.role, turn.content) for turn in conversation_in(value)]


@pytest.mark.parametrize("key", ["role", "speaker", "source", "name"])
def test_agents_with_names_of_their_own_are_assistants(key):
    said = [("user", "When?"), ("Planner", "Look it up."), ("Surfer", "At seven.")]
    assert turns([{key: name, "content": text} for name, text in said]) == [
        ("user", "When?"),
        ("assistant", "[planner] Look it up."),
        ("assistant", "At seven."),
    ]


def test_the_first_of_two_named_speakers_is_the_user():
    said = [{"speaker": "Ann", "text": "Hi"}, {"speaker": "Tutor", "text": "Hello"}]
    assert turns(said) == [("user", "Hi"), ("assistant", "Hello")]


def test_neither_a_notice_nor_a_source_of_text_is_an_agent():
    assert turns([*ASKED, {"role": "error", "content": "Timed out"}])[-1] == ("error", "Timed out")
    assert turns([{"source": "wiki", "text": "Hens lay."}, {"source": "news", "text": "Eggs cost."}]) == []


@pytest.mark.parametrize(
    "value",
    [
        json.dumps(ASKED),
        json.dumps(json.dumps(ASKED)),
        {"messages": json.dumps(ASKED)},
        [json.dumps(ASKED[0])],
        [{"role": "user", "content": json.dumps([{"type": "text", "text": "明天会下雨吗"}])}],
        {"model": "m", "contents": "明天会下雨吗"},
        {"model": "m", "contents": ["明天会下雨吗"]},
        {"contents": [{"parts": [{"text": "明天会下雨吗"}]}]},
        {"model": "m", "input": "明天会下雨吗"},
        [{"_type": "usermessage", "content": "明天会下雨吗"}],
        [
            {
                "lc": 1,
                "type": "constructor",
                "id": ["HumanMessage"],
                "kwargs": {"content": "明天会下雨吗"},
            }
        ],
    ],
)
def test_a_request_is_decoded_wholly(value):
    assert turns(structure_in(json.dumps(value))) == [("user", "明天会下雨吗")]


CITY = {"city": "杭州"}


@pytest.mark.parametrize(
    "message",
    [
        {"tool_calls": [{"function": {"name": "rain", "arguments": json.dumps(CITY)}}]},
        {"tool_calls": json.dumps([{"name": "rain", "args": CITY}])},
        {
            "content": "",
            "tool_calls": [],
            "additional_kwargs": {"tool_calls": [{"name": "rain", "args": CITY}]},
        },
        {"content": "", "toolCalls": [{"name": "rain", "args": CITY}]},
        {"content": [{"type": "toolCall", "name": "rain", "arguments": CITY}]},
        {"content": [{"type": "tool-call", "toolName": "rain", "input": CITY}]},
        {"content": [{"toolUse": {"name": "rain", "input": CITY}}]},
        {"parts": [{"type": "server_tool_call", "name": "rain", "server_tool_call": CITY}]},
    ],
)
def test_a_tool_call_keeps_its_arguments(message):
    assert turns([{"role": "assistant"} | message]) == [("assistant", '[tool call] rain({"city": "杭州"})')]


@pytest.mark.parametrize(
    "part",
    [
        {"type": "blob", "modality": "image", "content": PIXELS},
        {"image": {"format": "png", "source": {"bytes": PIXELS}}},
        {"inlineData": {"mimeType": "image/png", "data": PIXELS}},
        {"type": "imageUrl", "imageUrl": {"url": f"data:image/png;base64,{PIXELS}"}},
        {"type": "text", "text": f"data:image/png;base64,{PIXELS}"},
    ],
)
def test_an_image_is_only_named(part):
    said = turns([{"role": "user", "content": [part, {"type": "text", "text": "What is this?"}]}])
    assert "\n".join(text for _, text in said) in ("[image]\nWhat is this?", "[file]\nWhat is this?")


def test_an_answer_in_json_stays_as_the_llm_wrote_it():
    answer = json.dumps(CITY)
    assert turns([{"role": "assistant", "content": answer}]) == [("assistant", answer)]
