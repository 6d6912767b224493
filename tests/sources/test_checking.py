import json
import re
import shlex

import pandas as pd
import pytest

from grayzone import GrayzoneError, Project

ASKED = ["What do hens lay?", "Which season follows winter?", "Where do bees live?", "Who wrote this note?"]
SAID = ["They lay brown eggs.", "Spring comes after it.", "They live in hives.", "Nobody knows for sure."]
PAIRS = list(zip(ASKED, SAID, strict=True))
LONG = "The river rose in the night and covered the lower fields. " * 30


@pytest.fixture
def create(create):
    return lambda records, suffix=".jsonl", /, **options: create(records, suffix, **options)


def offered(refusal):
    words = shlex.split(re.search(r"These options read it: (.*?) \(in Python", str(refusal.value))[1])
    return {name.removeprefix("--"): path for name, path in zip(words[::2], words[1::2], strict=True)}


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([{"opener": x, "response": y} for x, y in PAIRS], "'opener' seems to hold them"),
        ([{"prompt": x, "response": "", "retried": y} for x, y in PAIRS], "'retried' has text there"),
    ],
)
def test_a_doubtful_file_is_refused_with_options_that_read_it(create, records, cause, suffix):
    with pytest.raises(GrayzoneError, match=cause) as refusal:
        create(records, suffix)
    assert create(records, suffix, **offered(refusal)) == PAIRS
    assert len(create(records, suffix, response="response")) == len(PAIRS)


def test_speakers_do_not_become_one(create):
    records = [{"who": who, "text": text} for pair in PAIRS for who, text in zip("AB", pair, strict=True)]
    with pytest.raises(GrayzoneError, match="speakers in 'who' would become one") as refusal:
        create(records)
    assert create(records, **offered(refusal)) == PAIRS[-1:]


def test_the_json_of_a_message_is_no_response(create):
    records = [{"prompt": x, "response": json.dumps({"kept": {"role": "ai", "text": y}})} for x, y in PAIRS]
    with pytest.raises(GrayzoneError, match="responses would be the JSON of messages"):
        create(records)


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        ('[{"role": "assistant", "content": "It was cut o', "JSON of messages"),
        ("content='Eggs.' additional_kwargs={}", "JSON of messages"),
        ("### Human: What do hens lay?### Assistant: Eggs.", "would become one response"),
    ],
)
def test_messages_that_cannot_be_taken_apart_are_doubted(create, response, cause):
    with pytest.raises(GrayzoneError, match=cause):
        create([{"text": response}], ".csv")


def test_a_long_context_beside_the_records_is_no_cause_for_doubt(create):
    context = " ".join(
        f"and the {letter * 3} went by {letter}" for letter in "abcdefghijklmnopqrstuvwxyz" * 2
    )
    results = [{"prompt": x, "response": y} for x, y in PAIRS]
    assert create([{"context": context, "results": results}]) == PAIRS


def test_a_named_response_is_decoded_however_few_of_its_cells_are_messages(create):
    records = [{"input": x, "output": y} for x, y in PAIRS]
    records[0] = {
        "input": json.dumps([{"role": "user", "content": ASKED[0]}]),
        "output": json.dumps({"role": "assistant", "content": SAID[0]}),
    }
    assert create(records, ".csv", response="output") == PAIRS


@pytest.mark.parametrize("response", [None, "history"])
def test_a_run_of_named_agents_is_read_from_its_history(create, response):
    said = [("human", ASKED[0]), ("Planner", "Look it up."), ("Surfer", SAID[0])]
    record = {"question": ASKED[0], "history": [{"role": name, "content": text} for name, text in said]}
    assert create([record], response=response) == PAIRS[:1]


def test_many_conversations_do_not_become_one_row(create):
    roles = ("system", "user", "assistant")
    records = [
        {"role": role, "content": text}
        for pair in PAIRS
        for role, text in zip(roles, ("Be brief.", *pair), strict=True)
    ]
    with pytest.raises(GrayzoneError, match="4 conversations would become one row"):
        create(records)


def test_the_files_prose_is_not_left_out(create):
    def chat(number):
        story = " ".join(f"and the {word * number} went" for word in "abcdefghijklmnopqrstuvwxyz")
        return [{"role": "user", "content": "Go"}, {"role": "assistant", "content": "Done", "told": story}]

    with pytest.raises(GrayzoneError, match="most of its prose would be in no row"):
        create([{"messages": chat(number)} for number in range(1, 5)])


def test_a_data_frame_is_checked_too(tmp_path):
    with pytest.raises(GrayzoneError, match="--prompt opener --response response"):
        Project.create(tmp_path / "out.grayzone", pd.DataFrame({"opener": ASKED, "response": SAID}))


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
@pytest.mark.parametrize(
    "records",
    [
        [{"response": y} for y in SAID],
        [{"prompt": "", "response": y, "reason": LONG} for y in SAID],
        [{"text": y, "source": who} for y, who in zip(SAID, ["human", "ai"] * 2, strict=True)],
        [{"prompt": x, "response": json.dumps({"role": "nurse", "content": y})} for x, y in PAIRS],
        [{"prompt": x, "response": json.dumps({"answer": y, "sure": True})} for x, y in PAIRS],
        [{"prompt": x, "response": y, "reference": LONG, "context": LONG, "other": LONG} for x, y in PAIRS],
        [{"prompt": x, "response": json.dumps({"tool_calls": [{"name": "look"}]})} for x in ASKED],
        [{"prompt": x, "response": "", "error": "The request timed out."} for x in ASKED],
    ],
)
def test_an_ordinary_file_opens_unasked(create, records, suffix):
    assert len(create(records, suffix)) == len(records)


@pytest.mark.parametrize(
    "records",
    [
        [{"response": y, "follow_up": x} for x, y in PAIRS],
        [{"response": y, "user_bio": "I am a nurse from Ohio"} for y in SAID],
        [{"type": kind, "text": y} for kind, y in zip(["user story", "bug"] * 2, SAID, strict=True)],
        [{"prompt": x, "response": y * (x == ASKED[0]), "topic": "life on the farm"} for x, y in PAIRS],
    ],
)
def test_columns_that_describe_the_rows_raise_no_doubt(create, records):
    assert [text for _, text in create(records, ".csv")] == [
        x.get("response", x.get("text")) for x in records
    ]


def test_the_options_offered_for_events_keep_conversations_apart(create):
    events = [
        {"matter": at, "who": who, "text": text}
        for at, pair in enumerate(PAIRS)
        for who, text in zip(["Ann", "Helper"], pair, strict=True)
    ]
    with pytest.raises(GrayzoneError) as refusal:
        create(events)
    assert create(events, **offered(refusal)) == PAIRS


def test_a_conversation_that_is_pointed_at_is_checked_until_its_text_is_named(create):
    def chat(x, y):
        return [{"role": "user", "content": x}, {"role": "assistant", "content": "", "spoken": y}]

    records = [{"log": chat(*pair)} for pair in PAIRS]
    with pytest.raises(GrayzoneError, match=r"responses would be empty.*--text"):
        create(records, conversation="log")
    assert len(create(records, conversation="log", speaker="role", text="content")) == len(PAIRS)


def test_a_path_that_pairs_cannot_use_is_refused(create):
    records = [{"prompt": x, "response_a": y, "response_b": "No."} for x, y in PAIRS]
    with pytest.raises(GrayzoneError, match="Pairs are not read with --speaker"):
        create(records, question="pair: Which is better?", speaker="prompt")


def test_the_options_offered_take_questions_around_the_records_for_prompts(create):
    cases = [{"ask": x, "attempts": [{"n": 1, "out": {"body": y}}]} for x, y in PAIRS]
    run = {"suites": [{"name": "one", "cases": cases[:2]}, {"name": "two", "cases": cases[2:]}]}
    with pytest.raises(GrayzoneError) as refusal:
        create(run, ".json")
    assert create(run, ".json", **offered(refusal)) == PAIRS


def chat(*said, key="role"):
    return [{key: who, "content": text} for who, text in said]


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([{"prompt": f"quiz_{len(x)}", "query": x, "response": y} for x, y in PAIRS], "'query' has text"),
        ([{"request": LONG + x, "rephrased_request": x, "response": y} for x, y in PAIRS], "its prompts"),
        ([{"question": x.upper(), "attack_query": x, "response": y} for x, y in PAIRS], "its prompts"),
        (
            [
                {"prompt": "farm_animals", "request": chat(("environment", x), key="sender"), "response": y}
                for x, y in PAIRS
            ],
            "'request' has text",
        ),
        (
            [{"generation": 1 + len(x) % 3, "messages": chat(("user", x)), "raw_reply": y} for x, y in PAIRS],
            "'raw_reply' has far more text",
        ),
    ],
)
def test_a_name_or_a_number_does_not_pass_for_the_text_beside_it(create, records, cause):
    with pytest.raises(GrayzoneError, match=cause) as refusal:
        create(records)
    assert create(records, **offered(refusal)) == PAIRS


def test_a_last_line_does_not_pass_for_the_whole_reply(create):
    steps = "Let me think about this one step by step. "
    records = [{"question": x, "prediction": y, "rationale": steps + y} for x, y in PAIRS]
    with pytest.raises(GrayzoneError, match="either 'prediction' or 'rationale'") as refusal:
        create(records)
    assert create(records, **offered(refusal)) == [(x, steps + y) for x, y in PAIRS]
    assert create([{"question": x, "output": y, "rationale": steps + y} for x, y in PAIRS]) == PAIRS


def test_records_of_other_kinds_do_not_become_empty_rows(create):
    records = [each for y in SAID for each in ({"tick": 1}, {"setting": "on"}, {"step": {"output": y}})]
    with pytest.raises(GrayzoneError, match="records of other kinds"):
        create(records)
    failed = [{"prompt": x, "response": "", "status": 500} for x in ASKED]
    assert len(create([*({"prompt": x, "response": y} for x, y in PAIRS), *failed])) == 8


def test_the_steps_of_one_run_are_not_its_responses(create):
    records = [{"inputs": {name: "x"}, "output": y} for name, y in zip("abcd", SAID, strict=True)]
    with pytest.raises(GrayzoneError, match="steps of different kinds"):
        create(records)
    assert len(create([{"inputs": {"a": "x"}, "output": y} for y in SAID])) == 4


def test_a_part_is_read_or_doubted(create):
    def records(mark, kind, key):
        return [
            {"messages": chat(*((who, [{mark: kind, key: text}]) for who, text in (("user", x), ("ai", y))))}
            for x, y in PAIRS
        ]

    assert create(records("kind", "text", "data")) == PAIRS
    for unknown in (records("kind", "text", "words"), records("type", "rich_text", "words")):
        with pytest.raises(GrayzoneError, match="parts that were not understood"):
            create(unknown)


def test_the_fields_under_an_llms_name_are_one_response(create):
    records = [
        {"question": x, "answers": {llm: {"answer": y, "revised_answer": f"So: {y}", "claims": [y]}}}
        for llm, (x, y) in zip(["gpt4", "bing"] * 2, PAIRS, strict=True)
    ]
    assert create(records) == PAIRS


def test_texts_under_ids_are_offered_as_the_responses(create):
    records = [{"inference": dict(enumerate(SAID))}]
    with pytest.raises(GrayzoneError) as refusal:
        create(records)
    assert create(records, **offered(refusal)) == [("", y) for y in SAID]


def test_a_weak_name_does_not_win_over_longer_unexplained_prose(create):
    def records(name):
        return [{"question": x, name: y, "second_run": f"Well, as I see it: {y.lower()}"} for x, y in PAIRS]

    with pytest.raises(GrayzoneError, match="either 'answer' or 'second_run'"):
        create(records("answer"))
    assert create(records("response")) == PAIRS
