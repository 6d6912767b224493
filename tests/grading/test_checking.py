"""What a user checks a grader by: its prompt, its rates, the other graders and its quotations."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score, recall_score

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.grading.llm_graders.settings import RunSettings
from grayzone.llm.quotes import Mark, Span, check_quotes
from grayzone.project.grader_views import GraderViews
from grayzone.store.scores import Score
from grayzone.team.agreement import Agreement

TRUTH = ["correct"] * 12 + ["incorrect"] * 8
ROWS = pd.DataFrame(
    {
        "prompt": [f"Where is town {n}?" for n in range(20)],
        "response": [f"Near River {n}." for n in range(20)],
        "reference": [f"river {n}" for n in range(20)],
        "lenient": ["correct"] * 18 + ["incorrect"] * 2,
        "strict": ["Correct"] * 9 + ["Incorrect"] * 10 + [""],
        "other_words": ["long", "short"] * 10,
    }
)


@pytest.fixture
def towns(tmp_path):
    options = {"question": "correctness", "reference": "reference", "graders": list(ROWS.columns[3:])}
    with Project.create(tmp_path / "towns.grayzone", ROWS, **options) as project:
        yield project


def label(project):
    for row, name in enumerate(TRUTH):
        project.label(row, name)


def grade(project, server):
    def respond(body):
        quoted = "a lake" if "town 3?" in body["messages"][-1]["content"] else "NEAR river"
        return json.dumps({"reasoning": f'It says "{quoted}".', "label": "correct", "confidence": 80})

    server.respond = respond
    return project.graders.run("m", base_url=server.url)


def test_rates_are_weighted_recalls():
    generator = np.random.default_rng(0)
    (truth, said), weights = generator.integers(3, size=(2, 200)), generator.uniform(1, 9, 200)
    rates = Agreement.between(("you", truth), ("it", said), list("abcd"), None, weights).rates
    for at, name in enumerate("abc"):
        for rate, side in zip(rates[name], (True, False), strict=True):
            recall = recall_score(truth == at, said == at, pos_label=side, sample_weight=weights)
            assert rate.low < rate.estimate == pytest.approx(recall)
    assert (rates["d"].tpr, rates["d"].tnr.estimate) == (None, 1)


def test_rates_stand_wherever_agreement_does(towns, capsys):
    label(towns)
    wanted = {"tpr_correct": 1, "tnr_correct": 0.25, "tpr_incorrect": 0.25, "tnr_incorrect": 1}
    main(["graders", str(towns.path), "--json"])
    printed = json.loads(capsys.readouterr().out)[0]
    for line in (towns.graders.table().iloc[0], towns.team.table().iloc[0], printed):
        assert {name: line[name] for name in wanted} == wanted
    assert printed["pairs"][0]["second"] == "strict"
    main(["graders", str(towns.path)])
    assert "25.0% (7.1% to 59.1%)" in capsys.readouterr().out


def test_graders_are_compared_without_labels(towns):
    (pair,) = towns.graders.pairs().to_dict("records")
    assert (pair["first"], pair["second"], pair["n"]) == ("lenient", "strict", 19)
    assert pair["agreement"] == pytest.approx(10 / 19)
    assert pair["kappa"] == pytest.approx(cohen_kappa_score(ROWS.lenient[:19], ROWS.strict[:19].str.lower()))
    towns.add_question("One without classes")
    for column in ("lenient", "strict"):
        towns.graders.add_column(column)
    assert towns.graders.pairs().agreement.tolist() == [pair["agreement"]]


def test_the_prompt_that_is_shown_is_the_one_that_is_sent(towns, llm_server):
    graders = GraderViews.of(towns)
    shown = graders.prompt_of_run(RunSettings("m", llm_server.url))
    assert not llm_server.log
    grade(towns, llm_server)
    (sent,) = (text for x in llm_server.requests if "town 0?" in (text := x["messages"][0]["content"]))
    assert shown.endswith(f"USER\n{sent}")
    towns.revise_rubric(guidance="Be strict.")
    assert graders.prompt_of(graders.find("m_v1")) == shown
    with pytest.raises(GrayzoneError, match="no prompt"):
        graders.prompt_of(graders.find("strict"))


def test_the_commands_print_the_prompt(towns, llm_server, capsys):
    asked = ["grade", str(towns.path), "--model", "m", "--base-url", llm_server.url, "--show-prompt"]
    main([*asked, "--rubric", "--where", '"town 7"'])
    assert "<reference>river 7</reference>" in capsys.readouterr().out
    main(asked)
    assert capsys.readouterr().out.count("Row 0, under the condition") == 4
    assert not llm_server.log
    grade(towns, llm_server)
    main(["graders", str(towns.path), "--show-prompt", "m_v1", "--json"])
    assert "Is it correct?" in json.loads(capsys.readouterr().out)["prompt"]


def test_a_quotation_in_other_capitals_is_verified_as_the_transcript_has_it():
    turns = [
        {"role": "user", "content": "Tell Them."},
        {"role": "assistant", "content": "I told us, tell them"},
    ]
    assert check_quotes('"told US"', turns) == [Span("told us", Mark.VERIFIED, "response")]
    assert check_quotes('"Tell Them"', turns) == [Span("Tell Them", Mark.VERIFIED, "prompt")]
    assert check_quotes('"OLD us"', turns) == [Span("OLD us", Mark.UNVERIFIED)]


def test_a_query_finds_the_misquotes_that_a_run_counted(towns, llm_server):
    with pytest.raises(GrayzoneError, match="no LLM grader"):
        towns.find("misquoted:*")
    assert grade(towns, llm_server).misquoted == 1
    assert list(towns.find("misquoted:m_v1")) == list(towns.find("misquoted:*")) == [3]
    assert len(towns.find("-misquoted:*")) == 19


def test_an_export_says_which_rows_were_read_in_parts(towns, llm_server, tmp_path):
    grade(towns, llm_server)
    assert "gz_parts_m_v1" not in towns.to_frame()
    towns._contents.scores.put(
        GraderViews.of(towns).find("m_v1"), [Score(1, 0.9, verdict="correct", parts=4)]
    )
    assert towns.to_frame().gz_parts_m_v1[:3].tolist() == ["", "4", ""]
    towns.export(tmp_path / "out.csv")
    with Project.create(tmp_path / "again.grayzone", tmp_path / "out.csv") as again:
        assert "gz_parts_m_v1" not in again._contents.responses.columns
