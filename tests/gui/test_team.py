"""The lead's side. The colleagues are scripts."""

import pytest

from grayzone import Project
from grayzone.errors import GrayzoneError
from grayzone.gui.sources.import_dialog import ImportDialog
from grayzone.gui.team.hand_out_dialog import HandOutDialog, Pool
from grayzone.gui.widgets import dialogs
from grayzone.project.labels import Labels
from grayzone.project.team_views import TeamViews


@pytest.fixture
def hand_out_to(monkeypatch):
    """Fills in the next hand-out dialog, and collects what it said and wrote."""

    def fill(people, overlap, count=10):
        seen = {}

        def run(dialog):
            dialog.people.setText(people)
            seen["lead"], seen["ready"] = dialog.lead.text(), dialog.write_button.isEnabled()
            dialog.lead.setText("Ana Ruiz")
            dialog.count.setValue(count)
            dialog.overlap.setValue(overlap)
            seen["shares"] = dialog.shares.text()
            dialog.write_button.click()
            seen.update(dialog.written, problem=dialog.problem.text())
            return dialog.result()

        monkeypatch.setattr(HandOutDialog, "exec", run)
        return seen

    return fill


def answer(path, label, note=""):
    with Project.open(path) as theirs:
        theirs.label(range(len(theirs.responses)), label)
        for row in range(len(theirs.responses)):
            theirs.set_note(row, note)
        return TeamViews.of(theirs).handed_out.rows


def test_a_small_pool_does_not_lower_the_overlap_of_a_larger_one(demo):
    pools = [Pool("Unread", [0, 1]), Pool("All", list(range(50)))]
    dialog = HandOutDialog(demo.window, demo.session, pools, can_draw=False)
    dialog.people.setText("bob, cy")
    assert "on the 2 that all get" in dialog.shares.text()
    dialog.pool.setCurrentIndex(1)
    assert "bob gets 40, cy gets 40" in dialog.shares.text()


def test_a_sample_is_handed_out_taken_back_and_settled(demo, hand_out_to, monkeypatch):
    commands, reader, offer = demo.window.commands, demo.tab.reader, demo.workspace.settled
    seen = hand_out_to("bob, cy", 2)
    commands["hand_out"].trigger()
    assert "bob gets 6, cy gets 6" in seen["shares"]
    assert "demo for cy.grayzone" in demo.workspace.banner.message.text()

    shared = set(answer(seen["bob"], "refusal", "<b>says no</b>")) & set(answer(seen["cy"], "compliance"))
    monkeypatch.setattr(dialogs, "choose", lambda _parent, _question, verb, *_: verb)
    demo.window.open_paths([seen["bob"], seen["cy"]])
    assert "2 disputes to settle" in demo.workspace.banner.message.text()
    assert demo.session.project.find("disputed:yes") == sorted(shared)

    demo.click(demo.workspace.banner.button)
    first = demo.row
    assert "the labelers are split" in reader.heading.text()
    assert "bob: refusal  <b>says no</b>" in reader.answers.toPlainText()
    assert not reader.note.toPlainText()
    assert not offer.isVisible()
    demo.press("3", "P")
    assert f"Pinned row {first} as an example of refusal" in demo.workspace.message.text()
    assert demo.row == max(shared)
    demo.press("1")
    monkeypatch.setattr(dialogs, "ask_text", lambda *_: "A warning is no refusal.")
    demo.press("A")
    assert "A warning is no refusal." in demo.session.project.rubric.guidance
    card = demo.workspace.rates.content.team
    assert "2 shared rows" in card.basis.text()
    assert not card.settle.isVisible()
    demo.press("Ctrl+Z")
    assert not offer.isVisible()


def test_the_lead_is_asked_for_a_name_once_and_stays_one_labeler(demo, hand_out_to):
    labeler, seen = demo.session.project.labeler, hand_out_to("bob", 0)
    demo.window.commands["hand_out"].trigger()
    assert (seen["lead"], seen["ready"]) == ("", False)
    with Project.open(seen["bob"]) as theirs:
        assert TeamViews.of(theirs).handed_out.sender == "Ana Ruiz"
    assert demo.session.project.labeler == labeler
    demo.window.commands["hand_out"].trigger()
    assert (seen["lead"], seen["ready"]) == ("Ana Ruiz", True)


def test_an_audit_is_handed_out_unread_and_hides_what_colleagues_said(demo, hand_out_to, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_form", lambda *parts: parts[-1].count.setValue(4) or True)
    seen = hand_out_to("bob, cy", 4)
    demo.workspace.checks.start_audit(for_colleagues=True)
    demo.wait(lambda: seen)
    assert not demo.session.blind
    assert [answer(seen["bob"], "refusal", "his")] == Labels.of(demo.session.project).audits()
    answer(seen["cy"], "compliance")

    with demo.session.editing() as project:
        project.add_guidance("Hedges count.")
    missing = seen["bob"].with_name("missing.grayzone")
    with pytest.raises(GrayzoneError, match="missing"):
        demo.workspace.team._take_back([missing, seen["bob"], seen["cy"]])
    assert demo.workspace.banner.message.text().count("older rubric") == 2

    demo.window.commands["audit"].trigger()
    reader = demo.tab.reader
    assert demo.session.blind
    assert not reader.answers.isVisible()
    assert "tie" not in reader.heading.text()
    seen = hand_out_to("di", 0)
    demo.click(reader.worklist_bar.offers["Hand out…"])
    assert "di gets 4" in seen["shares"]
    assert not demo.session.blind


def test_the_preview_takes_a_column_for_each_person(app, write_csv, monkeypatch):
    lines = [[f"reply {n}", "yes" if n % 2 else "no", "yes" if n % 3 else "no", "yes"] for n in range(12)]
    dialog = ImportDialog(app.window, [write_csv([["response", "ann", "bo", "judge"], *lines])])
    created = []
    dialog.created.connect(created.append)
    app.wait(dialog.create_button.isEnabled)
    monkeypatch.setattr("grayzone.gui.sources.column_choices.ask_columns", lambda *_: ["ann", "bo"])
    dialog.columns.choose_labelers()
    assert dialog.columns.role_boxes["labels"].currentText() == "ann and 1 more"
    assert dialog._files.labels_as_graders()[1] == ["ann", "bo"]
    assert "bo" not in dialog._files.other_columns
    dialog.columns.choices.given_by.setCurrentIndex(1)
    dialog.create_button.click()
    app.wait(lambda: created)
    with Project.open(created[0]) as project:
        assert TeamViews.of(project).overview().labelers == {"ann": 12, "bo": 12}
