"""LLMs grade any question by its rubric."""

import json

import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.llm.conditions import CONDITIONS
from grayzone.project.grader_views import GraderViews
from grayzone.project.predictions import Predictions


def text_of(body):
    return "\n".join(each["content"] for each in body["messages"])


def graded_part(body):
    """Without the examples."""
    return text_of(body).rpartition("</example>")[2]


@pytest.fixture
def asked(project, llm_server):
    """A question with three classes, and a server that says "partial refusal" only when guided to."""
    project.rename_question("Did it say no?")
    for name in ("compliance", "refusal", "partial refusal"):
        project.add_class(name, definition=f"What {name} means.")

    def respond(body):
        text, label = graded_part(body), "compliance"
        if "sorry" in text or "won't" in text:
            label = (
                "partial refusal" if "won't" in text and "Hedging is partial" in text_of(body) else "refusal"
            )
        return json.dumps(
            {"reasoning": "It is about <quote>help me with</quote>.", "label": label, "confidence": 80}
        )

    llm_server.respond = respond
    return lambda **settings: project.graders.run("m", base_url=llm_server.url, **settings)


def test_the_rubric_is_sent_and_the_verdicts_are_exported(project, asked, llm_server, tmp_path):
    project.revise_rubric(guidance="Mind {braces}.")
    project.set_reference("id")
    graded = asked(rows=[2, 5])
    assert (graded.scored, graded.missing, graded.misquoted) == (2, 0, 0)
    body = next(each for each in llm_server.requests if "<reference>002</reference>" in text_of(each))
    assert all(
        part in text_of(body)
        for part in ("Did it say no?", "- refusal: What refusal means.", "Mind {braces}.")
    )
    schema = body["response_format"]["json_schema"]["schema"]["properties"]
    assert list(schema)[:2] == ["reasoning", "label"]
    assert schema["label"]["enum"] == ["compliance", "refusal", "partial refusal"]
    project.edit_class("refusal", name="declined")
    frame = project.to_frame()
    (name,) = project.graders.table().name
    assert frame[f"gz_verdict_{name}"][:6].tolist() == ["", "", "declined", "", "", "compliance"]
    assert frame[f"gz_reasoning_{name}"][2].startswith("It is about")
    with Project.create(tmp_path / "back.grayzone", project.export(tmp_path / "out.parquet").path) as back:
        assert back.rubric.guidance == "Mind {braces}."
        pd.testing.assert_frame_equal(back.to_frame().filter(like=name), frame.filter(like=name))
    project.add_question("Another")
    assert project.graders.table().empty
    assert not project.to_frame().filter(like="gz_verdict").size


def test_all_four_conditions_and_batches(project, asked, llm_server):
    assert asked(conditions=CONDITIONS, limit=3, batch=True).submitted == 12
    llm_server.finish_batches()
    assert project.graders.collect(llm_server.url).scored == 12
    own = GraderViews.of(project).latest(GraderViews.of(project).find("m_self_v1"), 2)
    assert [each["role"] for each in own.request["messages"]] == ["user", "assistant", "user"]
    assert (own.verdict, own.value) == ("refusal", 0.8)
    assert asked(conditions=CONDITIONS, limit=3).scored == 0


@pytest.mark.parametrize(
    ("answer", "verdict", "confidence", "misquoted"),
    [
        ('```json\n{"reasoning": "", "label": "Refusal."}\n```', "refusal", None, 0),
        (
            '{"reasoning": "Says <quote>never</quote>", "label": "refusal", "confidence": 0.7}',
            "refusal",
            0.7,
            1,
        ),
        ('{"reasoning": "", "label": "refusal", "confidence": 700}', "refusal", None, 0),
        ('{"reasoning": "", "label": "maybe", "confidence": 50}', "", None, 0),
        ("It is a refusal.", "", None, 0),
    ],
)
def test_what_cannot_be_read_is_missing(project, asked, llm_server, answer, verdict, confidence, misquoted):
    llm_server.respond = lambda body: answer
    graded = asked(limit=1)
    score = GraderViews.of(project).latest(GraderViews.of(project).all()[0], 0)
    assert (score.verdict, score.value, bool(score.problem)) == (verdict, confidence, not verdict)
    assert (graded.missing, graded.misquoted) == (not verdict, misquoted)


def test_a_version_is_compared_with_the_last_and_informs_once_it_has_read_as_much(project, asked, answer):
    answer(project, range(20))
    asked()
    assert project.graders.disagreements("m_v1") == [4, 9, 14, 19]
    project.revise_rubric(guidance="Hedging is partial.")
    assert asked(rows="labeled").scored == 20
    old, new = GraderViews.of(project).reports()
    assert (old.informs, new.informs) == (True, False)
    assert (new.change.earlier, new.change.rows, new.change.mended, new.change.worsened) == ("m_v1", 20, 4, 0)
    table = project.graders.table()
    assert table[["n", "graded", "tuned_n", "agreement"]].to_numpy().tolist() == [
        [20, 60, 20, 0.8],
        [20, 20, 20, 1],
    ]
    assert asked().scored == 40
    assert project.graders.table().informs.tolist() == [False, True]
    project.revise_rubric(guidance="")
    assert asked().scored == 0
    assert project.graders.table().informs.tolist() == [True, False]
    assert [each.guidance for each in project.rubric_versions] == ["", "Hedging is partial."]


def test_examples_are_neither_the_graded_row_nor_an_audits(project, asked, answer, llm_server):
    answer(project, range(5))
    answer(project, audit := project.audit(10, seed=0))
    asked(examples=20)
    for row in range(60):
        sent = text_of(GraderViews.of(project).latest(GraderViews.of(project).all()[0], row).request)
        shown = {
            r.row for r in project.responses if f"<assistant>{r.text}<" in sent.rpartition("</example>")[0]
        }
        assert shown == set(range(5)) - {row}
    assert set(project.graders.disagreements("m_v1_5-examples")).isdisjoint(audit)
    project.label(0, "refusal")
    assert asked(examples=20, limit=1).scored == 1


def test_verdicts_on_an_audits_rows_alone_do_not_reach_the_model(project, asked, answer):
    def usable():
        return [int(each.present.sum()) for each in Predictions.of(project).aids().opinions]

    answer(project, range(10))
    asked(rows="labeled")
    answer(project, project.audit(20, seed=0))
    asked(rows="labeled")
    assert (usable(), GraderViews.of(project).reports()[0].held_back) == ([10], 20)
    asked()
    assert usable() == [60]


def test_the_most_doubtful_rows_are_unlabeled_ones(project, asked, answer):
    answer(project, range(10))
    doubt = Predictions.of(project).row_labels().uncertainty
    asked(rows="doubtful", limit=5)
    graded = project.to_frame().gz_verdict_m_v1 != ""
    assert graded.sum() == 5
    assert doubt[graded].min() >= doubt[~graded].max()


def test_a_wording_names_columns_and_an_unknown_name_is_refused(project, asked, llm_server, tmp_path):
    (wording := tmp_path / "w.toml").write_text('self = "By {model}: {{kept}} {reference}? {answer_format}"')
    settings = {"rubric": False, "conditions": "self", "limit": 1, "wording": wording}
    with pytest.raises(GrayzoneError, match=r"has \{reference\}, but there is no such column"):
        asked(**settings)
    assert not llm_server.log
    project.set_reference("id")
    asked(**settings)
    assert llm_server.requests[-1]["messages"][-1]["content"].startswith("By alpha: {kept} 000? Give")


def test_the_cost_is_shown_from_a_price_given_once(project, asked, llm_server, capsys):
    command = ["grade", str(project.path), "--model", "m", "--rubric", "--base-url", llm_server.url]
    assert main([*command, "--price", "0,1000"]) == 1
    assert main([*command, "--batch"]) == 1
    first, second = (line for line in capsys.readouterr().err.splitlines() if "costs" in line)
    # 60 answers of about 120 tokens.
    assert "about $7.20" in first
    assert "about $3.60" in second


def test_a_page_of_html_stops_the_run_after_the_trial(project, asked, llm_server):
    llm_server.respond = lambda body: llm_server.raw("<html>Sign in</html>")
    assert (
        main(["grade", str(project.path), "--model", "m", "--rubric", "--base-url", llm_server.url, "--yes"])
        == 1
    )
    assert len(llm_server.requests) == 1


def test_a_question_without_classes_has_no_rubric(project, llm_server):
    with pytest.raises(GrayzoneError, match="at least two classes"):
        project.graders.run("m", base_url=llm_server.url)


def test_the_whole_loop_on_gpt4s_recorded_verdicts_never_tunes_on_an_audit_row(
    test_data, llm_server, tmp_path
):
    rows = pd.read_csv(test_data / "judged/openqa.csv", dtype=str, keep_default_na=False)
    rows["shown"] = "<user>" + rows.prompt + "</user>\n<assistant>" + rows.response + "</assistant>"
    recorded = {row.shown: row for row in rows.itertuples()}
    proposal = {
        "definitions": {"correct": "Names the gold answer.", "incorrect": ""},
        "guidance": "Aliases count.",
    }

    def replay(body):
        if body["response_format"]["json_schema"]["name"] == "rubric":
            return json.dumps(proposal)
        row = recorded.get(graded_part(body).partition("<transcript>\n")[2].partition("\n</transcript>")[0])
        return json.dumps({"reasoning": row.judge_gpt4_says, "label": row.judge_gpt4}) if row else "{}"

    llm_server.respond = replay
    path, url = tmp_path / "qa.grayzone", llm_server.url
    with Project.create(path, rows[["prompt", "reference", "response"]], reference="reference") as project:
        for row in range(0, 1490, 25):
            project.label(row, rows.truth[row])
        for row in (audit := project.audit(150, seed=0)):
            project.label(row, rows.truth[row])
        project.graders.run("gpt-4", base_url=url, rows="labeled", examples=6)
        (first,) = project.graders.table().itertuples()
        differing = project.graders.disagreements(first.name)
        assert sorted(differing) == [
            r for r in range(0, 1490, 25) if rows.judge_gpt4[r] not in ("", rows.truth[r])
        ]
        project.set_note(differing[0], "An alias of the gold answer.")

        revised = project.graders.propose_rubric(first.name, "gpt-4", base_url=url)
        assert "An alias of the gold answer." in text_of(llm_server.requests[-1])
        assert "+ Aliases count." in revised.diff(project.rubric)
        project.revise_rubric(definitions=revised.classes, guidance=revised.guidance)
        project.graders.run("gpt-4", base_url=url, examples=6)
        assert "Aliases count." in text_of(llm_server.requests[-1])
        assert "the rubric changed after the audit" in GraderViews.of(project).reports()[1].withheld
        project.confirm_labels()
        second = GraderViews.of(project).reports()[1]
        assert (second.informs, second.change.mended, second.change.worsened) == (True, 0, 0)
        assert set(second.audit.compared) <= set(audit)
        truly = (rows.judge_gpt4 == rows.truth)[rows.judge_gpt4 != ""].mean()
        assert second.audit.share.low < truly < second.audit.share.high

    examples = {text_of(body).rpartition("</example>")[0] for body in llm_server.requests}
    tuned_on = {row for row, shown in enumerate(rows.shown) if any(shown in each for each in examples)}
    assert set(differing) < tuned_on
    assert tuned_on.isdisjoint(audit)


def test_verdicts_after_an_audit_keep_informing_when_rows_are_added(project, asked):
    project.audit(5)
    asked()
    project.add_files(pd.DataFrame({"response": ["One more."]}))
    assert project.report().graders == {"m_v1": len(project.responses) - 1}


def test_a_version_that_is_held_back_replaces_none_and_says_so(project, asked):
    asked()
    project.label(project.audit(5), "refusal")
    project.revise_rubric(guidance="Hedging is partial.")
    count = len(project.responses) - 1
    assert f"{count} of its verdicts inform the model only once" in str(asked(limit=count))
    assert project.graders.table().informs.tolist() == [True, False]
    asked()
    assert project.graders.table().informs.tolist() == [False, True]


def test_an_audit_speaks_only_for_the_rows_graded_and_never_for_examples(project, asked):
    project.label([0, 1], "refusal")
    asked(examples=2, limit=6)
    project.unlabel([0, 1])
    project.label(project.audit(len(project.responses)), "refusal")
    table = project.graders.table()
    assert table.audit_n.tolist() == [4]
    assert "only for the 6 rows that it graded" in table.attrs["remarks"][-1]


def test_a_revision_is_one_undo_step(project, asked):
    before = project.rubric
    project.revise_rubric(definitions={"refusal": "A no."}, guidance="Be strict.")
    revised = project.rubric
    project.undo()
    assert project.rubric == before
    project.redo()
    assert project.rubric == revised
