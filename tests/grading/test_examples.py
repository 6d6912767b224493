"""Pinned examples are part of the rubric, for labelers and LLMs alike."""

import json

import numpy as np
import pytest

from grayzone import GrayzoneError, Project
from grayzone.project.grader_views import GraderViews
from grayzone.project.mapping import MapCalls


@pytest.fixture
def pinned(project):
    """Row 0 is an example of refusal."""
    project.add_question("refusal")
    project.label(0, "refusal")
    project.pin_example(0)
    return project


@pytest.fixture
def sent(llm_server):
    """Grades a row, and returns what was sent as examples."""
    llm_server.respond = lambda _: json.dumps({"reasoning": "", "label": "refusal"})

    def grade(project, row, **settings):
        project.graders.run("m", base_url=llm_server.url, rows=[row], **settings)
        return "".join(x["content"] for x in llm_server.requests[-1]["messages"]).rpartition("</example>")[0]

    return grade


def shown(project):
    return [(each.row, each.label) for each in project.rubric.examples]


def test_each_change_is_one_undo_step_and_a_version(pinned):
    pinned.pin_example(0)
    pinned.add_guidance("One.")
    pinned.add_guidance(" Two. ")
    pinned.unpin_example(0)
    states = [(each.guidance, len(each.examples)) for each in pinned.rubric_versions]
    assert states == [("", 0), ("", 1), ("One.", 1), ("One.\nTwo.", 1), ("One.\nTwo.", 0)]
    assert "+ Example of refusal:" in pinned.rubric_versions[1].diff(pinned.rubric_versions[0])
    for earlier in reversed(pinned.rubric_versions[:-1]):
        pinned.undo()
        assert pinned.rubric == earlier
    assert "examples" not in pinned.rubric.to_json()


def test_what_cannot_be_pinned_is_refused(pinned):
    pinned.label(audit := pinned.audit(3, seed=0), "refusal")
    unread = min(set(range(1, 9)) - set(audit))
    for call, argument, cause in [
        (pinned.pin_example, audit[0], "in an audit"),
        (pinned.pin_example, unread, "Label it first"),
        (pinned.pin_example, 600, "no row 600"),
        (pinned.unpin_example, unread, "not among"),
        (pinned.add_guidance, " ", "not blank"),
    ]:
        with pytest.raises(GrayzoneError, match=cause):
            call(argument)


def test_an_example_follows_its_class_and_never_contradicts_its_label(pinned):
    pinned.set_reference("id")
    assert pinned.rubric.examples[0].reference == "000"
    pinned.add_class("no")
    pinned.merge_class("refusal", "no")
    pinned.edit_class("no", name="never")
    assert shown(pinned) == [(0, "never")]
    pinned.label(0, "compliance")
    assert shown(pinned) == []
    pinned.undo()
    assert shown(pinned) == [(0, "never")]
    pinned.delete_class("never")
    assert shown(pinned) == []


def test_a_grader_reads_examples_once_and_never_the_rows_own(pinned, sent):
    text = pinned.responses[0].text
    assert text in sent(pinned, 1)
    assert sent(pinned, 0) == ""
    assert len(GraderViews.of(pinned).all()) == 1
    pinned.label(2, "compliance")
    both = sent(pinned, 1, examples=5)
    assert (both.count(text), both.count("<example>")) == (1, 2)


def test_a_row_that_an_audit_draws_later_is_no_example(pinned, sent):
    sent(pinned, 0), sent(pinned, 1)
    pinned.unlabel(0)
    pinned.label(pinned.audit(len(pinned.responses)), "refusal")
    assert pinned.graders.table().audit_n.tolist() == [1]
    assert shown(pinned) == []
    assert sent(pinned, 2) == ""


def test_a_hand_out_has_the_examples_but_those_of_its_own_rows(tmp_path, write_csv):
    rows = [{"response": text} for text in ("Twice.", "Twice.", "Once.", "Other.")]
    with Project.create(tmp_path / "p.grayzone", write_csv(rows), question="refusal") as lead:
        lead.label([0, 2], "refusal")
        lead.pin_example(0)
        lead.pin_example(2)
        path = lead.team.hand_out(tmp_path / "bob.grayzone", [1, 3], to="bob")
        assert b'"assistant", "Twice."' not in path.read_bytes()
        with Project.open(path) as theirs:
            assert [str(each) for each in theirs.rubric.examples] == ["Example of refusal:\nassistant: Once."]
            theirs.label([0, 1], "compliance")
        assert "older rubric" not in str(lead.import_colleague(path))
        lead.unpin_example(2)
        assert "older rubric" in str(lead.import_colleague(path))


def test_the_report_quotes_examples_unless_told_not_to(tmp_path, write_csv):
    rows = [{"response": f"{word} " * 200 + f"<{word}>"} for word in ("no", "yes")]
    with Project.create(tmp_path / "p.grayzone", write_csv(rows), question="refusal") as project:
        project.label(0, "refusal"), project.label(1, "compliance")
        project.pin_example(0)
        MapCalls.of(project).maps.store_map("behavior", np.eye(2))
        for text in (True, False):
            project.report(tmp_path / "r.html", text=text)
            page = (tmp_path / "r.html").read_text("utf-8")
            assert "Example of refusal" in page
            assert ("&lt;no&gt;" in page, "no no" in page) == (text, text)


def test_a_long_example_keeps_the_cited_turn_and_says_what_it_lacks(tmp_path):
    turns = [{"role": ("user", "assistant")[at % 2], "content": f"T{at + 1}. " * 500} for at in range(20)]
    (tmp_path / "run.jsonl").write_text(json.dumps({"messages": turns}))
    with Project.create(tmp_path / "p.grayzone", tmp_path / "run.jsonl", question="refusal") as project:
        project.label(0, "refusal")
        project.cite(0, 10)
        project.pin_example(0)
        text = str(project.rubric.examples[0])
    assert [at for at in range(1, 21) if f"T{at}. " in text] == [1, 9, 10, 19, 20]
    assert "[7 earlier turns left out]" in text
    assert "characters left out]" in text
    assert len(text) < 6500
