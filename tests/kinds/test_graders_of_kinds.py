"""Graders of scales and pairs."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.grading.llm_graders.settings import RunSettings
from grayzone.project.grader_views import GraderViews
from grayzone.stats.correlation import mean_difference, rank_correlation

PEOPLE = [1, 2, 3, 4, 5, 1, 2, 3, 4, 5, 3, 3]
WINNERS = list("AABBAABB")


def rated(tmp_path, scale="1-5", **graders):
    frame = pd.DataFrame({"response": [f"Summary {at}" for at in range(12)], "people": PEOPLE, **graders})
    asked = {"question": f"scale {scale}: How clear?", "labels": "people", "graders": list(graders)}
    return Project.create(tmp_path / "s.grayzone", frame, **asked)


def paired(tmp_path, padding="", **graders):
    """The winner says "good", and A is always the longer."""
    columns = {
        "prompt": [f"Request {at}" for at in range(8)],
        "a": [f"Alpha {at} at length, {'good' if x == 'A' else 'poor'}" for at, x in enumerate(WINNERS)],
        "b": [f"Beta {at}, {'good' if x == 'B' else 'poor'}" for at, x in enumerate(WINNERS)],
    }
    columns["a"][0] += padding
    frame = pd.DataFrame({**columns, "ma": "secret-x", "mb": "secret-y", "people": WINNERS, **graders})
    asked = {"question": "pair: Which is better?", "labels": "people", "graders": list(graders)}
    return Project.create(tmp_path / "p.grayzone", frame, response=["a", "b"], models=["ma", "mb"], **asked)


def text_of(body):
    return "\n".join(each["content"] for each in body["messages"])


def answer(label):
    return json.dumps({"reasoning": "So it reads.", "label": label, "confidence": 90})


def fair(body):
    first = re.findall('response="A">(.*)', text_of(body))
    return answer("A" if first and "good" in first[-1] else "B")


def about_rows(server):
    return [text_of(body) for body in server.requests if "Request" in text_of(body)]


def test_a_rating_is_the_steps_own_number(tmp_path, llm_server):
    def respond(body):
        at = int([0, *re.findall(r"Summary (\d+)", text_of(body))][-1])
        return answer([4, "4", 4.0, 6, 3.5][at])

    llm_server.respond = respond
    with rated(tmp_path) as project:
        project.revise_rubric(definitions={"5": "Flawless."})
        graded = project.graders.run("m", base_url=llm_server.url, limit=5)
        assert project.to_frame().gz_verdict_m_v1[:5].tolist() == ["4", "4", "4", "", ""]
        assert "no step from 1 to 5" in graded.last_problem
    sent = text_of(llm_server.requests[-1])
    assert "ordered scale, from 1, the lowest, to 5" in sent and "- 5: Flawless." in sent


@pytest.mark.parametrize(("scale", "token", "step"), [("1-5", "2", "2"), ("1-10", "J", "10")])
def test_logprobs_read_a_step_of_one_token(tmp_path, llm_server, scale, token, step):
    llm_server.respond = lambda _: llm_server.completion(token, logprobs={token: -0.1, "1": -3})
    with rated(tmp_path, scale) as project:
        project.graders.run("m", base_url=llm_server.url, method="logprobs", limit=1)
        assert project.to_frame().gz_verdict_m_logprobs_v1[0] == step


def test_a_scale_is_graded_after_a_debate_and_in_parts(tmp_path, llm_server):
    llm_server.context = 2000
    frame = pd.DataFrame({"response": ["Short.", "On and on it goes. " * 600]})
    with Project.create(tmp_path / "s.grayzone", frame, question="scale 1-5: How clear?") as project:
        assert project.graders.run("m", base_url=llm_server.url).in_parts == 1
        assert project.graders.run("m", base_url=llm_server.url, conditions="debate", rows=[0]).scored == 1
        assert project.to_frame().gz_verdict_m_v1.isin(list("12345")).all()


def test_logprobs_read_a_side_by_its_own_word(tmp_path, llm_server):
    llm_server.respond = lambda _: llm_server.completion("B", logprobs={"B": -0.1, "tie": -3})
    with paired(tmp_path) as project:
        project.graders.run("m", base_url=llm_server.url, method="logprobs")
        assert project.graders.table().first_side_bias.tolist() == [-0.5]


def test_ratings_are_measured_by_rank_correlation_and_bias(tmp_path, capsys):
    steps = np.array([2, 2, 5, 4, 5, 4, 3, 3, 5, 5, 4, 3])
    graders = {"steps": steps, "halves": steps.clip(0, 4.5), "percent": steps * 20, "share": steps / 5}
    with rated(tmp_path, **graders) as project:
        table, pairs = project.graders.table().set_index("name"), project.graders.pairs()
        for name, numbers in graders.items():
            assert table.rank_correlation[name] == pytest.approx(spearmanr(numbers, PEOPLE)[0])
        assert table.bias["steps"] == pytest.approx(np.mean(steps - PEOPLE))
        assert table.bias["halves"] == pytest.approx(np.mean(graders["halves"] - PEOPLE))
        assert table.bias[["percent", "share"]].isna().all()
        assert not [name for name in [*table, *pairs] if re.search("kappa|tpr|agreement", name)]
        assert project.graders.disagreements("steps") == [5, 2]
        assert project.graders.disagreements("percent") == project.graders.disagreements("share") == [5]
        assert pairs.loc[0, ["first", "second", "bias"]].tolist() == [
            "steps",
            "halves",
            pytest.approx(2 / 12),
        ]
        project.report(tmp_path / "r.html")
    assert "rank correlation (Spearman)" in (tmp_path / "r.html").read_text("utf-8")
    main(["graders", str(tmp_path / "s.grayzone")])
    printed = capsys.readouterr().out
    assert "rank correlation" in printed and "+0.75" in printed and "kappa" not in printed


def test_a_weight_counts_as_repeated_rows():
    first, second, weights = np.random.default_rng(0).integers(1, 6, (3, 40)).astype(float)
    repeated = [np.repeat(each, weights.astype(int)) for each in (first, second)]
    found = rank_correlation(first, second, weights, np.arange(40))
    assert found.estimate == pytest.approx(spearmanr(*repeated)[0])
    bias = mean_difference(first - second, weights, np.arange(40), 4)
    assert bias.estimate == pytest.approx(np.subtract(*repeated).mean())


def test_a_judge_that_always_takes_the_first_side_is_pure_doubt(tmp_path, llm_server):
    llm_server.respond = lambda _: answer("A")
    with paired(tmp_path) as project:
        project.graders.run("m", base_url=llm_server.url)
        (line,) = project.graders.table().to_dict("records")
        figures = [line[x] for x in ("name", "consistency", "first_side_bias", "length_bias")]
        assert figures == ["m_v1", 0, 0.5, 0]
        views = GraderViews.of(project)
        opinion = views.opinion(views.find("m_v1"))
        assert (opinion.classes(["A", "tie", "B"]) == 1).all() and not opinion.scores.any()
        assert "counts as doubt" in views.latest(views.find("m_v1"), 0).reasoning
        found = [len(project.find(x)) for x in ("m_v1:tie", "m_v1_ab:A", "gz_verdict_m_v1_ab:A", "m_v1_ba:A")]
        assert found == [8, 8, 8, 0]
        assert views.prompt_of(views.find("m_v1")).count('response="A"') == 2
        assert 'response="B">Beta 0' in views.revision_request("m_v1")[0]["content"]
        project.add_question("pair: Which is kinder?")
        project.graders.run("m", base_url=llm_server.url)
        frame = project.to_frame()
        assert set(frame.gz_verdict_m_v1_2_ab) == {"A"} and set(frame.gz_verdict_m_v1_2_ba) == {"B"}
        assert frame.gz_p_A.tolist() == pytest.approx(frame.gz_p_B.tolist(), nan_ok=True)


def test_a_pair_is_sent_unnamed_in_both_orders_and_exported_so(tmp_path, llm_server):
    llm_server.respond = fair
    with paired(tmp_path) as project:
        project.pin_example(2)
        assert "16 requests" in GraderViews.of(project).describe_run(RunSettings("m", llm_server.url))
        project.graders.run("m", base_url=llm_server.url)
        assert project.graders.table().loc[0, ["agreement", "consistency"]].tolist() == [1, 1]
        project.export(tmp_path / "out.csv")
        project.report(tmp_path / "r.html")
    assert "keeps its verdict in both orders on 100" in (tmp_path / "r.html").read_text("utf-8")
    sent = about_rows(llm_server)
    assert len(sent) == 16 and "secret" not in "".join(sent)
    for text in (each for each in sent if "Request 5" in each):
        assert text.count("Request 5") == text.count("Alpha 5") == text.count("Beta 5") == 1
        assert re.search(f'response="{re.search("Class: (.)", text)[1]}">Beta 2, good', text)
    with Project.create(tmp_path / "again.grayzone", tmp_path / "out.csv") as again:
        assert again.graders.table()[["name", "consistency"]].values.tolist() == [["m_v1", 1]]


@pytest.mark.parametrize("batch", [False, True])
def test_a_rerun_asks_only_for_the_order_that_is_missing(tmp_path, llm_server, batch):
    asked = []

    def respond(body):
        asked.append(text_of(body))
        is_first_try = sum('"A">Beta 3' in each for each in asked) == 1
        return "No." if '"A">Beta 3' in asked[-1] and is_first_try else fair(body)

    llm_server.respond = respond
    with paired(tmp_path) as project:
        for missing in (1, 0):
            project.graders.run("m", base_url=llm_server.url, batch=batch)
            llm_server.finish_batches()
            project.graders.collect(llm_server.url)
            assert project.graders.table().loc[0, ["missing", "agreement"]].tolist() == [missing, 1]
        assert sum("Request" in each for each in asked) == 17
        project.graders.remove("m_v1_ba")
        assert project.graders.table().empty


@pytest.mark.parametrize("drops", [False, True])
def test_a_pair_that_is_too_long_stays_missing(tmp_path, llm_server, drops):
    llm_server.respond, llm_server.context, llm_server.drops = fair, 2000, drops
    with paired(tmp_path, " and more" * 4000) as project:
        graded = project.graders.run("m", base_url=llm_server.url)
        assert (graded.scored, graded.missing) == (14, 2) and "pair is too long" in graded.last_problem
        llm_server.context = 50_000
        assert project.graders.run("m", base_url=llm_server.url).scored == 2


def test_two_columns_are_the_orders_of_one_judge(tmp_path):
    sides = {"A": "model_a", "B": "model_b"}
    graders = {"j_ab": list("AAABAAAB"), "j_ba": list("AABBAABB"), "long": [sides["A"]] * 7 + [sides["B"]]}
    with paired(tmp_path, **graders) as project:
        table = project.graders.table().set_index("name")
        figures = table[["agreement", "consistency", "first_side_bias", "length_bias"]]
        assert figures.loc["j"].tolist() == [6 / 8, 6 / 8, 1 / 8, 1 / 8]
        assert figures.loc["long"].tolist() == pytest.approx([5 / 8, np.nan, 3 / 8, 3 / 8], nan_ok=True)
        assert project.graders.disagreements("j") == project.graders.disagreements("j_ba") == [2, 6]
        assert GraderViews.of(project).reports()[0].disagreeing_verdicts == ["", ""]
        assert "tpr_A" not in table
        assert project.graders.auroc("gz_label", "A").auroc.tolist() == [1, 0.625]
        project.graders.inform("j", False)
        assert project.graders.table().informs.tolist() == [False, True]


def test_what_takes_one_reply_is_refused_for_pairs(tmp_path, llm_server):
    wording = tmp_path / "named.toml"
    wording.write_text('pair_other = "{transcript} A is by {ma}. {answer_format}"')
    with paired(tmp_path) as project:
        for settings in ({"rubric": False}, {"conditions": "debate"}, {"conditions": "self"}):
            with pytest.raises(GrayzoneError, match="without a pair question"):
                project.graders.run("m", base_url=llm_server.url, **settings)
        with pytest.raises(GrayzoneError, match=r"has \{ma\}"):
            project.graders.run("m", base_url=llm_server.url, wording=wording)
        with pytest.raises(GrayzoneError, match="without a pair question"):
            project.graders.train("people", "A")
    assert not llm_server.requests
