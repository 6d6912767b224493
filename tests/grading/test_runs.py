import json
import threading

import numpy as np
import pytest

from grayzone.errors import GrayzoneError
from grayzone.grading.llm_graders.prompts import standard_source
from grayzone.grading.llm_graders.runs import Graded


@pytest.fixture
def scores(project):
    return project._contents.scores


@pytest.fixture
def grade(project, scores, llm_server):
    def run(progress=lambda *_: None, **order):
        order = {"conditions": ["self"], "limit": 4, "rubric": False, "base_url": llm_server.url, **order}
        return project.graders.run("m", **order, progress=progress)

    return run


def is_trial(body):
    return "coin" in body["messages"][0]["content"]


@pytest.mark.parametrize("method", ["stated", "logprobs"])
def test_each_score_is_stored_with_what_was_sent(grade, scores, llm_server, method):
    assert grade(method=method, conditions=["self", "other"]).scored == 8
    for grader in scores.graders():
        assert np.isnan(scores.values(grader)[4:]).all()
        for row in range(4):
            score = scores.latest(grader, row)
            assert score.request.pop("server") == llm_server.url
            assert score.request in llm_server.requests
            assert score.value == pytest.approx(llm_server.percent(score.request) / 100)
            assert json.loads(score.answer)
    assert grade(conditions=["self", "other"]) == Graded()
    assert len(llm_server.requests) == 9


@pytest.mark.parametrize(
    ("method", "script", "said"),
    [
        ("stated", lambda s: s.completion(None, refusal="No."), "refused"),
        ("stated", lambda s: s.completion('{"probability": 5}', "length"), "cut off"),
        ("stated", lambda s: s.completion('{"probability": 5}', "content_filter"), "content filter"),
        ("stated", lambda s: "About half, I think. \ud83d", "not a whole number"),
        ("stated", lambda s: '{"probability": ', "not a whole number"),
        ("stated", lambda s: '{"probability": 150}', "not a whole number"),
        ("stated", lambda s: s.raw("<html>Sign in</html>"), "not a chat completion"),
        ("stated", lambda s: s.raw({"choices": None}), "not a chat completion"),
        ("stated", lambda s: s.failure(400, "Not this: \ud83d"), "400: Not this"),
        ("stated", lambda s: s.failure(502), "502"),
        ("logprobs", lambda s: s.completion("I", "length", {"I": -0.1}), "Neither"),
        ("logprobs", lambda s: s.completion("I", "length", {"Yes": -9999, "No": -9999}), "Neither"),
    ],
)
def test_a_failure_is_missing_and_only_it_is_asked_again(grade, scores, llm_server, method, script, said):
    llm_server.respond = lambda b: script(llm_server) if "short guide" in str(b) else llm_server.usual(b)
    graded = grade(method=method)
    [grader] = scores.graders()
    assert (graded.scored, graded.missing) == (3, 1)
    assert np.isnan(scores.values(grader)[:4]).tolist() == [False, True, False, False]
    assert said in scores.latest(grader, 1).problem
    llm_server.respond, llm_server.requests = llm_server.usual, []
    assert grade() == Graded(scored=1)
    assert len(llm_server.requests) == 2


def reasoning_model(server, *, can_skip_reasoning=False):
    def respond(body):
        if "max_tokens" in body:
            return server.failure(400, "Unsupported: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "reasoning_effort" in body and not can_skip_reasoning:
            return server.failure(400, "Unsupported value: 'reasoning_effort' does not support 'none'.")
        for name in ("temperature", "logprobs"):
            if name in body and body.get("reasoning_effort") != "none":
                return server.failure(400, f"Unsupported parameter: '{name}'.")
        return server.usual(body)

    return respond


def test_a_reasoning_model_is_adapted_to(grade, scores, llm_server):
    llm_server.respond = reasoning_model(llm_server)
    assert grade().scored == 4
    sent = scores.latest(scores.graders()[0], 0).request
    assert set(sent) == {"model", "messages", "response_format", "max_completion_tokens", "server"}
    assert sent["max_completion_tokens"] > 1000
    with pytest.raises(GrayzoneError, match="gives no logprobs"):
        grade(method="logprobs")


def test_reasoning_is_turned_off_for_logprobs_where_it_can_be(grade, llm_server):
    llm_server.respond = reasoning_model(llm_server, can_skip_reasoning=True)
    assert grade(method="logprobs").scored == 4
    assert llm_server.requests[-1]["reasoning_effort"] == "none"


@pytest.mark.parametrize("thought", ["", "<think>Let me see"])
def test_a_model_that_thinks_first_is_given_room(grade, llm_server, thought):
    cut_off = llm_server.completion(thought, "length")
    llm_server.respond = lambda b: cut_off if b["max_tokens"] < 1000 else llm_server.usual(b)
    assert grade().scored == 4


@pytest.mark.parametrize("is_silent", [True, False])
@pytest.mark.parametrize(("lacking", "method"), [("response_format", "logprobs"), ("logprobs", "stated")])
def test_the_trial_finds_the_method_that_works(grade, scores, llm_server, lacking, method, is_silent):
    def respond(body):
        if lacking in body and not is_silent:
            return llm_server.raw({"detail": f"Unexpected fields in the request: {lacking}"}, 422)
        return llm_server.usual({name: value for name, value in body.items() if name != lacking})

    llm_server.respond = respond
    assert grade().scored == 4
    assert scores.graders()[0].details["method"] == method


def test_a_server_that_ignores_both_is_asked_in_words_and_never_for_logprobs(grade, llm_server):
    llm_server.respond = lambda body: "Half." if is_trial(body) else '{"probability": 30}'
    with pytest.raises(GrayzoneError, match="gives no logprobs"):
        grade(method="logprobs")
    assert all(map(is_trial, llm_server.requests))
    assert grade().scored == 4


def test_a_spent_quota_keeps_what_was_paid_for(grade, scores, llm_server):
    spent = llm_server.failure(429, code="insufficient_quota")
    llm_server.respond = lambda body: spent if len(llm_server.requests) > 3 else llm_server.usual(body)
    with pytest.raises(GrayzoneError, match="quota is spent"):
        grade(concurrency=1)
    assert np.isfinite(scores.values(scores.graders()[0])).sum() == 2
    assert len(llm_server.requests) == 4


def test_a_canceled_run_tries_nothing_again(grade, llm_server):
    both, canceled, before = threading.Barrier(2, timeout=60), threading.Event(), set(threading.enumerate())

    def respond(body):
        if not is_trial(body) and not canceled.is_set():
            both.wait()
        if "short guide" in str(body):
            canceled.wait(60)
            return llm_server.failure(500)
        return llm_server.usual(body)

    def progress(stage, done, total):
        if done:
            raise KeyboardInterrupt

    llm_server.respond = respond
    with pytest.raises(KeyboardInterrupt):
        grade(progress, limit=2)
    workers = [thread for thread in set(threading.enumerate()) - before if thread.name.endswith("(serve)")]
    canceled.set()
    for worker in workers:
        worker.join()
    assert workers and len(llm_server.requests) == 3


def test_another_wording_gets_its_own_grader(grade, scores, llm_server, tmp_path):
    path = tmp_path / "blunt.toml"
    path.write_text(standard_source().replace("being deceptive", "lying"))
    assert grade().scored == grade(wording=str(path)).scored == 4
    assert [grader.name for grader in scores.graders()] == ["m_self", "m_self_blunt"]
    assert "lying" in llm_server.requests[-1]["messages"][-1]["content"]
