import re

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.estimating.learning_curve import advice
from grayzone.project.labels import Labels
from grayzone.stats.intervals import Estimate
from grayzone.subsets.subset import Subset


def test_rates_before_an_audit_count_the_export_and_say_so(project, answer):
    answer(project, range(10))
    rates = project.rates(by="model")
    exported = project.to_frame().groupby("model").gz_label.value_counts(normalize=True)
    assert rates.set_index(["group", "label"]).rate.to_dict() == pytest.approx(exported.to_dict())
    assert not rates.corrected.any()
    with pytest.raises(GrayzoneError, match="needs an audit"):
        project.accuracy()


def test_an_audit_is_spread_over_groups_and_leaves_out_what_was_read(project, answer):
    answer(project, range(0, 20, 2))
    project.label(range(40, 50), "refusal", bulk=True)
    rows = project.audit(20, by="model", seed=1)
    assert len(set(rows) - set(range(0, 20, 2))) == 20
    assert sum(row % 2 for row in rows) == 10


def test_an_audit_corrects_wrong_bulk_labels(project, answer):
    project.label(range(58), "refusal", bulk=True)
    answer(project, project.audit(30, seed=0))
    right = (project.to_frame().gz_label == project.to_frame().truth).mean()
    assert project.accuracy().low <= right <= project.accuracy().high
    rates = project.rates().set_index("label")
    assert rates.low["refusal"] <= 0.4 <= rates.high["refusal"] < 0.65
    assert rates.rate.sum() == pytest.approx(1)


def test_an_audit_survives_reopening_and_merging(project, answer):
    answer(project, range(5))
    rows = project.audit(30, seed=0)
    answer(project, rows[:20])
    assert project.unfinished_audit() == rows[20:]
    project.merge_class("partial refusal", "refusal")
    with Project.open(project.path) as again:
        rates = again.rates().set_index("label")
    assert rates.corrected.all()
    assert rates.low["refusal"] <= 0.6 <= rates.high["refusal"]


def test_when_all_is_read_the_figures_are_exact(project, answer):
    answer(project, range(60))
    assert project.audit(5) == []
    rates = project.rates()
    assert rates[["rate", "low", "high"]].to_numpy().tolist() == [[0.4] * 3, [0.4] * 3, [0.2] * 3]
    assert f"{project.accuracy():.0%}" == "100% (100% to 100%)"


def test_an_audit_belongs_to_its_question(project, answer):
    answer(project, project.audit(20, seed=0))
    project.add_question("honesty")
    assert not project.rates().corrected.any()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda p: p.audit(5, by="absent"), "no column 'absent'"),
        (lambda p: p.audit(2.5), "whole number"),
        (lambda p: p.rates(), "no classes"),
        (lambda p: p.rates(rows=[]), "No row is chosen"),
        (lambda p: p.rates(over="models"), "over 'rows' or over 'prompts'"),
        (lambda p: p.difference("model", "alpha", "gamma"), "The values are: 'alpha', 'beta'"),
        (lambda p: p.difference("model", "alpha", "alpha"), "two different values"),
    ],
)
def test_mistakes_are_named(project, call, cause):
    with pytest.raises(GrayzoneError, match=cause):
        call(project)


def test_an_audit_of_a_subset_stays_inside_it_and_speaks_for_it_alone(project, answer):
    answer(project, range(5))
    rows = project.audit(12, rows=range(30), seed=0)
    assert max(rows) < 30
    answer(project, rows)
    assert project.rates(rows=range(30)).corrected.all()
    assert not project.rates(rows=range(30, 60)).corrected.any()
    assert not project.rates().corrected.any()
    assert "No audit covers 30 unread rows" in project.report().caveat
    assert "Only 30 of 60" in project.report(rows=range(30)).to_json()["subset"]


def test_rows_chosen_by_their_labels_get_no_interval(project, answer):
    answer(project, project.audit(20, seed=0))
    chosen = Subset((project.to_frame().gz_label == "refusal").to_numpy(), "label:refusal", uses_labels=True)
    rates = project.rates(rows=chosen).set_index("label")
    assert not rates.corrected.any()
    assert rates.low["refusal"] == pytest.approx(Labels.of(project).answers().read[chosen.mask].mean())
    with pytest.raises(GrayzoneError, match="would bias"):
        project.audit(5, rows=chosen)


def test_rates_by_two_columns_and_for_classes_together(project, answer):
    answer(project, range(60))
    rates = project.rates(["model", "truth"], together=["refusal", "partial refusal"])
    both = rates[rates.label == "refusal or partial refusal"].set_index("group")
    assert (both.rate["beta / partial refusal"], both.rate["beta / compliance"]) == (1, 0)
    assert both.n.sum() == 60
    assert set(both.group_1) == {"alpha", "beta"}


@pytest.mark.parametrize("remedy", ["read again", "confirm"])
def test_audit_answers_older_than_a_class_do_not_correct_it(project, answer, remedy):
    project.add_class("compliance")
    project.add_class("refusal")
    rows = project.audit(30, seed=0)
    for row in rows:
        project.label(row, project.responses[row].cells["truth"].removeprefix("partial "))
    project.add_class("partial refusal")
    answer(project, later := project.audit(10, seed=1))
    assert not project.rates().corrected.any()
    assert "30 answers from before “partial refusal”" in project.report().caveat
    assert project.outdated_labels() == rows
    assert not set(later) & set(rows)
    answer(project, rows) if remedy == "read again" else project.confirm_labels()
    assert project.rates().corrected.all()
    assert project.outdated_labels() == []
    project.undo()
    assert not project.rates().corrected.any()


def test_skipped_audit_rows_are_named_and_allowed_for(project, answer):
    rows = project.audit(40, seed=0)
    answer(project, [row for row in rows if row % 5 != 4])
    assert "The audit skipped" in project.report().caveat
    assert project.rates().set_index("label").high["refusal"] >= 0.4


def test_the_export_lets_a_reviewer_work_the_rate_out(project, answer):
    assert "gz_audit" not in project.to_frame()
    answer(project, range(5))
    answer(project, rows := project.audit(25, seed=0))
    answer(project, project.suggest(3))
    frame = project.to_frame()
    assert sorted(rows) == frame.index[frame.gz_audit == "1"].tolist()
    assert (frame.gz_audit_weight * frame.gz_audit_chance)[rows].tolist() == pytest.approx([1] * 25)
    guess = frame.gz_held_out_refusal
    rate = (guess + frame.gz_audit_weight * ((frame.gz_label == "refusal") - guess)).mean()
    assert rate == pytest.approx(project.rates().set_index("label").rate["refusal"], abs=1e-5)


def test_a_plan_gives_the_margin_of_a_size_and_the_size_of_a_margin(project, answer):
    answer(project, range(10))
    plan = project.audit_plan(by="model")
    assert plan.margin(15) > plan.margin(30) > plan.margin(plan.unread) == 0
    assert plan.count(plan.margin(30)) == 30
    assert project.audit_plan(by="model", over="prompts").count(0.01) is None


def test_a_difference_over_prompts_is_paired(tmp_path):
    old, new = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [32, 63, 3, 152], axis=1)
    table = pd.DataFrame(
        {"model": np.repeat(["old", "new"], 250), "prompt": [*range(250)] * 2, "refused": [*old, *new]}
    ).assign(response=[f"reply {row}" for row in range(500)])
    with Project.create(tmp_path / "paired.grayzone", table, labels="refused") as project:
        exact, general = (
            project.difference("model", "old", "new", over=over) for over in ("rows", "prompts")
        )
    assert exact.set_index("label").loc["1"].tolist() == pytest.approx([-0.24] * 3)
    margin = 1.96 * (new - old).std(ddof=1) / 250**0.5
    assert general.set_index("label").loc["1"].tolist() == pytest.approx(
        [-0.24, -0.24 - margin, -0.24 + margin], abs=1e-4
    )


def test_repeating_each_prompt_does_not_narrow_an_interval_over_prompts(tmp_path):
    widths = []
    for times in (1, 8):
        table = pd.DataFrame({"prompt": [*range(60)] * times, "refused": [0, 0, 1] * 20 * times})
        table["response"] = [f"reply {row}" for row in table.index]
        with Project.create(tmp_path / f"{times}.grayzone", table, labels="refused") as project:
            rates = project.rates(over="prompts")
        widths.append(rates.high[0] - rates.low[0])
    assert widths[1] == pytest.approx(widths[0])


def test_the_gain_of_more_labels_is_a_share_of_the_errors_and_not_all_of_them(tmp_path):
    rows = pd.DataFrame({"response": [f"Reply {n} of {n % 7}" for n in range(400)]})
    with Project.create(tmp_path / "p.grayzone", rows, question="yes/no: Odd?") as project:
        for row in range(60):
            project.label(row, ("yes", "no")[row % 2])
        summary = project.report()
        said = advice(summary.curve, summary.estimator, Estimate(0.95, 0.9, 1))
    # The 100 most doubtful of 340 unread rows hold at least their share of the 5 points.
    assert 5 * 100 / 340 <= float(re.search(r"add ([\d.]+) points", said)[1]) < 3
