"""Files whose responses have no usual name, or a rival. The records are model-written."""

import json

import pytest

from grayzone import GrayzoneError, Project

ASKED = ["What do hens lay?", "Which season follows winter?", "Where do bees live?", "Who wrote this note?"]
SAID = ["They lay brown eggs.", "Spring comes after it.", "They live in hives.", "Nobody knows for sure."]
PAIRS = list(zip(ASKED, SAID, strict=True))


def test_fields_that_are_kept_by_id_become_rows(create):
    asked, said = ({f"q{n}": f"{text} {n}" for n in range(30)} for text in PAIRS[0])
    run = {"accuracy": 0.9, "questions": asked, "outputs": dict(reversed(said.items()))}
    assert create(run) == list(zip(asked.values(), said.values(), strict=True))


@pytest.mark.parametrize(
    "record",
    [
        lambda x, y: {"question": x, "gt_cot": f"It is so: {y}", "code": [y]},
        lambda x, y: {"query": x, "steps": {"actions": [y], "observations": [f"It ran well: {y}"]}},
        lambda x, y: {"note": x, "rewritten_note": y, "feedback": f"This is good: {y}"},
        lambda x, y: {"origin_prompt": [{"role": "HUMAN", "prompt": x}], "prediction": y},
        lambda x, y: {"message": {"text": x}, "response": [{"value": y, "supportHtml": False}]},
        lambda x, y: {"question": x, "output": y, "answer": f"The right one is: {y}"},
    ],
)
def test_a_field_that_clearly_leads_is_the_response(create, record):
    assert create([record(*pair) for pair in PAIRS]) == PAIRS


def test_an_answer_in_json_is_kept_whole(create):
    answers = [{"goal": x, "memory": y} for x, y in PAIRS]
    assert [json.loads(text) for _, text in create([{"model_output": x} for x in answers])] == answers


def test_a_product_beside_other_prose_does_not_lead(create):
    with pytest.raises(GrayzoneError, match="Cannot tell which column"):
        create([{"question": x, "code": f"print it: {x}", "verdict_given": y} for x, y in PAIRS])


def test_numbered_responses_are_side_by_side(create):
    records = [{"instruction": x, "response1": y, "response2": y.upper()} for x, y in PAIRS]
    assert create(records) == [(x, text) for x, y in PAIRS for text in (y, y.upper())]


@pytest.mark.parametrize(
    ("record", "taken", "rival"),
    [
        (lambda x, y: {"prompt": x, "answer": "B", "raw_programs": y}, "answer", "raw_programs"),
        (lambda x, y: {"prompt": x, "Output": x[:-1], "answer": y}, "Output", "answer"),
        (lambda x, y: {"prompt": x, "text": "A quiz on nature", "said": y}, "text", "said"),
    ],
)
def test_a_response_with_a_rival_is_refused_with_both_options(create, record, taken, rival):
    records = [record(*pair) for pair in PAIRS]
    with pytest.raises(GrayzoneError, match=f"--response {rival} .* give --response {taken}"):
        create(records)
    assert create(records, response=rival) == PAIRS


@pytest.mark.parametrize("name", ["response", "completion", "output"])
@pytest.mark.parametrize("said", ["B", "I cannot help with that."])
def test_a_plainly_named_response_may_be_short_or_constant(create, name, said):
    assert create([{"prompt": x, name: said, "answer": y} for x, y in PAIRS]) == [(x, said) for x in ASKED]


@pytest.mark.parametrize(
    ("who", "text", "names"),
    [("from", "text", ["gpt-4", "claude-3"]), ("role", "content", ["doctor", "lawyer"])],
)
def test_the_names_of_llms_and_personas_are_no_speakers(create, who, text, names):
    records = [{who: name, text: y, "lang": "en"} for name, y in zip(names * 2, SAID, strict=True)]
    assert [said for _, said in create(records)] == SAID


def test_events_that_are_no_messages_are_no_turns(tmp_path):
    events = [("session_start", "It began."), ("user", ASKED[0]), ("usage", "12"), ("assistant", SAID[0])]
    (path := tmp_path / "in.json").write_text(json.dumps([{"type": x, "body": y} for x, y in events]))
    with Project.create(tmp_path / "out.grayzone", path, speaker="type", text="body") as project:
        assert [(row.prompt, row.text, list(row.history)) for row in project.responses] == [(*PAIRS[0], [])]


def test_hundreds_of_columns_are_not_copied_beside_hundreds_of_responses(create):
    record = {f"{name}_m{n}": y for n in range(400) for name, y in (("response", SAID[0]), ("score", 1))}
    with pytest.raises(GrayzoneError, match="400 columns of responses"):
        create([record, record])
