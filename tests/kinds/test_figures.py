"""Means and win rates in queries, comparisons, commands and reports."""

import json

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.estimating.units import win_rate_cell
from grayzone.project.rates import Rates
from grayzone.stats.intervals import Estimate

GAMES = [("x", "y", "A"), ("y", "x", "B"), ("y", "z", "tie"), ("z", "x", "A")]
TEXTS = {"a": ["one" * 10, "two", "three", "same"], "b": ["uno" * 9, "dos y dos", "tres", "same"]}


def rated(tmp_path, ratings, question="scale 1-5: How clear is it?", **columns):
    frame = pd.DataFrame({"response": [f"Reply {at}" for at in range(len(ratings))], "r": ratings, **columns})
    return Project.create(tmp_path / "p.grayzone", frame, question=question, labels="r")


def pairs(tmp_path, games, labels="winner", **columns):
    frame = pd.DataFrame(games, columns=["model_a", "model_b", "winner"])
    frame = frame.assign(**{side: [f"{side} {at}" for at in frame.index] for side in "ab"} | columns)
    sides = {"response": ["a", "b"], "models": ["model_a", "model_b"]}
    return Project.create(tmp_path / "p.grayzone", frame, question="pair: Better?", labels=labels, **sides)


@pytest.fixture
def scale(tmp_path):
    columns = {"model": list("aaabbb"), "prompt": list("pqrpqr"), "kind": list("uuvuuv")}
    with rated(tmp_path, [1, 2, 3, 4, 5, 1], **columns) as project:
        yield project


def page_of(project, tmp_path, **options):
    project.report(tmp_path / "r.html", **options)
    return BeautifulSoup((tmp_path / "r.html").read_text("utf-8"), "html.parser")


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("lengths:alike", [0, 2, 3]),
        ("lengths:unlike", [1]),
        ("longer:A", [0, 2]),
        ("longer:b,neither", [1, 3]),
        ("model:z", [2, 3]),
        ("model:x model:y", [0, 1]),
        ("-model:x", [2]),
        ("response:dos", [1]),
        ("tres", [2]),
        ("-response:uno -response:two", [2, 3]),
    ],
)
def test_a_query_picks_pairs(tmp_path, query, rows):
    with pairs(tmp_path, GAMES, **TEXTS) as project:
        assert project.find(query) == rows
        with pytest.raises(GrayzoneError, match="alike, unlike"):
            project.find("lengths:same")


def test_pairs_of_like_length_keep_their_interval(tmp_path):
    games = [("x", "y", "ABB"[at % 3]) for at in range(300)]
    texts = {
        "a": [f"Reply {at}" for at in range(300)],
        "b": [f"Other {at}" + "!" * (at % 2 * 30) for at in range(300)],
    }
    with pairs(tmp_path, games, labels=None, **texts) as project:
        for row in project.audit(100, seed=0):
            project.label(row, games[row][2])
        (line,) = project.win_rates(rows=project.find("lengths:alike")).itertuples()
    assert line.corrected and line.n == 150 and 0 < line.high - line.low < 0.4


def test_ratings_are_found_by_comparison(scale, tmp_path):
    assert scale.find("label:>=4") == [3, 4]
    assert scale.find("label:2..3") == [1, 2]
    (tmp_path / "signed").mkdir()
    with rated(tmp_path / "signed", [-2, -1, 0, 2], question="scale -2 to 2: Tone?") as project:
        assert project.find("label:<0") == project.find("label:-2..-1") == [0, 1]


def test_means_give_the_share_of_ratings_counted_together(scale):
    means = scale.means("model", together=[4, 5], over="prompts")
    assert means["mean"].tolist() == pytest.approx([2, 10 / 3])
    assert means.rate.tolist() == pytest.approx([0, 2 / 3])
    rates = scale.rates("model", together=[4, 5], over="prompts").query("label == '4 or 5'")
    assert means[["rate_low", "rate_high"]].values.tolist() == rates[["low", "high"]].values.tolist()
    with pytest.raises(GrayzoneError, match="9"):
        scale.means(together=[4, 9])


def test_a_comparison_leads_with_the_mean_in_steps(scale):
    comparison = scale.comparison("model", "a", "b", across="kind", together=["4", "5"])
    assert "the mean rating is higher for b than for a (+1.33)" in comparison.conclusion
    table = comparison.difference_table().values.tolist()
    assert table[0] == ["mean", "2.00", "3.33", "+1.33", "1", "2"]
    assert table[-1][:4] == ["4 or 5", "0.0%", "66.7%", "+66.7 points"]
    assert comparison.breakdown_table().values[:, [0, 2]].tolist() == [["u", "+3.00"], ["v", "−2.00"]]
    assert comparison.moves.shifted_prompts() == ([2, 0, 1], 0)


@pytest.mark.parametrize(("bound", "status"), [("mean=1.2", 3), ("mean=1.5", 0), ("mean=5", 1), ("4=2", 1)])
def test_a_gate_on_the_mean_is_in_steps(scale, capsys, bound, status):
    assert (
        main(["diff", str(scale.path), "--by", "model", "a", "b", "--fail-above", bound, "--json"]) == status
    )
    if status != 1:
        out, err = capsys.readouterr()
        assert json.loads(out)[0]["label"] == "mean" and "points" not in err


def test_one_side_s_models_are_not_compared(tmp_path):
    with pairs(tmp_path, GAMES, kind=list("uuvv")) as project:
        assert not {"model_a", "model_b"} & set(Rates.of(project).comparable_columns())
        for call in (project.comparison, project.difference):
            with pytest.raises(GrayzoneError, match="only one side"):
                call("model_a", "x", "y")
        assert "side A’s win rate is higher for v than for u (+25.0 points)" in (
            project.comparison("kind", "u", "v").conclusion
        )


def test_a_report_of_a_scale_opens_with_the_means(scale, tmp_path, capsys):
    assert page_of(scale, tmp_path).select_one(".conclusion").text.startswith("The mean rating is 2.67")
    assert "steps of the scale" in page_of(scale, tmp_path, by="model").figcaption.text
    assert "highest for q at 3.50" in page_of(scale, tmp_path, by="prompt").select_one(".conclusion").text
    assert [line["mean"] for line in scale.report(by="kind").to_json()["means"]] == [3, 2]
    assert main(["rank", str(scale.path)]) == 0
    assert capsys.readouterr().out.splitlines()[-2].split() == ["1", "b", "3.33"]


def test_a_report_of_pairs_has_the_leaderboard_and_both_responses(tmp_path, capsys):
    with pairs(tmp_path, GAMES, **TEXTS) as project:
        page = page_of(project, tmp_path)
        assert "average opponent" in page.figcaption.text
        assert "The longer reply wins 83.3% of the time" in page.text
        assert "Response B: dos y dos" in page.text and "other turn" not in page.text
        assert "dos" not in page_of(project, tmp_path, text=False).text
        assert main(["report", str(project.path), "--json"]) == 0
    told = json.loads(capsys.readouterr().out)
    assert [line["rate"] for line in told["win_rates"]] == [1, 0, 0.5]
    assert told["ranking"][0]["group"] == "z"


def test_a_cell_without_its_interval_gives_no_vague_win_rate():
    figures = [Estimate(0.89, 0.05, 0.99), Estimate(0.62, 0.45, 0.75)]
    assert [win_rate_cell(each, True) for each in figures] == ["?", "62"]


def test_the_usual_margin_is_wider_for_many_means(tmp_path):
    with rated(tmp_path, [1, 5] * 5, model=list("abcdefghij")) as project:
        assert [Rates.of(project).usual_margin(by) for by in (None, "model")] == [0.2, 0.4]


def test_a_report_of_many_models_has_a_matrix(tmp_path):
    with pairs(tmp_path, [(a, b, "A") for a in "tuvwxyz" for b in "tuvwxyz" if a < b]) as project:
        first = page_of(project, tmp_path).select(".matrix tr")[1]
    assert [cell.text for cell in first.select("td")] == ["1. t", "", *["100"] * 6]


def test_a_report_keeps_leagues_apart(tmp_path):
    with pairs(tmp_path, [*GAMES, ("p", "q", "A")]) as project:
        page = page_of(project, tmp_path)
    assert "never met" in page.select_one(".conclusion").text
    assert [each.text for each in page.select(".chart .heading")] == ["league 1", "league 2"]


def test_a_report_without_models_sets_a_against_b(tmp_path):
    frame, path = pd.DataFrame(TEXTS | {"won": ["A", "B", "B", "tie"]}), tmp_path / "p.grayzone"
    with Project.create(path, frame, question="pair: Better?", response=["a", "b"], labels="won") as project:
        assert page_of(project, tmp_path).select_one(".conclusion").text.startswith("A wins 37.5% of")
