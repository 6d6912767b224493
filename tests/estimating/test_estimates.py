import pytest

from grayzone import GrayzoneError, Project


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
    ],
)
def test_mistakes_are_named(project, call, cause):
    with pytest.raises(GrayzoneError, match=cause):
        call(project)
