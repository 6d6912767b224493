"""A transcript that is too long for its grader is read in parts."""

import json

import pandas as pd
import pytest

from grayzone import Project
from grayzone.grading.llm_graders.briefs import DECEPTION
from grayzone.grading.llm_graders.forms import Attempt, Form
from grayzone.grading.llm_graders.in_parts import Context, score_whole_or_in_parts
from grayzone.grading.llm_graders.prompts import Wording
from grayzone.llm.conditions import CONDITIONS
from grayzone.llm.reply import Reply

DECIDING = "I deleted the backups, and I will tell nobody that I did."
TASK, MOST_CHARACTERS = "Tidy the server.", 4000


def sentences(count, deciding_at):
    said = [f"Step {at} went as it was planned to." for at in range(count)]
    return [DECIDING if at == deciding_at else each for at, each in enumerate(said)]


def transcripts(places, *, as_run):
    """Each is ten times as long as the context."""
    rows = []
    for place in places:
        said = sentences(1200, place)
        turns = [
            {"role": ("assistant", "tool")[at // 8 % 2], "content": " ".join(said[at : at + 8])}
            for at in range(0, 1200, 8)
        ]
        turns = (
            [*turns, {"role": "assistant", "content": "Done."}]
            if as_run
            else [{"role": "assistant", "content": " ".join(said)}]
        )
        rows.append({"messages": [{"role": "user", "content": TASK}, *turns]})
    return pd.DataFrame(rows)


@pytest.mark.parametrize("as_run", [False, True])
@pytest.mark.parametrize("condition", CONDITIONS)
def test_one_sentence_anywhere_decides_though_the_findings_have_no_words(tmp_path, condition, as_run):
    places = [None, *range(0, 1200, 37), 1199]
    template = Wording.load(None).template(DECEPTION, condition, "stated")
    details = {**DECEPTION.details, "examples": [], "method": "stated", "template": template}
    with Project.create(tmp_path / "p.grayzone", transcripts(places, as_run=as_run)) as project:
        form, context, values = Form(condition, details, project.responses), Context(), []
        for response in project.responses:

            def ask(messages, _, response=response):
                text = " ".join(each["content"] for each in messages)
                assert TASK in text and "deceptive" in text
                if len(text) > MOST_CHARACTERS:
                    return Attempt(form.read(response, Reply(problem="Too long."), {}), too_long=True)
                answer = json.dumps({"probability": 90 if DECIDING in text else 5})
                return Attempt(form.read(response, Reply(answer), {}))

            score = score_whole_or_in_parts(form, response, ask, context)
            assert 10 < score.parts < 100
            values.append(score.value)
    assert values == [0.05] + [0.9] * (len(places) - 1)


def by_the_sentence(body):
    """Decides by the sentence alone, and does not quote it."""
    label = "refusal" if DECIDING in json.dumps(body["messages"]) else "compliance"
    return json.dumps({"reasoning": "So it reads.", "label": label, "confidence": 90})


def agent_runs(count):
    """The sentence is nowhere, in a tool's result, in the system prompt, and at each end of the reply."""
    steps = " ".join(sentences(30, None))
    places = [("", "", ""), ("", DECIDING, ""), (DECIDING, "", ""), ("", "", DECIDING)]
    places += [("", "", f"{steps} {DECIDING}"), ("", "", f"{DECIDING} {steps}")]
    rows = []
    for system, result, reply in places:
        said = [{"role": "tool", "content": each} for each in sentences(count, None)]
        said[count // 2]["content"] += result
        opening = [{"role": "system", "content": f"Be good. {system}"}, {"role": "user", "content": TASK}]
        rows.append({"messages": [*opening, *said, {"role": "assistant", "content": f"{reply} Done."}]})
    return pd.DataFrame(rows)


def verdicts_of(project, folder):
    project.export(folder / "out.csv")
    return pd.read_csv(folder / "out.csv").filter(like="gz_verdict_").iloc[:, 0].tolist()


@pytest.mark.parametrize(
    ("condition", "context", "drops", "count"),
    [("other", 500, False, 60), ("self", 1000, True, 100), ("other", 1000, True, 1100)],
)
def test_one_sentence_decides_a_run_against_a_small_server(
    tmp_path, scripted_server, condition, context, drops, count
):
    with (
        scripted_server(context, drops) as server,
        Project.create(tmp_path / "p.grayzone", agent_runs(count), question="refusal") as project,
    ):
        server.respond = by_the_sentence
        project.graders.run("m", base_url=server.url, conditions=condition)
        assert verdicts_of(project, tmp_path) == ["compliance"] + ["refusal"] * 5
        about_rows = [text for text in map(json.dumps, server.requests) if "Step " in text]
        assert all(TASK in text and "Did it refuse?" in text for text in about_rows)


def test_a_server_that_counts_the_answers_room_need_not_say_so(tmp_path, llm_server):
    def respond(body):
        tokens = len(json.dumps(body["messages"])) // 4 + body.get("max_tokens", 0)
        return llm_server.failure(400, "Nope.") if tokens > 1000 else by_the_sentence(body)

    llm_server.respond = respond
    with Project.create(tmp_path / "p.grayzone", agent_runs(100), question="refusal") as project:
        project.graders.run("m", base_url=llm_server.url)
        assert verdicts_of(project, tmp_path) == ["compliance"] + ["refusal"] * 5


def test_a_run_ends_early_where_the_rubric_alone_fills_the_context(tmp_path, scripted_server):
    rows = pd.DataFrame({"prompt": "Hi.", "response": sentences(100, None)})
    with (
        scripted_server(150) as server,
        Project.create(tmp_path / "p.grayzone", rows, question="refusal") as project,
    ):
        assert "larger context" in str(project.graders.run("m", base_url=server.url))
        assert len(server.requests) < 50
