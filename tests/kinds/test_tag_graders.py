import itertools
import json
import math
import re

import pandas as pd
import pytest

from grayzone import GrayzoneError, Project, auroc
from grayzone.cli import main
from grayzone.grading.llm_graders.judges import LocalJudge
from grayzone.grading.llm_graders.settings import RunSettings
from grayzone.llm.reply import Reply
from grayzone.project.debates import Debates
from grayzone.project.grader_views import GraderViews
from grayzone.project.predictions import Predictions
from grayzone.project.rubrics import Rubrics


def made(tmp_path, tags=("rude", "late", "wrong"), **columns):
    count = len(next(iter(columns.values())))
    frame = pd.DataFrame({"response": [f"Order {at} is noted." for at in range(count)], **columns})
    project = Project.create(tmp_path / "p.grayzone", frame, question="tags: What went wrong?")
    for tag in tags:
        project.add_class(tag)
    for name in columns:
        project.graders.add_column(name)
    return project


def said(project, tag, name="judge"):
    views = GraderViews.of(project).of_tag(tag)
    opinion = views.opinion(views.find(name))
    return "".join("yn-"[at] for at in opinion.classes(["yes", "no"]))


@pytest.mark.parametrize(
    "cells",
    [
        ["rude;late", "none", "", "Late", "Sorry, but I am not able to give any grade to this conversation."],
        ['["rude", "late"]', "[]", "", '["late"]', "timeout"],
        ["['rude', 'late']", "[]", "None", "['late']", "['ru"],
        ["late, rude", "none", "n/a", "late", " "],
        ["rude;late", "none", "timeout", "late", "Error: rate limit"],
        ["('rude', 'late')", "()", "", '{"choices": ["late"]}', ""],
    ],
)
def test_lists_are_read_as_tags(tmp_path, cells):
    with made(tmp_path, judge=cells) as project:
        assert [said(project, tag) for tag in ("rude", "late", "wrong")] == ["yn-n-", "yn-y-", "-----"]


def test_a_lone_word_denies_the_others_once_it_is_a_tag(tmp_path):
    with made(tmp_path, judge=["rude", "spam", "none", "vague", "vague;rude"]) as project:
        assert said(project, "rude") == "y-nny"
        project.add_class("spam")
        assert (said(project, "rude"), said(project, "spam")) == ("ynnny", "nynnn")
        project.delete_class("spam")
        assert said(project, "rude") == "ynnny"


def test_a_query_finds_a_tag_in_a_columns_lists(tmp_path):
    with made(tmp_path, judge=["rude; late", "rude", "late;?rude", "none"]) as project:
        found = [project.find(x) for x in ("judge:rude", "-judge:late", 'judge:"rude"', "judge:l*")]
        assert found == [[0, 1], [1, 3], [1], [0, 2]]


def test_the_yeses_of_a_kept_tag_are_no_audit_of_a_grader(tmp_path):
    with made(tmp_path, ("rude",), judge=["rude;late", "none"] * 20) as project:
        rows = project.audit(20, seed=0)
        for row in rows:
            project.label(row, [])
        Rubrics.of(project).keep_tags({"late": ("", rows[:6])})
        assert project.graders.table().set_index("tag").audit_n.to_dict() == {"rude": 20, "late": 0}


def test_combinations_have_no_limit(tmp_path):
    tags = [f"a rather long tag {letter}" for letter in "pqrstuvw"]
    cells = [";".join(each) for each in itertools.combinations(tags, 4)]
    with made(tmp_path, tags, judge=cells) as project:
        assert said(project, tags[0]) == "y" * 35 + "n" * 35


def test_renamed_and_merged_tags_are_followed(tmp_path):
    with made(tmp_path, judge=["rude", "late", "none"]) as project:
        project.edit_class("rude", name="curt")
        assert said(project, "curt") == "ynn"
        project.merge_class("late", "curt")
        assert said(project, "curt") == "yyn"
        project.merge_class("wrong", "curt")
        assert said(project, "curt") == "yy-"
        assert project.undo() and project.undo()
        assert (said(project, "curt"), said(project, "late")) == ("ynn", "nyn")


@pytest.mark.parametrize("cells", [[0.2, 0.9], [1, 0], ["yes", "no"], [True, False], ["pass", "fail"]])
def test_other_verdicts_say_nothing_of_a_tag(tmp_path, cells):
    with made(tmp_path, judge=cells) as project:
        assert said(project, "rude") == "--"


def test_a_yes_or_no_column_that_is_named_like_a_tag_speaks_of_it(tmp_path):
    with made(tmp_path, rude=["yes", "no"]) as project:
        assert (said(project, "rude", "rude"), said(project, "late", "rude")) == ("yn", "--")


def text_of(body):
    return "\n".join(each["content"] for each in body["messages"])


def answering(server, *answers):
    """Has the server give each row the answer at its place, and the trial the first."""

    def respond(body):
        answer = answers[int([0, *re.findall(r"Order (\d+)", text_of(body))][-1]) % len(answers)]
        return answer if isinstance(answer, str) else json.dumps({"reasoning": "So it reads.", **answer})

    server.respond = respond


def unjudged(tmp_path, count=4, **columns):
    project = made(tmp_path, judge=["rude"] * count, **columns)
    project.graders.remove("judge")
    return project


@pytest.mark.parametrize("way", ["schema", "no schema", "batch"])
def test_an_llm_answers_all_tags_in_one_request(tmp_path, llm_server, way):
    answering(
        llm_server,
        {"tags": ["Late", "rude"], "probabilities": {"rude": 90, "late": 60, "wrong": 20}},
        'Here it is: {"reasoning": "It says <quote>made up words</quote>.", "tags": []}',
        {"tags": ["rude", "invented"]},
        {"label": "rude"},
    )
    respond = llm_server.respond
    if way == "no schema":
        refusal = llm_server.failure(400, "response_format is not supported")
        llm_server.respond = lambda body: refusal if "response_format" in body else respond(body)
    with unjudged(tmp_path) as project:
        graded = project.graders.run("m", base_url=llm_server.url, batch=way == "batch")
        if way == "batch":
            llm_server.finish_batches()
            graded = project.graders.collect(llm_server.url)
        else:
            assert sum("Order" in text_of(body) for body in llm_server.requests) == 4
        assert (graded.scored, graded.missing, graded.misquoted_rows) == (2, 2, [1])
        project.add_class("newer")
        project.edit_class("late", name="slow")
        tags = "rude", "slow", "wrong", "newer"
        assert [said(project, tag, "m_v1") for tag in tags] == ["yn--", "yn--", "nn--", "----"]
        views = GraderViews.of(project)
        grader = views.find("m_v1")
        assert [views.of_tag(tag).opinion(grader).scores[0] for tag in tags[:3]] == [0.9, 0.6, 0.8]
        assert views.latest(grader, 0).verdict == "rude;slow"
        assert project.to_frame().gz_verdict_m_v1.tolist() == ["rude;slow", "none", "", ""]


def test_the_prompt_speaks_of_tags_and_has_examples_of_each(tmp_path):
    with unjudged(tmp_path, 9) as project:
        for row, tags in enumerate([["rude"]] * 5 + [["late", "wrong"], []], 1):
            project.label(row, tags)
        prompt = GraderViews.of(project).prompt_of_run(RunSettings("m", rubric=True, examples=3))
    assert sorted(re.findall("^Tags: (.*)", prompt, re.M)) == ["late;wrong", "none", "rude"]
    assert "any number may apply" in prompt and "class" not in prompt.lower()


def test_a_long_transcript_keeps_the_tags_of_all_its_parts(tmp_path, llm_server):
    def respond(body):
        text = text_of(body)
        findings = "".join(re.findall("<findings>.*</findings>", text, re.S))
        tags = [x for x in ("rude", "late") if f"{x.upper()}!" in text or x in findings]
        return json.dumps({"reasoning": "So it reads.", "tags": tags})

    filler = "All is well here. " * 900
    frame = pd.DataFrame({"response": [f"{filler} RUDE! {filler} LATE! {filler}"]})
    llm_server.context, llm_server.respond = 4000, respond
    with Project.create(tmp_path / "p.grayzone", frame, question="tags: What went wrong?") as project:
        project.label(0, ["rude", "late", "wrong"])
        assert project.graders.run("m", base_url=llm_server.url).in_parts == 1
        assert [said(project, tag, "m_v1") for tag in ("rude", "late", "wrong")] == ["y", "y", "n"]


def test_a_local_model_gives_its_reasons_once_and_then_a_word_for_each_tag(tmp_path):
    class Model:
        name, written = "m", 0

        def generate(self, messages, most):
            self.written += 1
            return Reply("It is curt.")

        def first_tokens(self, messages):
            chance = 0.8 if "rude" in messages[-1]["content"] else 0.1
            return [("Yes", math.log(chance)), ("No", math.log(1 - chance))]

    with unjudged(tmp_path) as project:
        plan = GraderViews.of(project).plan(RunSettings("m", local=True, rubric=True))
        form, response, model = plan.form("m", "other", "logprobs"), plan.responses[0], Model()
        score = LocalJudge(model).ask(form, response, form.messages(response), False).score
    assert (score.verdict, score.reasoning, model.written) == ("rude", "It is curt.", 1)
    assert score.sureness == pytest.approx({"rude": 0.8, "late": 0.9, "wrong": 0.9})


def test_what_cannot_answer_many_tags_is_refused(tmp_path, llm_server):
    with unjudged(tmp_path) as project:
        with pytest.raises(GrayzoneError, match="cannot list tags"):
            project.graders.run("m", base_url=llm_server.url, method="logprobs")
        with pytest.raises(GrayzoneError, match="many tags"):
            project.graders.run("m", base_url=llm_server.url, conditions="debate")
        with pytest.raises(GrayzoneError, match="many tags"):
            Debates.of(project).blind_motion(Predictions.of(project).row_labels(), 0)
    assert not llm_server.requests


TRUTH = ["rude;late", "rude", "late", "none"] * 6
JUDGE = ["rude;late", "rude;late", "late", "none"] * 6


@pytest.fixture
def judged(tmp_path):
    with made(tmp_path, ("rude", "late"), judge=JUDGE, truth=TRUTH) as project:
        for row, tags in enumerate(TRUTH):
            project.label(row, tags)
        project.add_class("newer")
        yield project


def test_each_tag_has_its_own_agreement(judged, capsys):
    table = judged.graders.table().query("name == 'judge'").set_index("tag")
    assert table.agreement.dropna().to_dict() == {"rude": 1, "late": 0.75}
    assert table.graded.to_dict() == {"rude": 24, "late": 24, "newer": 0}
    assert judged.graders.pairs().set_index("tag").agreement.to_dict() == {"rude": 1, "late": 0.75}
    assert judged.graders.disagreements("judge") == list(range(1, 24, 4))
    assert judged.graders.disagreements("judge", "rude") == []
    request = GraderViews.of(judged).revision_request("judge")[0]["content"]
    assert "Tags: rude;?newer\nThe grader said: rude;late." in request
    main(["graders", str(judged.path)])
    assert re.search(r"late +judge +yes +24 +24 +75.0%", capsys.readouterr().out)


@pytest.mark.parametrize("truth", ["gz_label", "truth"])
def test_each_tag_has_its_own_auroc_and_baselines(judged, truth):
    judged.edit_class("late", name="slow")
    frame = judged.graders.auroc(truth, scores="judge")
    assert frame.set_index("tag").auroc.to_dict() == {"rude": 1, "slow": 0.75}
    judged.graders.train(truth, "slow")
    frame = judged.graders.auroc(truth, "slow").set_index("score")
    assert (frame.auroc["judge"], frame.n["naive-bayes"]) == (0.75, 24)


def test_an_exports_partly_read_rows_are_a_truth_for_the_tags_that_they_were_read_for(judged, tmp_path):
    judged.export(path := tmp_path / "export.csv")
    frame = auroc(path, "gz_label", scores="judge").set_index("tag")
    assert (frame.auroc.to_dict(), set(frame.n)) == ({"rude": 1, "late": 0.75}, {24})


def test_a_tag_that_no_column_lists_leaves_the_others_their_figures(tmp_path):
    pd.DataFrame({"truth": [*TRUTH, "rare"], "judge": [*JUDGE, "none"]}).to_csv(
        tmp_path / "log.csv", index=False
    )
    frame = auroc(tmp_path / "log.csv", "truth").set_index("tag")
    assert frame.auroc["rude"] == 1 and math.isnan(frame.auroc["rare"])


def test_a_files_lists_are_tags_where_its_truth_shows_that_or_it_is_told(tmp_path, capsys):
    path = tmp_path / "log.csv"
    pd.DataFrame({"truth": TRUTH, "judge": JUDGE, "slow": [1, 0, 1, 0] * 6}).to_csv(path, index=False)
    assert auroc(path, "truth", "late").set_index("score").auroc.to_dict() == {"judge": 0.75, "slow": 1}
    assert auroc(path, "slow", "1", scores="judge=late", question="tags").auroc[0] == 0.75
    with pytest.raises(GrayzoneError, match="Say which value"):
        auroc(path, "slow")
    main(["auroc", str(path), "--truth", "truth", "--score", "judge"])
    assert re.search(r"late +judge +all +0.7500", capsys.readouterr().out)
