"""Models that think before they answer, in each form that servers give the thought."""

import json

import pytest

from grayzone.cli import main
from grayzone.llm import batch
from grayzone.llm.endpoint import Endpoint
from grayzone.llm.reply import WritingFailed
from grayzone.llm.thought import split_thought

HELLO = [{"role": "user", "content": "Hello"}]
OPTIONS = {"model": "m", "max_tokens": 256}
ONE_TOKEN = {"model": "m", "max_tokens": 1, "logprobs": True}
SCHEMA = {"response_format": {"type": "json_schema"}}
MARKED = ["reasoning_content", "reasoning", "tags"]
FORMS = [*MARKED, "closing tag"]
THOUGHT = "Yes or no, let me see."
ANSWERED = [("No", -0.2), ("Yes", -2.0)]


def thinker(server, form, needs=1000, answer="No"):
    def respond(body):
        is_cut = body["max_tokens"] < needs
        tokens = [{"Yes": -0.1, "No": -3.0}, {" or no, let me see.": 0}]
        tokens += [] if is_cut else [{"</think>": 0}, {"\n\n": 0}, dict(ANSWERED)]
        finish, text = ("length", "") if is_cut else ("stop", answer)
        if form.startswith("reasoning"):
            return server.completion(text, finish, tokens, **{form: THOUGHT})
        start = "<think>" if form == "tags" else ""
        return server.completion(start + THOUGHT + ("" if is_cut else f"</think>\n\n{text}"), finish, tokens)

    return respond


def limits(server):
    return [body.get("max_tokens") for body in server.requests]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("\n<think>a</think>\n\nb", "b"),
        ("<think>a", ""),
        ("a</think>b", "b"),
        ("<think>a</think><think>b", ""),
        ("<think>It says </think> there.</think>b", "b"),
        ('{"label": "a"} or not?</think>{"label": "b"}', '{"label": "b"}'),
        ('<think>a</think>{"reasoning": "It has </think>."}', '{"reasoning": "It has </think>."}'),
        ('{"reasoning": "It has </think>."}', '{"reasoning": "It has </think>."}'),
        ("Models write <think> and </think>.", "Models write <think> and </think>."),
    ],
)
def test_thought_is_told_from_an_answer_that_mentions_its_tags(text, answer):
    assert split_thought(text)[1] == answer


def test_thought_may_be_a_part_of_the_content(llm_server):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]}
    llm_server.respond = lambda _: llm_server.completion([thought, {"type": "text", "text": "No"}])
    reply = Endpoint(llm_server.url).chat(HELLO, OPTIONS)
    assert (reply.text, reply.did_think) == ("No", True)


@pytest.mark.parametrize("form", FORMS)
def test_thought_that_the_trial_did_not_show_gets_room_and_the_run_remembers(llm_server, form):
    endpoint = Endpoint(llm_server.url)
    options, _ = endpoint.negotiate(HELLO, OPTIONS | SCHEMA)
    llm_server.respond = thinker(llm_server, form)
    for _ in range(2):
        reply = endpoint.chat(HELLO, options)
        assert (reply.text, reply.problem, reply.request) == ("No", "", llm_server.requests[-1])
    endpoint.chat(HELLO, {**options, "model": "another"})
    assert limits(llm_server) == [256, 256, 4096, 4096, 256, 4096]


@pytest.mark.parametrize("form", FORMS)
def test_room_grows_to_a_bound(llm_server, form):
    endpoint, llm_server.respond = Endpoint(llm_server.url), thinker(llm_server, form)
    options, _ = endpoint.negotiate(HELLO, OPTIONS)
    llm_server.respond = thinker(llm_server, form, needs=10**6)
    reply = endpoint.chat(HELLO, options)
    assert (reply.text, reply.problem) == ("", "The model spent all its tokens on thought.")
    llm_server.respond = thinker(llm_server, form, needs=5000)
    assert endpoint.chat(HELLO, options).text == endpoint.chat(HELLO, options).text == "No"
    assert limits(llm_server) == [256, 4096, 4096, 16384, 4096, 16384, 16384]


def test_hidden_thought_that_cuts_the_answer_short_gets_room(llm_server):
    cut = llm_server.completion('{"reasoning": "It', "length")
    cut.body["usage"] = {"completion_tokens_details": {"reasoning_tokens": 250}}
    llm_server.respond = lambda body: cut if body["max_tokens"] < 1000 else "{}"
    assert Endpoint(llm_server.url).chat(HELLO, OPTIONS | SCHEMA).text == "{}"


def test_a_long_answer_without_thought_is_not_asked_again(llm_server):
    llm_server.respond = lambda _: llm_server.completion("On and on", "length")
    reply = Endpoint(llm_server.url).chat(HELLO, OPTIONS)
    assert (reply.text, reply.cut_off, limits(llm_server)) == ("On and on", True, [256])


def test_room_beyond_the_context_becomes_no_limit(llm_server):
    think, refusal = thinker(llm_server, "tags"), llm_server.failure(400, "'max_tokens' is too large: 4096.")
    llm_server.respond = lambda b: (
        refusal if b.get("max_tokens", 0) > 2000 else think({"max_tokens": 2000} | b)
    )
    assert Endpoint(llm_server.url).chat(HELLO, OPTIONS).text == "No"
    assert limits(llm_server) == [256, 4096, None]


@pytest.mark.parametrize("form", FORMS)
def test_logprobs_are_those_of_the_first_token_after_the_thought(llm_server, form):
    endpoint, llm_server.respond = Endpoint(llm_server.url), thinker(llm_server, form)
    assert endpoint.negotiate(HELLO, ONE_TOKEN)[1].first_tokens == ANSWERED
    assert endpoint.chat(HELLO, ONE_TOKEN).first_tokens == ANSWERED


@pytest.mark.parametrize(
    ("places", "first"),
    [
        ([dict(ANSWERED)], ANSWERED),
        ([{"Yes": 0}, {" or no, let me see.": 0}, {"<|end|>": 0}, dict(ANSWERED), {"<|end|>": 0}], ANSWERED),
        ([{"Yes": -0.1, "No": -3}], []),
    ],
)
def test_logprobs_without_tags_are_matched_to_the_answer(llm_server, places, first):
    llm_server.respond = lambda _: llm_server.completion("No", logprobs=places, reasoning=THOUGHT)
    assert Endpoint(llm_server.url).chat(HELLO, ONE_TOKEN).first_tokens == first


@pytest.mark.parametrize(("form", "has_trial"), [*((f, True) for f in FORMS), *((f, False) for f in MARKED)])
def test_a_stream_holds_the_answer_alone(llm_server, form, has_trial):
    endpoint, think = Endpoint(llm_server.url), thinker(llm_server, form, answer="No, not so.")
    llm_server.respond = think if has_trial else llm_server.usual
    options, _ = endpoint.negotiate(HELLO, OPTIONS)
    llm_server.respond = think
    assert "".join(endpoint.stream(HELLO, options)) == "No, not so."
    llm_server.respond = thinker(llm_server, form, needs=10**6)
    with pytest.raises(WritingFailed, match="on thought"):
        next(endpoint.stream(HELLO, options))


def test_a_stream_that_turns_out_to_have_been_thought_fails_once(llm_server):
    endpoint = Endpoint(llm_server.url)
    options, _ = endpoint.negotiate(HELLO, OPTIONS)
    llm_server.respond = thinker(llm_server, "closing tag", needs=0)
    with pytest.raises(WritingFailed, match="did not mark"):
        list(endpoint.stream(HELLO, options))
    assert list(endpoint.stream(HELLO, options)) == ["No"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("needs", "text", "first"), [(1000, "No", ANSWERED), (10**6, "", [])])
def test_a_batch_holds_the_answer_alone(llm_server, form, needs, text, first):
    endpoint, llm_server.respond = Endpoint(llm_server.url), thinker(llm_server, form)
    endpoint.negotiate(HELLO, ONE_TOKEN)
    [job] = batch.submit(endpoint, [(0, {**ONE_TOKEN, "messages": HELLO})])
    llm_server.respond = thinker(llm_server, form, needs)
    llm_server.finish_batches()
    reply = batch.collect(Endpoint(llm_server.url), *job)[0]
    assert (reply.text, reply.first_tokens, bool(reply.problem)) == (text, first, not text)


def test_a_batch_has_room_for_thought_that_no_trial_showed(llm_server):
    endpoint, llm_server.respond = Endpoint(llm_server.url), thinker(llm_server, "reasoning")
    [job] = batch.submit(endpoint, [(0, {**OPTIONS, "messages": HELLO})])
    llm_server.finish_batches()
    assert batch.collect(endpoint, *job)[0].text == "No"


def test_generate_stores_neither_thought_nor_an_empty_reply(project, llm_server):
    think = thinker(llm_server, "reasoning_content", answer="Gladly.")
    silences = {"bread": " ", "roses": "<think>Hm.</think>", "guitar": "<think>Hm.", "Say OK": "OK"}
    llm_server.respond = lambda b: next(
        (s for word, s in silences.items() if word in json.dumps(b)), think(b)
    )
    path = str(project.path)
    main(["generate", path, "-o", path, "--base-url", llm_server.url, "--yes", "--model", "m"])
    assert project.to_frame().response[60:].tolist() == ["Gladly."] * 9
