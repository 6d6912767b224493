"""A file that no known tool wrote is read by its own shape, and by the words of its names."""

import json
from pathlib import Path

import pytest

from grayzone import GrayzoneError, Project
from grayzone.sources.pointing.following import follow
from grayzone.sources.pointing.outline import collections_in
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.pointing.search import find_pointers

Q, A, Q2, A2 = "What do hens lay?", "They lay many eggs.", "And what do cows give?", "They give fresh milk."
BOTH, OTHER = [(Q, A), (Q2, A2)], "Some other words here."


def each(prompt, response, **others):
    return [{prompt: q, response: a} | others for q, a in BOTH]


def talk(speaker, user, assistant, text):
    return [
        {speaker: who, text: said} for pair in BOTH for who, said in zip((user, assistant), pair, strict=True)
    ]


@pytest.fixture
def create(tmp_path):
    def create(document, **arguments):
        (tmp_path / "in.json").write_text(json.dumps(document))
        return Project.create(tmp_path / "p.grayzone", tmp_path / "in.json", **arguments)

    return create


def said(project):
    with project:
        return [(row.prompt, row.text) for row in project.responses]


@pytest.mark.parametrize(
    "document",
    [
        each("user_input", "actualOutput", expectedOutput=OTHER),
        each("Question", "ModelAnswer", output=OTHER),
        each("origin_prompt", "predict", answer=OTHER),
        each("problem", "model_generation", user="u17"),
        each("message", "bot_reply"),
        each("query", "answer", judge_response=OTHER, gpt_eval_output=OTHER, gold_answer=OTHER),
        each("prompt", "full_answer", public_answer="Eggs or milk."),
        each("prompt", "output", prediction="safe"),
        [{"prompt": q, "output": [a]} for q, a in BOTH],
        {"run": {"cases": each("input", "sampled"), "metrics": [{"name": "a", "note": OTHER}]}},
        {
            "fields": {"question": "What was asked", "answer": "A reply"},
            "data": each("question", "answer") * 2,
        },
        {str(n): record for n, record in enumerate(each("input", "prediction"))},
        {name: [record] for name, record in zip(("gpt-4", "claude"), each("input", "reply"), strict=True)},
        [{"input": q, "outputs": [{"data": {"content": a}}]} for q, a in BOTH],
        {"columns": ["inputs", "outputs"], "data": BOTH},
        [
            {"request_id": q, "event": kind, field: text}
            for q, a in BOTH
            for kind, field, text in (("sent", "prompt", q), ("got", "model_output", a))
        ],
    ],
)
def test_exchanges_are_found_by_shape_and_words(create, document):
    assert said(create(document)) in (BOTH, BOTH * 2)


@pytest.mark.parametrize(
    "document",
    [
        talk("type", "user.message", "assistant.message", "body"),
        talk("role", "Prompt", "Response", "say"),
        [event | {"timestamp": "1"} for event in talk("source", "user", "coder", "message")],
        [{"name": "Al"}, *(event | {"send_date": "1"} for event in talk("is_user", True, False, "mes"))],
        [{"id": 1, "history": each("user", "bot")}],
        {"title": "Farm", "conversation": each("Prompt", "Answer")},
        [{"id": 1, "chat": talk("who", "customer", "bot", "msg")}],
    ],
)
def test_events_and_pairs_of_turns_are_one_conversation(create, document):
    with create(document) as project:
        (row,) = project.responses
        assert [turn.content for turn in row.turns] == [Q, A, Q2, A2]


def test_replies_to_one_parent_are_branches(create):
    parts = [("a", "", "user", Q), ("b", "a", "assistant", A), ("c", "a", "assistant", A2)]
    messages = [dict(zip(("uuid", "parentMessageId", "role", "text"), x, strict=True)) for x in parts]
    assert said(create([{"title": "Farm", "messages": messages}])) == [(Q, A), (Q, A2)]


def test_lists_keep_the_names_that_they_lie_under(create):
    with create({"gpt-4": each("input", "reply"), "claude": each("input", "reply")}) as project:
        assert project.responses.column("key") == ["gpt-4", "gpt-4", "claude", "claude"]


def test_dated_texts_by_people_and_llms_stay_rows(create):
    texts = [text | {"created_at": "2026"} for text in talk("type", "human", "ai", "text")]
    assert [text for _, text in said(create(texts))] == [Q, A, Q2, A2]


@pytest.mark.parametrize(
    "document",
    [
        each("question", "reference_answer"),
        each("question", "judge_output"),
        each("query", "result", answer=OTHER),
    ],
)
def test_weak_evidence_is_refused(create, document):
    with pytest.raises(GrayzoneError):
        create(document)


def test_the_likeliest_pointer_reads_names_that_say_nothing():
    documents = [{"batch 1": {"items": each("review", "rewritten", feedback=OTHER * 3)}}]
    pointer = find_pointers(documents)[0]
    assert pointer == Pointer('["batch 1"].items[*]', prompt="review", response="rewritten")
    assert follow(Path(), documents, pointer).column("response") == [A, A2]


def test_only_a_sample_is_searched():
    top, inner = collections_in([{"rows": each("input", "reply") * 5000}])
    assert (inner.path, inner.size) == ("rows[*]", 10_000)
    assert len(inner.sample) <= 40
    assert len(top.sample[0]["rows"]) <= 40


def test_an_export_keeps_roles_that_were_found_by_words(create, tmp_path):
    with create(each("user_query", "chatgpt_response")) as project:
        project.export(tmp_path / "out.csv")
    assert said(Project.create(tmp_path / "again.grayzone", tmp_path / "out.csv")) == BOTH


@pytest.mark.parametrize(
    "document",
    [
        BOTH,
        [{"question": q, "rationale": a, "pred": "B", "answer": "C"} for q, a in BOTH],
        each("question", "answer", result="Correct: it names the food."),
        each("question", "answer", prediction="safe"),
        [{"prompt": q, "response": [{"value": a, "supportHtml": False}]} for q, a in BOTH],
    ],
)
def test_pairs_workings_and_parts_are_read_and_verdicts_are_not(create, document):
    assert said(create(document)) == BOTH
