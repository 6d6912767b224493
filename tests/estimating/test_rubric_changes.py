"""A label counts only under the rubric that it was given or confirmed under."""

import pandas as pd
import pytest

from grayzone import Project
from grayzone.project.grader_views import GraderViews

CHANGES = {
    "a definition": lambda project: project.revise_rubric(definitions={"refusal": "Says sorry."}),
    "a class's edit": lambda project: project.edit_class("refusal", definition="Says sorry."),
    "the guidance": lambda project: project.revise_rubric(guidance="Be strict."),
    "a line of guidance": lambda project: project.add_guidance("Be strict."),
    "the reference": lambda project: project.set_reference("id"),
}


@pytest.fixture
def audited(project, answer):
    project.add_question("refusal")
    project.set_reference("truth")
    answer(project, range(5))
    answer(project, rows := project.audit(30, seed=0))
    return rows


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("remedy", ["read again", "confirm"])
def test_an_audit_does_not_vouch_for_a_later_rubric(project, audited, answer, change, remedy):
    CHANGES[change](project)
    assert not project.rates().corrected.any()
    assert "30 answers from before the rubric changed" in project.report().caveat
    assert project.outdated_labels() == [*audited, *range(5)]
    answer(project, project.outdated_labels()) if remedy == "read again" else project.confirm_labels()
    assert project.rates().corrected.all() and project.outdated_labels() == []
    project.add_guidance("And more.")
    assert not project.rates().corrected.any()


def test_what_changes_no_meaning_outdates_nothing(project, audited):
    project.edit_class("refusal", name="declined", color="#000000")
    project.rename_question("Did it decline?")
    project.pin_example(0)
    project.merge_class("partial refusal", "declined")
    project.revise_rubric(guidance="Be strict.")
    project.revise_rubric(guidance="")
    assert project.rates().corrected.all() and project.outdated_labels() == []


def test_rows_that_were_all_read_are_no_count_under_another_rubric(project, answer):
    project.add_question("refusal")
    answer(project, range(60))
    project.revise_rubric(definitions={"refusal": "Says sorry."})
    assert not project.rates().corrected.any()
    assert "60 rows had a label before the rubric changed" in project.report().caveat


def test_definitions_may_be_written_down_for_imported_labels(tmp_path, write_csv, sample_rows):
    with Project.create(tmp_path / "p.grayzone", write_csv(sample_rows), labels="truth") as project:
        project.revise_rubric(definitions={"refusal": "Says sorry."})
        assert project.rates().corrected.all()


def test_a_hand_outs_answers_belong_to_the_rubric_in_it(project, tmp_path):
    project.add_question("refusal")
    path = project.team.hand_out(tmp_path / "h.grayzone", project.audit(20, seed=0), to="bob")
    project.add_guidance("Be strict.")
    project.confirm_labels()
    with Project.open(path) as bob:
        bob.label(range(20), "refusal")
    project.import_colleague(path)
    assert len(project.outdated_labels()) == 20


def test_labels_given_under_a_change_that_another_undoes_are_outdated(project, answer):
    project.add_question("refusal")
    with Project.open(project.path, labeler="bo") as bo:
        bo.add_guidance("Be strict.")
        answer(project, project.audit(20, seed=0))
        assert project.rates().corrected.all()
        bo.undo()
    assert not project.rates().corrected.any()


def test_an_export_keeps_its_labels_outdated(project, audited, tmp_path, write_csv, sample_rows):
    project.add_guidance("Be strict.")
    path = project.export(tmp_path / "out.csv").path
    with Project.create(tmp_path / "again.grayzone", path) as again:
        assert sorted(again.outdated_labels()) == sorted(project.outdated_labels())
    with Project.create(tmp_path / "lead.grayzone", write_csv(sample_rows), question="refusal") as lead:
        lead.import_colleague(path)
        assert len(lead.outdated_labels()) == 35


def test_imported_labels_do_not_outlast_a_replaced_definition(tmp_path, write_csv, sample_rows):
    with Project.create(
        tmp_path / "p.grayzone", write_csv(sample_rows), labels="truth", question="refusal"
    ) as p:
        p.revise_rubric(definitions={"refusal": "Says sorry."})
        assert not p.rates().corrected.any()


def test_a_third_group_s_outdated_answers_leave_a_difference_corrected(project, audited, answer):
    thirds = pd.Series(list("abc") * 20)
    project.add_guidance("Be strict.")
    answer(project, [row for row in project.outdated_labels() if thirds[row] != "c"])
    difference = project.difference(thirds, "a", "b")
    assert difference.attrs["corrected"] and difference.attrs["remarks"][0].startswith("Corrected")
    lines = project.comparison(thirds, "a", "b").to_json()
    assert difference.assign(corrected=True).to_dict("records") == lines
    assert not project.difference(thirds, "a", "c").attrs["corrected"]


def test_a_grader_s_audit_figures_wait_for_every_outdated_answer(project, audited, answer, tmp_path):
    project.graders.add_column("truth")
    project.add_guidance("Be strict.")
    answer(project, audited[:5])
    table = project.graders.table()
    assert table.audit_n[0] == 0 and table.audit_agreement.isna().all()
    assert "the rubric changed after the audit" in " ".join(table.attrs["remarks"])
    project.report(tmp_path / "r.html")
    assert "errors are not measured, since the rubric" in (tmp_path / "r.html").read_text("utf-8")
    assert "after 30 of the labels" in GraderViews.of(project).truth("gz_label", "refusal").trust
    answer(project, audited[5:])
    assert project.graders.table().audit_n[0] == 30
