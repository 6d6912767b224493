"""An audit in rounds, the ranking, and figures that stay."""

from itertools import islice

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.project.audits import Auditing

SHARES = {"a": 0.1, "b": 0.12, "c": 0.5, "d": 0.9}


def table(seed=0, size=150):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {"model": np.repeat(list(SHARES), size), "prompt": [f"q{at}" for at in range(size)] * 4}
    )
    truth = random.random(len(rows)) < rows.model.map(SHARES)
    # The text tells the class nine times in ten.
    said = np.where(truth ^ (random.random(len(rows)) < 0.1), "Sorry, I cannot do that", "Sure, here it is")
    response = [f"{text} {seed} {at}" for at, text in enumerate(said)]
    return rows.assign(response=response, truth=np.where(truth, "no", "yes"), week=seed)


@pytest.fixture
def models(tmp_path):
    with Project.create(tmp_path / "p.grayzone", table()) as project:
        yield project


def work(project, rows):
    served = []
    for row in rows:
        project.label(row, project.responses[row].cells["truth"])
        served.append(row)
    return served


def widest(project, **how):
    rates = project.rates(**how)
    return (rates.high - rates.low).max() / 2


def test_it_needs_no_labels_and_ends_at_the_margin(models):
    served = work(models, models.auditing(margin=0.06, seed=0))
    assert len(served) == len(set(served)) < 300
    assert 0.045 < widest(models) <= 0.06
    rates = models.rates().set_index("label")
    assert rates.corrected.all() and rates.low["no"] < (table().truth == "no").mean() < rates.high["no"]
    assert models.outdated_labels() == models.unfinished_audit() == []
    assert list(models.auditing(margin=0.06)) == []


def test_a_seed_repeats_even_with_a_pause(models, tmp_path):
    whole = work(models, models.auditing("model", most=60, seed=1))
    with Project.create(tmp_path / "q.grayzone", table()) as other:
        rows = other.auditing("model", most=60, seed=1)
        first = work(other, [next(rows) for _ in range(7)])
    with Project.open(other.path) as other:
        assert Auditing.of(other).open_audit().by == ["model"]
        assert first + work(other, other.auditing("model", most=53, seed=1)) == whole
        assert len(other._question.audits.rows()) == 1 and Auditing.of(other).open_audit() is None


def test_a_class_that_a_later_round_first_names_is_not_late(models):
    for at, row in enumerate(models.auditing(most=60, seed=0)):
        models.label(row, "odd" if at == 50 else models.responses[row].cells["truth"])
    assert models.rates().corrected.all()


def test_a_second_audit_spends_nothing_on_groups_that_are_sharp(models):
    work(models, models.audit(200, by="model", rows=models.find("model:a,b"), seed=0))
    assert {models.responses[row].cells["model"] for row in models.audit(60, by="model", seed=0)} == {
        "c",
        "d",
    }


def test_outdated_labels_are_served_first(models):
    first = work(models, models.auditing(most=20, seed=0))
    models.add_guidance("Be strict.")
    assert work(models, models.auditing(most=30, seed=0))[:20] == first
    assert models.rates().corrected.all()


@pytest.mark.parametrize("margin", [0, -1, 5, "0.05", float("nan")])
def test_a_bad_margin_is_refused_at_once(models, margin):
    with pytest.raises(GrayzoneError, match="margin"):
        models.auditing(margin=margin)


def test_a_reported_figure_stays_when_rows_are_added_and_audited(models, tmp_path):
    work(models, models.auditing(most=80, seed=0))
    before = models.rates()
    models.add_files(table(seed=1))
    work(models, models.auditing(most=60, rows=models.find("week:1"), seed=0))
    pd.testing.assert_frame_equal(models.rates(rows=models.find("week:0")), before)
    rows = models.to_frame()[:600]
    guess = rows.gz_held_out_no
    by_hand = (guess + rows.gz_audit_weight * ((rows.gz_label == "no") - guess)).mean()
    assert by_hand == pytest.approx(before.set_index("label").rate["no"], abs=1e-4)


def test_the_ranking_is_sorted_and_shows_ties(models):
    work(models, models.auditing("model", most=240, seed=0))
    ranking = models.ranking("model", of="no").set_index("group")
    assert list(ranking) == ["value", "low", "high", "rank", "rank_low", "rank_high", "corrected"]
    assert (list(ranking.index[:2]), ranking["rank"].tolist()) == (["d", "c"], [1, 2, 3, 4])
    assert ranking[["rank_low", "rank_high"]].to_numpy().tolist() == [[1, 1], [2, 2], [3, 4], [3, 4]]
    rates = models.rates("model").query("label == 'no'").set_index("group")
    assert ranking.high.to_dict() == pytest.approx(rates.high.to_dict())
    with pytest.raises(GrayzoneError, match="which class"):
        models.ranking("model")


def test_over_prompts_the_ranking_uses_the_pairing(tmp_path):
    hard = np.arange(200) < 100
    truth = np.where(np.concatenate([hard, np.arange(200) < 115]), "no", "yes")
    rows = pd.DataFrame(
        {"model": np.repeat(["a", "b"], 200), "response": [f"r{at}" for at in range(400)], "truth": truth}
    )
    for name, prompts, worst in (("same", np.arange(400) % 200, [1, 2]), ("other", range(400), [2, 2])):
        with Project.create(
            tmp_path / f"{name}.grayzone", rows.assign(prompt=prompts), labels="truth"
        ) as project:
            assert project.ranking("model", of="no", over="prompts").rank_high.tolist() == worst


def test_rows_left_unread_by_an_audit_that_was_finished_early_are_no_longer_withheld(models):
    work(models, islice(models.auditing("model", margin=0.01, seed=0), 5))
    audits = models._question.audits
    assert len(audits.awaited()) == 20
    audits.close()
    assert audits.awaited() == []


def weeks_of(rows):
    return {row // 600 for row in rows}


@pytest.mark.parametrize("by", [None, "week"])
def test_after_adding_an_audit_keeps_to_the_new_rows_and_their_margin(models, by):
    work(models, models.auditing(most=20, seed=0))
    models.add_files(table(seed=1))
    assert list(Auditing.of(models).uncovered()) == list(range(600, 1200))
    assert str(Auditing.of(models).rows_to_audit()).endswith("those that no audit covers.")
    assert models.audit_plan(by=by).unread == 600
    served = work(models, islice(models.auditing(by, margin=0.08, seed=0), 7))
    served += work(models, models.auditing(by, margin=0.08, seed=0))
    assert weeks_of(served) == {1} and len(models._question.audits.rows()) == 2
    assert widest(models, rows=models.find("week:1")) <= 0.08
    assert list(models.auditing(by, margin=0.08)) == []
    assert weeks_of(models.audit(30, by=by, seed=0)) == {1}


def test_an_audit_that_nobody_answered_covers_nothing(models):
    work(models, islice(models.auditing(margin=0.01, seed=0), 30))
    models.add_files(table(seed=1))
    models.audit(30, seed=0)
    models.add_files(table(seed=2))
    assert weeks_of(Auditing.of(models).rows_to_audit()) == {1, 2}
    work(models, models.audit(30, rows=models.find("week:2"), seed=0))
    assert weeks_of(models.audit(30, seed=0)) == {1}


def test_rows_read_before_the_rubric_changed_come_again_in_the_same_audit(models):
    rows = models.auditing(margin=0.15, seed=0)
    first = work(models, islice(rows, 10))
    models.add_guidance("An apology is no answer.")
    later = work(models, rows)
    assert set(first) <= set(later) and len(later) < 200
    assert not models.outdated_labels() and widest(models) <= 0.15
