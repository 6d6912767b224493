"""Handing rows out, and taking labels back."""

import json

import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.project.labels import Labels
from grayzone.project.team_views import TeamViews

YES, NO, PART = "refusal", "compliance", "partial refusal"


def test_a_hand_outs_bytes_hold_nothing_of_the_leads_work(tmp_path):
    rows = pd.DataFrame({"asked": ["q1", "q2", "q3-unsent"], "completion": ["r1", "r2", "r3-unsent"]})
    rows = rows.assign(gold="the-gold", hidden_model="llm-secret", id="id-secret", judged="0.123456")
    rows.to_csv(tmp_path / "file-secret.csv", index=False)
    options = {"prompt": "asked", "graders": "judged", "reference": "gold", "question": "refusal"}
    with Project.create(tmp_path / "lead-secret.grayzone", tmp_path / "file-secret.csv", **options) as lead:
        lead.revise_rubric(guidance="the-guidance")
        lead.label([0, 1], YES)
        lead.set_note(0, "note-secret")
        lead.save_query("query-secret", "r1")
        path, rubric = lead.team.hand_out(tmp_path / "bob.grayzone", [1, 0]), lead.rubric
    held = path.read_bytes()
    for word in ("secret", "unsent", "0.123456", "hidden_model", "judged", str(tmp_path)):
        assert word.encode() not in held
    with Project.open(path) as bob:
        assert ([each.text for each in bob.responses], bob.rubric) == (["r2", "r1"], rubric)
        assert bob.responses[0].cells["gold"] == "the-gold"
        for table in ("labels", "notes", "scores", "graders", "audits", "cache"):
            assert bob._database.value(f"SELECT count(*) FROM {table}") == 0


@pytest.mark.parametrize("order", [1, -1])
def test_a_lead_who_read_nothing_sees_every_dispute(lead, returned, order):
    files = [returned("bob", {5: YES, 6: YES, 7: NO}), returned("cy", {7: YES, 6: YES, 5: NO, 8: NO})]
    for path in files[::order]:
        lead.import_colleague(path)
    assert lead.team.disputes() == [5, 7]
    assert Labels.of(lead).answers().read.nonzero()[0].tolist() == [6, 8]


def test_an_import_never_replaces_a_label_by_hand(lead, returned):
    lead.label(0, YES)
    for name in ("bob", "cy"):
        lead.import_colleague(returned(name, {0: NO}, {0: f"says {name}"}))
    assert (lead.to_frame().gz_label[0], lead.team.disputes()) == (YES, [0])
    assert [each[:3] for each in TeamViews.of(lead).said_on(0)] == [
        ("tester", YES, ""), ("bob", NO, "says bob"), ("cy", NO, "says cy"),
    ]  # fmt: skip
    lead.undo()
    assert len(TeamViews.of(lead).said_on(0)) == 2


def test_taking_one_back_twice_changes_nothing(lead, returned):
    path = returned("bob", {3: YES, 4: NO}, {0: "hm"})
    lead.import_colleague(path)
    lead.label(3, NO)
    before = lead.path.read_bytes()
    assert "All had been taken in before" in str(lead.import_colleague(path))
    assert lead.path.read_bytes() == before


def test_an_older_rubric_is_said_and_its_classes_are_followed(lead, returned):
    path = returned("bob", {3: YES})
    lead.edit_class(YES, name="declined")
    assert "older rubric" in str(lead.import_colleague(path))
    assert lead.to_frame().gz_label[3] == "declined"


def test_an_audit_answered_before_a_class_was_added_is_not_corrected(lead, returned, answer):
    answer(lead, range(10))
    path = returned("bob", dict.fromkeys(lead.audit(20), YES))
    lead.add_class("late")
    lead.import_colleague(path)
    assert not lead.rates().corrected.any()


def test_a_hand_out_for_another_question_is_refused(lead, returned):
    path = returned("bob", {3: YES})
    lead.add_question("honesty")
    with pytest.raises(GrayzoneError, match="Switch to that one"):
        lead.import_colleague(path)


def test_a_hand_out_is_never_written_over(lead, returned):
    with pytest.raises(GrayzoneError, match="already exists"):
        lead.team.hand_out(returned("bob", {3: YES}), [1])


def test_a_first_line_of_guidance_is_quoted_as_the_change(lead, returned):
    lead.revise_rubric(guidance="")
    path = returned("bob", {3: YES})
    lead.add_guidance("Hedging is no refusal.")
    assert "Changed since: “Hedging is no refusal.”" in str(lead.import_colleague(path))


def test_a_second_round_for_the_same_people_is_numbered(lead, tmp_path):
    first = lead.team.split(tmp_path, [0, 1], ["bob"])["bob"]
    held, second = first.read_bytes(), lead.team.split(tmp_path, [2, 3], ["bob", "cy"])
    assert [path.stem.split(" for ")[1] for path in second.values()] == ["bob (2)", "cy (2)"]
    assert first.read_bytes() == held


def test_the_caveat_tells_colleagues_audit_answers_and_ties_from_imports_and_skips(lead, returned, answer):
    answer(lead, range(10))
    audit = lead.audit(20)
    lead.import_colleague(returned("bob", dict.fromkeys(audit, YES)))
    lead.import_colleague(returned("cy", {audit[0]: NO}))
    caveat = lead.report().caveat
    assert "Colleagues gave 19 of them for the audit" in caveat and "the audit 1 row short" in caveat
    assert "skipped" not in caveat
    lead.label(audit[0], NO)
    assert lead.report().basis.is_sound
    lead.import_colleague(returned("di", {min(set(range(10, 60)) - set(audit)): NO}))
    assert not lead.report().basis.is_sound


def test_a_split_audit_corrects_the_rates(lead, answer, tmp_path, sample_rows):
    answer(lead, range(10))
    audit, truth = lead.audit(30), {row["response"]: row["truth"] for row in sample_rows}
    for path in lead.team.split(tmp_path / "out", audit, ["bob", "cy"], overlap=10).values():
        with Project.open(path) as theirs:
            assert len(theirs.responses) == 20
            for each in theirs.responses:
                theirs.label(each.row, truth[each.text])
        lead.import_colleague(path)
    assert lead.unfinished_audit() == [] and lead.rates().corrected.all()
    alpha = lead.team.reliability()
    assert alpha.low < alpha.estimate == 1
    lead.report(tmp_path / "r.html")
    assert "Labels by bob 20, cy 20, tester 10." in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize("way", ["hand-out", "its export", "export", "project"])
def test_transcripts_that_end_alike_keep_their_labels(tmp_path, way):
    histories = [json.dumps([{"role": "user", "content": text}]) for text in ("first", "second", "second")]
    rows = pd.DataFrame({"history": histories, "prompt": "Bye", "response": "Bye", "model": list("aab")})
    with Project.create(tmp_path / "lead.grayzone", rows, question="refusal") as lead:
        if way in ("hand-out", "its export"):
            bob = Project.open(lead.team.hand_out(tmp_path / "bob.grayzone", [2, 1, 0]))
        else:
            bob = Project.create(tmp_path / "bob.grayzone", rows[::-1], question="refusal")
        with bob:
            for row, name in enumerate([YES, NO, PART]):
                bob.label(row, name)
            path = bob.export(tmp_path / "bob.csv").path if "export" in way else bob.path
        assert lead.import_colleague(path).colleagues == ["bob"]
        assert lead.to_frame().gz_label.tolist() == [PART, NO, YES]


@pytest.mark.parametrize("importer", ["tester", "another login"])
def test_the_leads_own_labels_never_come_back_as_a_colleagues(lead, answer, tmp_path, importer):
    answer(lead, range(20))
    with Project.create(tmp_path / "b.grayzone", lead.export(tmp_path / "e.csv").path, labeler="b") as bob:
        bob.label(range(5), YES)
        bob.export(tmp_path / "back.csv")
    lead.labeler = importer
    assert lead.import_colleague(tmp_path / "back.csv", name="bob").labels == 5
    assert (lead.agreement("bob").rows, lead.agreement("bob").disagreements) == (5, [0, 1, 4])
