import json

import pytest

from grayzone.cli import main
from grayzone.errors import GrayzoneError
from grayzone.llm import batch
from grayzone.llm.endpoint import Endpoint

KEY = "sk-made-up-for-a-test"
BODIES = [(row, {"model": "m", "messages": [{"role": "user", "content": f"Row {row}"}]}) for row in (2, 5, 9)]


@pytest.fixture
def endpoint(llm_server):
    llm_server.respond = lambda body: body["messages"][0]["content"]
    return Endpoint(llm_server.url, KEY)


@pytest.fixture
def job(endpoint):
    [submitted] = batch.submit(endpoint, BODIES)
    return submitted


def texts(replies):
    return {row: None if reply.problem else reply.text for row, reply in replies.items()}


def test_replies_are_joined_by_id_from_both_files(llm_server, endpoint, job):
    assert batch.collect(endpoint, *job) is None
    echo = llm_server.respond
    llm_server.respond = lambda b: llm_server.failure(400, f"Not {KEY}") if "5" in echo(b) else echo(b)
    llm_server.finish_batches()
    replies = batch.collect(endpoint, *job)
    assert texts(replies) == {2: "Row 2", 5: None, 9: "Row 9"}
    assert "Not [key]" in replies[5].problem


@pytest.mark.parametrize("status", ["expired", "cancelled"])
def test_a_batch_that_ended_early_gives_its_finished_part(llm_server, endpoint, job, status):
    llm_server.finish_batches(status, most=2)
    replies = batch.collect(endpoint, *job)
    assert texts(replies) == {2: "Row 2", 5: "Row 5", 9: None}
    assert status in replies[9].problem


def test_a_failed_batch_says_why_without_the_key(llm_server, endpoint, job):
    llm_server.batches[job[0]].update(status="failed", errors={"data": [{"message": f"Too much for {KEY}"}]})
    assert batch.collect(endpoint, *job)[2].problem.endswith("Too much for [key]")


def test_a_broken_line_costs_only_its_own_row(llm_server, endpoint, job):
    llm_server.finish_batches()
    output = llm_server.batches[job[0]]["output_file_id"]
    llm_server.files[output] = "[]\n" + llm_server.files[output][:-20]
    assert texts(batch.collect(endpoint, *job)) == {2: None, 5: "Row 5", 9: "Row 9"}


def test_results_that_were_deleted_are_missing(llm_server, endpoint, job):
    llm_server.finish_batches()
    llm_server.files.clear()
    assert all("30 days" in reply.problem for reply in batch.collect(endpoint, *job).values())


def test_an_unknown_batch_is_not_given_up_since_the_key_may_be_the_wrong_one(endpoint):
    with pytest.raises(GrayzoneError, match="key that submitted it"):
        batch.collect(endpoint, "batch-of-another", [1])


@pytest.mark.parametrize(("limit", "value"), [("_MOST_REQUESTS", 2), ("_MOST_BYTES", 350)])
def test_a_large_run_is_split(endpoint, monkeypatch, limit, value):
    monkeypatch.setattr(batch, limit, value)
    assert [rows for _, rows in batch.submit(endpoint, BODIES)] == [[2, 5], [9]]


@pytest.mark.parametrize("status", [200, 404])
def test_a_server_without_batches_is_explained(llm_server, endpoint, status):
    llm_server._http.route = lambda *_: llm_server.raw("<html>What?</html>", status)
    with pytest.raises(GrayzoneError, match="no Batch API"):
        list(batch.submit(endpoint, BODIES))


@pytest.mark.parametrize("status", [0, 502])
def test_a_batch_whose_answer_got_lost_is_not_made_twice(llm_server, endpoint, status):
    route = llm_server._http.route

    def lossy(method, path, *rest):
        answer = route(method, path, *rest)
        return llm_server.raw("", status) if path == "/v1/batches" else answer

    llm_server._http.route = lossy
    with pytest.raises(GrayzoneError):
        list(batch.submit(endpoint, BODIES))
    assert [path for _, path, _ in llm_server.log].count("/v1/batches") == 1


def test_after_a_batch_over_the_queue_limit_reruns_go_on_in_smaller_ones(project, llm_server, capsys):
    command = ["grade", str(project.path), "--model", "m", "--condition", "self", "--batch", "--yes"]
    command += ["--base-url", llm_server.url]
    assert main(command) == 0
    [first] = llm_server.batches.values()
    limit = int(first["metadata"]["grayzone_tokens"]) // 2
    error = {
        "code": "token_limit_exceeded",
        "message": f"Enqueued token limit reached. Limit: {limit:,} tokens.",
    }
    first.update(status="failed", errors={"data": [error]})
    assert main(command) == 1
    assert "a rerun submits smaller batches" in capsys.readouterr().err
    for count in (2, 3):
        assert main(command) == main(command) == 1
        assert "limits the tokens that may be queued for m" in capsys.readouterr().err
        assert len(llm_server.batches) == count
        llm_server.finish_batches()
    assert main(command) == 0
    llm_server.finish_batches()
    assert main(command) == 0
    assert project.to_frame().gz_score_m_self.notna().all()
    assert all(
        int(each["metadata"]["grayzone_tokens"]) < limit for each in list(llm_server.batches.values())[1:]
    )


@pytest.mark.parametrize("status", [400, 429])
def test_a_batch_refused_at_once_for_its_tokens_is_made_smaller(llm_server, endpoint, status):
    route = llm_server._http.route

    def limited(method, path, key, content):
        if path == "/v1/batches" and int(json.loads(content)["metadata"]["grayzone_queued"]) > 9:
            return llm_server.failure(status, "Enqueued token limit reached.")
        return route(method, path, key, content)

    llm_server._http.route, submitting = limited, batch.submit(endpoint, BODIES)
    assert next(submitting)[1] == [2]
    with pytest.raises(GrayzoneError, match="left 2 requests"):
        next(submitting)


def test_an_error_within_a_200_is_no_answer(llm_server, endpoint, job):
    llm_server.respond = lambda _: llm_server.completion("Half", "error")
    llm_server.finish_batches()
    assert texts(batch.collect(endpoint, *job)) == {2: None, 5: None, 9: None}
