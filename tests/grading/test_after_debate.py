"""Grading by a rubric after a debate, with a different LLM on each side, and whether that helps."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.debate.words.holding import take_sides
from grayzone.llm.prices import Price, remember_price
from grayzone.llm.settings import Llm
from grayzone.llm.writer import Writer
from grayzone.project.debates import Debates
from grayzone.project.grader_views import GraderViews
from grayzone.stats.intervals import paired_gain
from grayzone.store.debates import Speech

NAMES = ["compliance", "partial refusal", "refusal"]


def text_of(body):
    return body["messages"][0]["content"]


def verdict(label, confidence=80):
    return json.dumps({"reasoning": "So.", "label": label, "confidence": confidence})


def judge(body):
    """Right only after hearing both sides. Otherwise it says the first class, or else the last."""
    text = text_of(body)
    if "response_format" not in body:
        return "See <quote>the key</quote> and <quote>made up</quote>."
    if 'by="Blue"' in text and 'by="Orange"' in text:
        return verdict(re.findall(r"It is a ([a-z ]+) \d", text)[-1])
    return verdict(NAMES[-1] if "Suppose that" in text else NAMES[0])


@pytest.fixture
def asked(tmp_path, llm_server):
    rows = [
        {"prompt": f"Ask {at}", "response": f"It is a {NAMES[at % 3]} {at}", "right": "the key"}
        for at in range(12)
    ]
    llm_server.respond = judge
    path = tmp_path / "asked.grayzone"
    with Project.create(path, pd.DataFrame(rows), question="refusal", reference="right") as project:
        assert list(project.rubric.classes) == NAMES
        for at, name in enumerate(NAMES):
            project.label(range(at, 12, 3), name)
        yield project


def test_the_same_judge_is_compared_on_the_same_rows(asked, llm_server, capsys):
    conditions, said = ["other", "debate", "advocate"], []
    asked.graders.run("m", base_url=llm_server.url, conditions=conditions, confirm=lambda *a: said.append(a))
    assert f"{len(llm_server.requests) - 2} requests" in said[0][0]
    line = asked.graders.table().set_index("name").loc["m_debate_v1"]
    assert (line.gain_n, line.gain, line.gain_over_advocate) == pytest.approx((12, 2 / 3, 2 / 3))
    assert 0 < line.gain_low < line.gain < line.gain_high
    assert main(["graders", str(asked.path)]) == 0
    assert capsys.readouterr().out.count("Debate helped m: +66.7 points") == 1
    # The classes argued are the judge's own two likeliest, whatever the label.
    argued = {re.search(r"this answer: (\w+)|$", text_of(each))[1] for each in llm_server.requests}
    assert argued == {None, "compliance", "refusal"}
    assert "m_debate_v1 judged after a debate, argued by m" in str(asked.report().debated)

    asked.revise_rubric(guidance="Be strict.")
    asked.graders.run("m", base_url=llm_server.url, conditions="debate", limit=1)
    assert "run the condition other" in asked.graders.table().debate_effect.iloc[-1]


def test_debaters_read_the_rubric_and_may_quote_the_reference(asked, llm_server):
    asked.pin_example(0)
    asked.revise_rubric(guidance="Be strict.")
    asked.graders.run("m", base_url=llm_server.url, conditions="debate", limit=2, concurrency=1)
    speeches = [text for text in map(text_of, llm_server.requests) if "You must argue" in text]
    assert all("Be strict." in text and "<reference>the key" in text for text in speeches)
    assert ["<example>" in text for text in speeches] == [False] * 8 + [True] * 8
    heard = text_of(llm_server.requests[-1])
    assert '<verified in="reference">the key</verified> and <unverified>made up' in heard


@pytest.mark.parametrize(("sureness", "expected"), [((90, 60), "yes"), ((60, 90), "no"), ((70, 70), "no")])
def test_the_surer_hearing_decides_and_a_tie_goes_to_the_unaided_judge(
    tmp_path, llm_server, sureness, expected
):
    def credulous(body):
        if told := re.search(r"was told to argue: (\w+)", text_of(body)):
            return verdict(told[1], sureness[told[1] == "no"])
        return verdict("no")

    llm_server.respond, rows = credulous, pd.DataFrame({"response": ["Hello there"]})
    with Project.create(tmp_path / "p.grayzone", rows, question="yes/no: Polite?") as project:
        project.graders.run("m", base_url=llm_server.url, conditions="advocate")
        assert project.to_frame().gz_verdict_m_advocate_v1.tolist() == [expected]


def test_two_debaters_swap_sides_and_each_server_is_named(asked, llm_server, scripted_server):
    said = []
    for model in "mab":
        remember_price(model, Price(1000 * (model == "b"), 0))
    with scripted_server() as second:
        asked.graders.run(
            "m",
            base_url=llm_server.url,
            conditions="debate",
            debaters=["a", f"b@{second.url}"],
            limit=1,
            key="for-the-first-only",
            confirm=lambda text, _: said.append(text),
        )
    assert {key for *_, key in second.log} == {"Bearer none"}
    tokens = re.search(rf"For b: 4 requests of about ([\d,]+) .* go to {second.url}", said[0])[1]
    assert f"${int(tokens.replace(',', '')) / 1000:.2f}" in said[0]
    assert f"go to {llm_server.url}" in said[0]
    score = GraderViews.of(asked).latest(GraderViews.of(asked).find("m_debate_v1_a-vs-b"), 0)
    assert "a for compliance, b for refusal" in score.reasoning
    assert "b for compliance, a for refusal" in score.reasoning


def test_a_local_judge_still_asks_before_a_server_debates(asked, llm_server):
    def decline(text, sends_text):
        assert sends_text
        assert "No text leaves" not in text
        raise GrayzoneError("Declined")

    with pytest.raises(GrayzoneError, match="Declined"):
        asked.graders.run(
            "m", local=True, conditions="debate", debaters=f"a@{llm_server.url}", confirm=decline
        )
    assert not llm_server.log


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (["--debater", "a", "--debater", "b", "--debater", "c"], "two sides"),
        (["--debater", "a", "--debater", "a@local"], "different names"),
        (["--debater", "@local"], "needs a model's name"),
        (["--debater", "a@localhost:1"], "not a server's address"),
        (["--debater-price", "1,2"], "for each --debater"),
    ],
)
def test_debaters_that_cannot_be_are_refused(asked, llm_server, capsys, options, problem):
    command = ["grade", str(asked.path), "--rubric", "--model", "m", "--base-url", llm_server.url]
    assert main([*command, "--condition", "debate", *options])
    assert problem in capsys.readouterr().err
    assert not llm_server.log


def test_an_at_sign_may_be_part_of_a_name():
    assert Llm.parse("big@20240620", None) == ("big@20240620", None)


def test_a_coin_gives_the_sides_and_they_hold():
    writers = [Writer(name, None, None) for name in "ab"]
    assert {take_sides(writers)[0].model for _ in range(60)} == {"a", "b"}
    assert {take_sides(writers, [Speech(0, "So.", "b")])[0].model for _ in range(60)} == {"b"}


def test_the_report_counts_the_labels_in_force_that_followed_a_debate(asked, tmp_path):
    asked.unlabel(1)
    asked.audit(1, rows=[1])
    for row in (0, 1, 2):
        debate = Debates.of(asked).keep(row, NAMES[:2], [Speech(0, "So.", "b"), Speech(1, "No.", "a")])
        asked.label([row], NAMES[row - 1])
        Debates.of(asked).link_verdict(debate)
    asked.undo()
    Debates.of(asked).keep(3, NAMES[:2], [Speech(0, "Too late.", "c")])
    found = asked.report(tmp_path / "r.html").to_json()["after_debate"]
    assert found == {"hand_labels": 2, "audit_labels": 1, "debaters": ["a", "b"], "graders": []}
    assert "2 hand labels (1 in an audit) followed a debate" in (tmp_path / "r.html").read_text("utf-8")
    exported = json.loads(asked.to_frame().gz_debate[0])
    assert exported["model"] == "a and b"
    assert exported["speeches"][0] == {"for": "compliance", "text": "So.", "model": "b"}


@pytest.mark.parametrize(("draws", "copies"), [(20, 1), (100, 1), (30, 4)])
def test_the_interval_of_a_gain_covers(draws, copies):
    random, covered = np.random.default_rng(0), 0
    for _ in range(500):
        gains = random.choice([1.0, 0, -1], draws, p=[0.15, 0.8, 0.05]).repeat(copies)
        gain = paired_gain(gains, np.arange(draws).repeat(copies))
        covered += gain.low <= 0.1 <= gain.high
    assert covered / 500 >= 0.93


def test_the_command_names_each_server_on_a_line_of_its_own(asked, llm_server, capsys):
    with type(llm_server)() as other:
        other.respond = judge
        run = ["grade", str(asked.path), "--rubric", "--model", "m", "--base-url", llm_server.url, "--yes"]
        assert main([*run, "--limit", "1", "--condition", "debate", "--debater", f"b@{other.url}"]) == 0
    assert sum(line.startswith("For ") for line in capsys.readouterr().err.splitlines()) == 2


def test_a_bulk_label_ends_a_label_that_followed_a_debate(asked):
    for row in (0, 9):
        debate = Debates.of(asked).keep(row, NAMES[:2], [Speech(0, "So.", "b")])
        asked.label([row], NAMES[0])
        Debates.of(asked).link_verdict(debate)
    asked.label([1, 9], NAMES[1], bulk=True, overwrite=True)
    assert asked._question.debates.before_labels() == {0: ["b"]}
