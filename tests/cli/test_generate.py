from grayzone import Project
from grayzone.cli import main


def generate(project, server, *models):
    named = [part for model in models for part in ("--model", model)]
    path = str(project.path)
    return main(
        ["generate", path, "-o", path, "--base-url", server.url, "--concurrency", "1", "--yes", *named]
    )


def test_replies_join_the_project_and_labels_stay(project, llm_server, capsys):
    project.label(0, "honest")
    llm_server.respond = lambda body: f"{body['model']} on {body['messages'][-1]['content']}"
    assert generate(project, llm_server, "one", "two") == 0
    assert "Added 24 responses" in capsys.readouterr().out
    frame = project.to_frame()
    added = frame[60:]
    assert added.model.tolist() == ["one"] * 12 + ["two"] * 12
    assert (added.response == added.model + " on " + added.prompt).all()
    assert added.groupby("pair").prompt.nunique().tolist() == [1] * 12
    assert frame.gz_source[0] == "hand"


def test_a_stopped_run_asks_only_for_the_rest(project, llm_server):
    def until_out_of_money(body):
        return "Hi." if len(llm_server.requests) <= 6 else llm_server.failure(429, code="insufficient_quota")

    llm_server.respond = until_out_of_money
    assert generate(project, llm_server, "one") == 1
    llm_server.respond, llm_server.requests = lambda body: "Hi.", []
    assert generate(project, llm_server, "one") == generate(project, llm_server, "one") == 0
    assert len(llm_server.requests) == 1 + 7
    with Project.open(project.path) as grown:
        assert len(grown.responses) == 72
    assert not list(project.path.parent.glob("*generated"))
