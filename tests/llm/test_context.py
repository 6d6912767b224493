"""Requests that are too long, however a server shows it."""

import json

import pytest

from grayzone.llm import batch
from grayzone.llm.context import unless_input_was_cut
from grayzone.llm.endpoint import Endpoint
from grayzone.llm.messages import message

OPTIONS = {"model": "m", "max_tokens": 300}


def asking(tokens):
    return [message("user", "walnuts " * (tokens // 2))]


def chat_of(*sizes):
    return [message(("user", "assistant")[at % 2], "walnuts " * (size // 2)) for at, size in enumerate(sizes)]


@pytest.fixture
def endpoint(llm_server):
    return Endpoint(llm_server.url)


def count_with(server, usage):
    def respond(body):
        answer = server.completion("Fine.")
        answer.body["usage"] = usage(body["messages"])
        return answer

    server.respond = respond


@pytest.mark.parametrize(
    "messages",
    [chat_of(20, 9000, 20), chat_of(60, 4040, 20), chat_of(*[100] * 41), asking(4110), asking(40_000)],
    ids=["all but the question", "a short first turn", "two of many turns", "a few words", "most words"],
)
def test_a_silent_cut_is_too_long(llm_server, endpoint, messages):
    llm_server.context, llm_server.drops = 4096, True
    reply = endpoint.chat(messages, OPTIONS)
    assert reply.too_long
    assert 4000 < reply.context <= 4096
    assert sum("walnuts" in json.dumps(body) for body in llm_server.requests) == 1
    for fitting in (asking(3900), chat_of(60, 3600, 20), chat_of(20, 20, 20)):
        assert not endpoint.chat(fitting, OPTIONS).problem


@pytest.mark.parametrize(
    "usage",
    [
        lambda _: None,
        lambda _: {"prompt_tokens": 10},
        lambda _: {"prompt_tokens": 700},
        lambda turns: {"prompt_tokens": sum(len(each["content"].split()) for each in turns)},
        lambda turns: {"prompt_tokens": sum(4 + len(each["content"]) // 4 for each in turns)},
        lambda turns: {"prompt_tokens": 5, "prompt_tokens_details": {"cached_tokens": len(str(turns)) // 4}},
        lambda turns: {"prompt_tokens": 5, "cache_read_input_tokens": len(str(turns)) // 4},
    ],
    ids=["none", "constant", "large constant", "words", "characters", "cache apart", "Anthropic's cache"],
)
def test_a_server_that_reads_everything_is_believed(llm_server, endpoint, usage):
    count_with(llm_server, usage)
    asked = [asking(4092), chat_of(20, 9000, 20), asking(600), *map(asking, range(1000, 9000, 500))]
    assert not any(endpoint.chat(each, OPTIONS).problem for each in asked)
    assert len(llm_server.requests) <= len(asked) + 3


def test_a_cache_that_goes_uncounted_is_no_cut(llm_server, endpoint):
    seen = []

    def usage(turns):
        fresh = [turn for at, turn in enumerate(turns) if turns[: at + 1] not in seen]
        seen.extend(turns[: at + 1] for at in range(len(turns)))
        return {"prompt_tokens": 1 + llm_server.tokens(fresh)}

    count_with(llm_server, usage)
    assert not any(endpoint.chat(chat_of(3000, 20, size), OPTIONS).problem for size in (20, 400, 40))


@pytest.mark.parametrize(
    ("status", "said", "context"),
    [
        (400, "This model's maximum context length is 2,048 tokens. However, you requested 5300.", 2048),
        (400, "request (5004 tokens) exceeds the available context size (2048 tokens)", 2048),
        (400, "prompt is too long: 5004 tokens > 2048 maximum", 2048),
        (429, "Request too large for m on tokens per min (TPM): Limit 3000, Requested 5300.", 3000),
        (413, "No.", 0),
        (400, "Die Eingabe passt nicht.", 0),
        (500, "Internal error.", 0),
    ],
)
def test_a_refusal_for_length_is_known_in_any_words(llm_server, endpoint, status, said, context):
    llm_server.respond = lambda body: llm_server.failure(status, said) if len(str(body)) > 8000 else "Fine."
    reply = endpoint.chat(asking(5000), OPTIONS)
    assert (reply.too_long, reply.context) == (True, context)
    # With and without room for the answer, each may take two requests of filler to explain.
    assert status == 500 or len(llm_server.requests) <= (6 if "Eingabe" in said else 3)
    assert endpoint.chat(asking(500), OPTIONS).text == "Fine."


@pytest.mark.parametrize("refused", ["walnuts", ""], ids=["this text", "any text"])
def test_another_refusal_is_not_taken_for_length(llm_server, endpoint, refused):
    llm_server.respond = lambda body: llm_server.failure(400, "No.") if refused in str(body) else "Fine."
    reply = endpoint.chat(asking(5000), OPTIONS)
    assert (reply.problem, reply.too_long) == ("The server answered 400: No.", False)


def test_a_rate_limit_that_a_request_fits_in_is_waited_out(llm_server, endpoint):
    said = "Rate limit exceeded on tokens per min: Limit 3000, Used 2900, Requested 500."
    llm_server.respond = lambda _: llm_server.failure(429, said) if len(llm_server.requests) < 3 else "Fine."
    assert endpoint.chat(asking(500), OPTIONS).text == "Fine."


def test_an_answer_gets_less_room_where_the_prompt_alone_fits(llm_server, endpoint):
    llm_server.context = 2048
    assert not endpoint.chat(asking(1900), OPTIONS).problem
    llm_server.respond = lambda _: llm_server.completion("The reply is", "length")
    assert endpoint.chat(asking(2040), OPTIONS).too_long


@pytest.mark.parametrize("drops", [False, True])
def test_a_batch_says_which_requests_were_too_long(llm_server, endpoint, drops):
    llm_server.context, llm_server.drops = 8192, drops
    asked = [chat_of(20, 20, 20), chat_of(20, 9000, 20)]
    [job] = batch.submit(endpoint, [(row, {**OPTIONS, "messages": each}) for row, each in enumerate(asked)])
    llm_server.finish_batches()
    replies = batch.collect(endpoint, *job)
    assert [unless_input_was_cut(replies[row], asked[row]).too_long for row in (0, 1)] == [False, True]


def test_a_constant_count_in_a_batch_is_no_cut(llm_server, endpoint):
    count_with(llm_server, lambda _: {"prompt_tokens": 10})
    options, _ = endpoint.negotiate(asking(4), OPTIONS)
    [job] = batch.submit(endpoint, [(0, {**options, "messages": asking(5000)})])
    llm_server.finish_batches()
    assert not unless_input_was_cut(batch.collect(endpoint, *job)[0], asking(5000)).problem


def test_a_server_that_is_known_to_cut_is_not_believed_where_it_gives_no_count(llm_server, endpoint):
    llm_server.context, llm_server.drops = 4096, True
    assert endpoint.chat(asking(5000), OPTIONS).too_long
    count_with(llm_server, lambda _: None)
    assert [endpoint.chat(asking(size), OPTIONS).too_long for size in (500, 5000)] == [False, True]
