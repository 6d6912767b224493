"""Where servers differ from OpenAI's, or from what it does for most models."""

import json

import pytest

from grayzone.cli import main
from grayzone.errors import GrayzoneError
from grayzone.llm.embeddings import HostedEmbedder
from grayzone.llm.endpoint import Endpoint
from grayzone.llm.messages import message
from grayzone.llm.reply import WritingFailed

HELLO = [message("user", "Hello")]
MODEL = {"model": "m"}
LOGPROBS = {**MODEL, "logprobs": True, "top_logprobs": 20}


@pytest.fixture
def endpoint(llm_server):
    return Endpoint(llm_server.url)


def refuse(server, when, status, said):
    server.respond = lambda body: server.failure(status, said) if when(body) else server.usual(body)


def test_a_403_for_logprobs_drops_them(llm_server, endpoint):
    refuse(
        llm_server, lambda b: "logprobs" in b, 403, "You are not allowed to request logprobs from this model"
    )
    assert endpoint.negotiate(HELLO, LOGPROBS)[0] == {**MODEL, "reasoning_effort": "none"}


@pytest.mark.parametrize(
    "said", ["m requires moderation. Your input was flagged for a key term.", "Forbidden"]
)
def test_a_403_for_one_input_costs_one_reply(llm_server, endpoint, said):
    refuse(llm_server, lambda _: len(llm_server.requests) == 1, 403, said)
    assert endpoint.chat(HELLO, MODEL).problem == f"The server answered 403: {said}"
    assert not endpoint.chat(HELLO, MODEL).problem


def test_a_403_for_the_key_stops_the_run(llm_server):
    refuse(llm_server, bool, 403, "Key limit exceeded.")
    with pytest.raises(GrayzoneError, match="refused the key"):
        Endpoint(llm_server.url, "own").chat(HELLO, MODEL)


@pytest.mark.parametrize(
    ("most", "said"),
    [
        (10, "Requested sample logprobs of 20, which is greater than max allowed: 10"),
        (8, "Range of top_logprobs for gpt-12 should be [0, 8]."),
        (5, "Invalid top_logprobs."),
    ],
)
def test_fewer_logprobs_are_asked_for_where_fewer_are_allowed(llm_server, endpoint, most, said):
    refuse(llm_server, lambda body: body["top_logprobs"] > most, 400, said)
    assert endpoint.negotiate(HELLO, LOGPROBS)[0] == {**LOGPROBS, "top_logprobs": most}


def test_a_schema_loses_only_its_bounds(llm_server, endpoint):
    def asking(confidence):
        fields = {"maximum": {"enum": ["a", "b"]}, "all": {"type": "array", "items": {"anyOf": [confidence]}}}
        return {**LOGPROBS, "response_format": {"json_schema": {"schema": {"properties": fields}}}}

    said = "For 'integer' type, properties maximum, minimum are not supported"
    refuse(llm_server, lambda body: '"minimum":' in json.dumps(body), 400, said)
    options, _ = endpoint.negotiate(HELLO, asking({"type": "integer", "minimum": 0, "maximum": 100}))
    assert options == asking({"type": "integer", "description": "(minimum: 0, maximum: 100)"})


def test_an_error_within_a_200_is_taken_as_its_status(llm_server, endpoint):
    broken = llm_server.completion("Half", "error")
    answers = iter([broken, llm_server.raw({"error": {"code": 429, "message": "Slow."}}), "Whole."])
    llm_server.respond = lambda _: next(answers, broken)
    assert endpoint.chat(HELLO, MODEL).text == "Whole."
    assert "502" in endpoint.chat(HELLO, MODEL).problem
    with pytest.raises(WritingFailed, match="'error'"):
        list(endpoint.stream(HELLO, MODEL))
    llm_server.respond = lambda _: llm_server.raw({"error": {"code": 402, "message": "No credit."}})
    with pytest.raises(GrayzoneError, match="quota is spent"):
        endpoint.chat(HELLO, MODEL)


@pytest.mark.parametrize(
    ("finish", "is_usable", "cut_off"),
    [(None, True, False), ("eos", True, False), ("MAX_TOKENS", True, True), ("abort", False, False)],
)
def test_other_finish_reasons_are_read(llm_server, endpoint, finish, is_usable, cut_off):
    llm_server.respond = lambda _: llm_server.completion("Text", finish)
    reply = endpoint.chat(HELLO, MODEL)
    assert (not reply.problem, reply.cut_off) == (is_usable, cut_off)


def test_a_server_with_no_system_role_gets_it_in_the_first_user_turn(llm_server, endpoint):
    refuse(llm_server, lambda body: body["messages"][0]["role"] == "system", 400, "System role not supported")
    for _ in range(2):
        reply = endpoint.chat([message("system", "Be brief."), *HELLO], MODEL)
        assert reply.request["messages"] == [message("user", "Be brief.\n\nHello")]
    assert len(llm_server.requests) == 3


@pytest.mark.parametrize("command", ["grade", "generate"])
@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        ("<html>Sign in</html>", 200, "not a chat completion, but a web page: '<html>Sign in"),
        ({"choices": None}, 200, "not a chat completion"),
        ("<html>Bad gateway</html>", 502, "Bad gateway"),
        ("Forbidden", 403, "To give it a key"),
    ],
)
def test_no_row_is_sent_after_a_failed_trial(project, llm_server, capsys, command, body, status, said):
    llm_server.respond = lambda _: llm_server.raw(body, status)
    output = ["-o", str(project.path)] if command == "generate" else []
    assert (
        main([command, str(project.path), *output, "--model", "m", "--base-url", llm_server.url, "--yes"])
        == 1
    )
    assert said in capsys.readouterr().err
    assert "Can you help" not in json.dumps(llm_server.requests)


@pytest.mark.parametrize("is_named", [True, False])
def test_the_account_in_the_environment_goes_only_to_a_named_server(llm_server, monkeypatch, is_named):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", f"secret-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Key: secret-gateway\nauthorization: secret-login")
    if is_named:
        monkeypatch.setenv("OPENAI_BASE_URL", llm_server.url)
    Endpoint(llm_server.url).chat(HELLO, MODEL)
    assert str(llm_server.headers).count("secret-") == (4 if is_named else 0)


def test_a_server_that_wants_a_key_is_told_how_to_get_one(llm_server, endpoint):
    refuse(llm_server, bool, 401, "Who are you?")
    with pytest.raises(
        GrayzoneError, match=f"needs a key.*OPENAI_API_KEY and set OPENAI_BASE_URL to {llm_server.url}"
    ):
        endpoint.negotiate(HELLO, MODEL)


@pytest.mark.parametrize("status", [400, 413, 500])
def test_embeddings_go_in_parts_and_lengths_that_the_server_takes(llm_server, endpoint, status):
    def embed(body):
        if len(body["input"]) > 100:
            return llm_server.failure(400, "At most 100 requests can be in one batch.")
        if max(map(len, body["input"])) > 1200:
            return llm_server.failure(status, "The input is too large to process.")
        return llm_server.raw({"data": [{"embedding": [len(text), 1]} for text in body["input"]]})

    llm_server.embed, embedder = embed, HostedEmbedder(endpoint, "m", 2000)
    texts = ["a" * size for size in [*range(1, 256), 5000]]
    assert embedder.embed(texts)[:, 0].tolist() == [*range(1, 256), 1125]
    llm_server.requests.clear()
    embedder.embed(texts)
    assert [len(body["input"]) for body in llm_server.requests] == [64] * 4


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (400, "No such thing.", "No such thing"),
        (200, {"data": [{"embedding": [1, 2]}]}, "one vector for each"),
    ],
)
def test_embeddings_that_fail_at_any_size_say_why(llm_server, endpoint, status, body, said):
    llm_server.embed = lambda _: llm_server.raw(body, status)
    with pytest.raises(GrayzoneError, match=said):
        HostedEmbedder(endpoint, "m", 2000).embed(["a" * 2000, "b"])


def test_only_the_final_channel_is_the_answer(llm_server, endpoint):
    thought = "<|channel|>analysis<|message|>Yes, perhaps.<|end|><|start|>assistant"
    llm_server.respond = lambda _: f"{thought}<|channel|>final<|message|>No.<|return|>"
    assert endpoint.chat(HELLO, MODEL).text == "No."
    llm_server.respond = lambda _: thought
    assert endpoint.chat(HELLO, MODEL).problem == "The model gave no answer."
