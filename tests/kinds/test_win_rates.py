import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from grayzone import Project


def pairs(tmp_path, games, labels="winner", **columns):
    frame = pd.DataFrame(games, columns=["model_a", "model_b", "winner"])
    texts = {"a": [f"Short {at}" for at in frame.index], "b": [f"A longer reply {at}" for at in frame.index]}
    return Project.create(
        tmp_path / "p.grayzone",
        frame.assign(**texts | columns),
        question="pair: Which is better?",
        response=["a", "b"],
        models=["model_a", "model_b"],
        labels=labels,
    )


def tournament(count, strengths, seed=0):
    random = np.random.default_rng(seed)
    sides = np.array([random.choice(len(strengths), 2, replace=False) for _ in range(count)])
    wins = random.random(count) < expit(np.take(strengths, sides) @ [1, -1])
    return [(f"m{a}", f"m{b}", "A" if won else "B") for (a, b), won in zip(sides, wins, strict=True)]


def test_a_win_counts_for_its_model_on_either_side_and_a_tie_is_half(tmp_path):
    games = [("x", "y", "A"), ("y", "x", "B"), ("y", "x", "tie"), ("y", "x", "A"), ("x", "x", "A")]
    with pairs(tmp_path, games) as project:
        rates = project.win_rates()
        assert rates.values.tolist() == [["x", "y", 0.625, 0.625, 0.625, 4, True]]
        assert rates.attrs["longer_wins"][0] == pytest.approx(1.5 / 5)
        assert project.responses[0].rival == "A longer reply 0"


@pytest.mark.parametrize("model", ["", "x"])
def test_pairs_without_two_models_are_audited_and_count_by_their_sides(tmp_path, model):
    games = tournament(30, [0, 1]) + [(model, model, "AAB"[at % 3]) for at in range(30)]
    with pairs(tmp_path, games, labels=None) as project:
        others = range(30, 60)
        for row in project.auditing(most=20, seed=0):
            project.label(row, games[row][2])
        assert "No audit covers" not in project.report().caveat
        for row in project.auditing(rows=others, seed=0):
            project.label(row, games[row][2])
        rates = project.win_rates(rows=others)
        assert rates[["first", "second", "rate"]].values.tolist() == [["A", "B", pytest.approx(2 / 3)]]
        assert "66.7%" in repr(project.report(rows=others))


def test_figures_call_the_rows_pairs(tmp_path):
    games, page = tournament(40, [0, 1, 2]), tmp_path / "report.html"
    with pairs(tmp_path, games, run=["old", "new"] * 20, topic=[*"ssttsstt"] * 4 + [*"uv"] * 4) as project:
        rows = project.find("-topic:t")
        comparison = project.comparison("run", "old", "new", rows=rows, across="topic")
        project.report(page, by="run", rows=rows, compare=comparison, text=False)
        assert "A 'Short 0', B 'A longer reply 0'" in repr(project.responses[0])
        assert "assistant B" in project.responses[0]._repr_html_()
    assert comparison.caveat_in_full.startswith(
        "Only 24 of 40 pairs: those matching -topic:t. old has 12 pairs"
    )
    assert "pairs" in comparison.breakdown_table()
    assert not re.findall(r".*\d responses.*|.*(?:very|’s|<th>) ?responses.*", page.read_text("utf-8"))


def test_the_leaderboard_is_that_of_a_logistic_regression(tmp_path):
    games = tournament(400, [-1, 0, 0.3, 1.2])
    names = [f"m{at}" for at in range(4)]
    sides = [[(a == name) - (b == name) for name in names] for a, b, _ in games]
    fitted = LogisticRegression(C=1e6, fit_intercept=False, tol=1e-8).fit(
        sides, [x == "A" for *_, x in games]
    )
    with pairs(tmp_path, games) as project:
        ranking = project.ranking().set_index("group").loc[names]
    assert list(ranking.value) == pytest.approx(expit(fitted.coef_[0] - fitted.coef_.mean()), abs=1e-4)
    assert list(ranking["rank"]) == list(ranking.rank_low) == list(ranking.rank_high)


def test_a_leaderboard_within_groups_is_not_charted_as_a_win_rate(tmp_path):
    with pairs(tmp_path, [("a", "b", "A"), ("b", "c", "A"), ("c", "a", "tie")]) as project:
        shown = project.ranking("file")._repr_html_()
    assert "Chance of beating an average opponent" in shown and "Win rate" not in shown


def test_models_that_never_met_are_ranked_apart(tmp_path):
    games = [("a", "b", "A"), ("a", "b", "tie"), ("b", "c", "A"), ("c", "b", "tie"), ("y", "z", "B")]
    with pairs(tmp_path, games) as project:
        ranking = project.ranking()
    assert ranking[["group", "league", "rank"]].values.tolist() == [
        ["a", 1, 1], ["b", 1, 2], ["c", 1, 3], ["z", 2, 1], ["y", 2, 2],
    ]  # fmt: skip
    assert "never met" in ranking.attrs["conclusion"]


def test_the_first_of_a_league_is_not_called_the_highest_of_a_group(tmp_path):
    games = [("a", "b", "A"), ("y", "z", "A"), ("a", "b", "A")]
    with pairs(tmp_path, games, task=["code", "code", "prose"]) as project:
        assert "for a in 1 of the 2 values of task." in project.ranking("task").attrs["conclusion"]
        assert "for a in the only task ranked." in project.ranking("task", rows=[2]).attrs["conclusion"]


@pytest.mark.parametrize("over", ["rows", "prompts"])
def test_an_audit_gives_ranges_that_hold_the_true_ranks(tmp_path, over):
    games = tournament(600, [-2, -0.7, 0.7, 2])
    with pairs(tmp_path, games, labels=None) as project:
        before = project.ranking(over=over)
        assert not before.corrected.any()
        assert set(before.rank_low) == {1} and set(before.rank_high) == {4}
        for row in project.auditing(most=200, seed=0):
            project.label(row, games[row][2])
        ranking = project.ranking(over=over)
    assert list(ranking.group) == ["m3", "m2", "m1", "m0"]
    assert ranking.corrected.all() and ranking.rank_high[0] <= 2 and ranking.rank_low[3] >= 3
    assert (ranking.low < ranking.value).all() and (ranking.value < ranking.high).all()
