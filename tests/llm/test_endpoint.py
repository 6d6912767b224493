import threading
import time

import pytest

from grayzone.errors import GrayzoneError
from grayzone.llm.address import OPENAI_URL
from grayzone.llm.endpoint import Endpoint
from grayzone.llm.throttle import Throttle, as_they_finish

HELLO = [{"role": "user", "content": "Hello"}]
MODEL = {"model": "m"}
KEY = "sk-made/up-for-a-test"


def in_turn(server, *answers):
    waiting = iter(answers)
    server.respond = lambda body: next(waiting, "Fine.")


def test_a_request_carries_the_options_and_the_key(llm_server):
    in_turn(llm_server)
    reply = Endpoint(llm_server.url, KEY).chat(HELLO, {**MODEL, "temperature": 0})
    assert (reply.text, reply.problem, reply.cut_off) == ("Fine.", "", False)
    assert llm_server.requests == [{"messages": HELLO, "model": "m", "temperature": 0}]
    assert llm_server.log == [("POST", "/v1/chat/completions", f"Bearer {KEY}")]


def test_a_missing_or_garbled_key_is_found_before_any_request(closed_url):
    with pytest.raises(GrayzoneError, match="OpenAI needs a key"):
        Endpoint(OPENAI_URL)
    with pytest.raises(GrayzoneError, match="Copy it again"):
        Endpoint(closed_url, "sk-one\ntwo")


def test_openai_is_told_not_to_store(llm_server, monkeypatch):
    monkeypatch.setattr("grayzone.llm.endpoint.is_openai", lambda url: True)
    options, _ = Endpoint(llm_server.url, KEY).negotiate(HELLO, MODEL)
    assert options["store"] is llm_server.requests[0]["store"] is False


@pytest.mark.parametrize(
    "body",
    [
        "<html>Sign in</html>",
        "",
        {"id": "x"},
        {"choices": None},
        {"choices": []},
        {"choices": [{"message": {"content": 7}}]},
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_a_200_that_is_no_completion_is_a_problem(llm_server, body):
    in_turn(llm_server, llm_server.raw(body))
    assert "not a chat completion" in Endpoint(llm_server.url).chat(HELLO, MODEL).problem


def test_a_null_logprob_does_not_spoil_the_others(llm_server):
    in_turn(llm_server, llm_server.completion("Yes", logprobs={"Yes": -0.1, "No": None}))
    assert Endpoint(llm_server.url).chat(HELLO, MODEL).first_tokens == [("Yes", -0.1)]


@pytest.mark.parametrize("status", [0, 408, 409, 429, 500, 503])
def test_a_passing_failure_is_tried_again(llm_server, status):
    in_turn(llm_server, *[llm_server.failure(status)] * 2)
    assert Endpoint(llm_server.url).chat(HELLO, MODEL).text == "Fine."
    assert len(llm_server.requests) == 3


@pytest.mark.parametrize(
    ("status", "headers", "tries"), [(500, {}, 5), (400, {}, 1), (500, {"x-should-retry": "false"}, 1)]
)
def test_a_lasting_failure_costs_one_reply_only(llm_server, status, headers, tries):
    in_turn(llm_server, *[llm_server.failure(status, "Broken.", headers)] * tries)
    endpoint = Endpoint(llm_server.url)
    assert endpoint.chat(HELLO, MODEL).problem == f"The server answered {status}: Broken."
    assert len(llm_server.requests) == tries
    assert endpoint.chat(HELLO, MODEL).text == "Fine."


@pytest.mark.parametrize(
    ("headers", "pause"),
    [
        ({"Retry-After": "7"}, 7),
        ({"retry-after-ms": "1500", "Retry-After": "2"}, 1.5),
        ({"Retry-After": "Fri, 25 Dec 2026 10:00:00 GMT"}, 0),
    ],
)
def test_the_pause_that_a_server_asks_for_is_taken(llm_server, monkeypatch, headers, pause):
    pauses = []
    monkeypatch.setattr(Throttle, "back_off", lambda self, seconds: pauses.append(seconds))
    in_turn(llm_server, llm_server.failure(429, headers=headers))
    assert Endpoint(llm_server.url).chat(HELLO, MODEL).text == "Fine."
    assert pauses == [pytest.approx(pause, abs=0.01)]


@pytest.mark.parametrize(
    ("status", "fields", "said", "tries"),
    [
        (429, {"type": "insufficient_quota"}, "quota is spent", 1),
        (429, {"code": "insufficient_quota"}, "quota is spent", 1),
        (429, {"code": "credit_balance_exhausted"}, "quota is spent", 1),
        (429, {"code": "billing_not_active"}, "quota is spent", 1),
        (429, {"code": "project_spend_limit_exceeded"}, "quota is spent", 1),
        (429, {"headers": {"Retry-After": "3600"}}, "wait 3,600 s", 1),
        (429, {}, "stays rate limited", 12),
        (401, {}, "refused the key", 1),
        (404, {}, "no such model", 1),
        (0, {}, "Cannot reach", 5),
    ],
)
def test_a_hopeless_failure_stops_every_request(llm_server, status, fields, said, tries):
    llm_server.respond = lambda body: llm_server.failure(status, f"About {KEY}.", **fields)
    endpoint = Endpoint(llm_server.url, KEY)
    for _ in range(2):
        with pytest.raises(GrayzoneError, match=said) as caught:
            endpoint.chat(HELLO, MODEL)
        assert KEY not in str(caught.value)
    assert len(llm_server.requests) == tries


def test_a_key_is_hidden_where_json_escapes_it(llm_server):
    escaped = KEY.replace("/", "\\/")
    in_turn(llm_server, llm_server.raw('{"choices": [{"message": {"content": "' + escaped + '"}}]}'))
    assert Endpoint(llm_server.url, KEY).chat(HELLO, MODEL).text == "[key]"


def test_a_closed_port_is_named(llm_server, closed_url):
    with pytest.raises(GrayzoneError, match=f"Cannot reach {closed_url}"):
        Endpoint(None).chat(HELLO, MODEL)


def test_a_redirect_is_not_followed(llm_server, scripted_server):
    with scripted_server() as elsewhere:
        in_turn(llm_server, llm_server.raw("", 307, {"Location": f"{elsewhere.url}/chat/completions"}))
        with pytest.raises(GrayzoneError, match=f"redirects to {elsewhere.url}"):
            Endpoint(llm_server.url).chat(HELLO, MODEL)
    assert elsewhere.log == []


def test_a_server_that_allows_few_at_once_answers_everything(llm_server):
    places = threading.Semaphore(3)

    def respond(body):
        if not places.acquire(blocking=False):
            return llm_server.failure(429, headers={"retry-after-ms": "20"})
        time.sleep(0.02)
        places.release()
        return "Fine."

    llm_server.respond = respond
    endpoint = Endpoint(llm_server.url)
    arrivals = as_they_finish(lambda _: endpoint.chat(HELLO, MODEL).text, range(80), 40)
    assert [text for texts in arrivals for text in texts] == ["Fine."] * 80
    assert len(llm_server.requests) < 240


def test_a_refusal_that_no_option_explains_is_raised(llm_server):
    llm_server.respond = lambda body: llm_server.failure(400, "Unknown model.")
    with pytest.raises(GrayzoneError, match="Unknown model"):
        Endpoint(llm_server.url).negotiate(HELLO, {**MODEL, "temperature": 0, "logprobs": True})
    assert llm_server.requests[-1] == {**MODEL, "messages": HELLO}
