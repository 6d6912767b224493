import json

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.project.audits import Auditing
from grayzone.project.labels import Labels
from grayzone.project.predictions import Predictions
from grayzone.project.rubrics import Rubrics

PHRASES = {"late": "It ships next year.", "rude": "Figure it out yourself.", "price": "That costs $9,999."}
RATES = {"a": (0.1, 0.7, 0.2), "b": (0.1, 0.3, 0.2)}


def runs():
    random = np.random.default_rng(0)
    lines = []
    for model, rates in RATES.items():
        for at in range(150):
            tags = [tag for tag, rate in zip(PHRASES, rates, strict=True) if random.random() < rate]
            said = [f"Order {at} is noted by {model}.", *(PHRASES[x] for x in tags if random.random() < 0.85)]
            lines.append((model, "xy"[at % 2], f"Where is order {at}?", " ".join(said), tags))
    frame = pd.DataFrame(lines, columns=["model", "shop", "prompt", "response", "tags"])
    return frame, frame.pop("tags")


FRAME, TRUTH = runs()
HAS = pd.DataFrame({tag: [tag in own for own in TRUTH] for tag in PHRASES})


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "p.grayzone", FRAME, question="tags: What went wrong?") as project:
        for tag in PHRASES:
            project.add_class(tag, definition=f"It is {tag}.")
        yield project


@pytest.fixture
def audited(project):
    for row in project.auditing(by="model", most=80, seed=0):
        project.label(row, TRUTH[row])
    return project


def test_a_report_lists_the_tags_by_rate_with_cited_examples(audited, tmp_path, capsys):
    row = [row for row in Labels.of(audited).audits()[0] if "yourself" in FRAME.response[row]][-1]
    audited.cite(row, 2, "Figure it out")
    audited.set_note(row, "<b>curt</b>")
    summary = audited.report(page := tmp_path / "r.html", by="model")
    assert [each.name for each in summary.tags.lines] == list(HAS.mean().sort_values().index[::-1])
    rude = summary.tags.lines[0]
    assert rude.figure.estimate == pytest.approx(HAS.rude.mean(), abs=0.08) and rude.rows[0] == row
    assert [*vars(rude.figure).values()] == audited.rates().iloc[1][["rate", "low", "high"]].tolist()
    assert HAS.rude[rude.rows[: rude.read]].all() and len(rude.rows) > rude.read
    assert summary.tags.sentence.startswith("The most common tag is “rude”")
    text = page.read_text("utf-8")
    for said in "It is rude.", "(assistant):</b> Figure it out", "&lt;b&gt;curt", f"{rude.figure:.1%}":
        assert said in text
    audited.report(page, text=False)
    assert "Figure it" not in page.read_text("utf-8") and "curt" not in page.read_text("utf-8")

    main(["report", str(audited.path), "--json"])
    found = json.loads(capsys.readouterr().out)
    cited = [{"turn": 2, "text": "Figure it out"}]
    assert found["tags"][0]["examples"][0] == {"row": row, "note": "<b>curt</b>", "citations": cited}
    assert list(found["classes"]) == list(PHRASES)
    main(["report", str(audited.path), "--by", "model", "--together", "late", "--together", "price"])
    out = capsys.readouterr().out
    assert (
        "late or price" in out
        and "a (150)" in out
        and f"row {row} · <b>curt</b> · turn 2 “Figure it out”" in out
    )


def test_accuracy_is_of_all_tags_at_once_or_of_one(audited):
    right = (Predictions.of(audited).row_labels().marks == 0) == HAS
    whole = audited.accuracy()
    assert whole.low < right.all(axis=1).mean() < whole.high
    for tag in PHRASES:
        own = audited.accuracy(of=tag)
        assert own.low < right[tag].mean() <= own.high and own.estimate > whole.estimate
    assert audited.report().curve[-1].audited == whole
    plan = audited.audit_plan()
    assert plan.margin(0) > plan.margin(100) > 0


def test_a_later_tag_is_not_measured_and_spoils_no_other(audited, tmp_path):
    before = audited.report()
    audited.add_class("new")
    summary = audited.report(page := tmp_path / "r.html", by="model")
    assert [x.figure for x in summary.tags.lines[:3]] == [x.figure for x in before.tags.lines]
    assert summary.tags.table().rate.iloc[-1] == "not measured" == summary.rate_table().iloc[-1, -1]
    assert "by 80 audit labels" in summary.caveat and "newer than the audit: “new”" in page.read_text("utf-8")
    assert summary.label_counts["hand"] == 80 and not summary.to_json()["corrected"]
    assert "new" not in audited.ranking("model", of="rude").attrs["remarks"][0]
    assert audited.difference("model", "a", "b").corrected.tolist() == [True, True, True, False]
    comparison = audited.comparison("model", "a", "b")
    assert "less “rude”" in comparison.conclusion and comparison.gate("new", 0.1, above=True).is_undecided
    assert comparison.gate("rude", -0.1, above=False).failed and "by chance" in comparison.caveat
    with pytest.raises(GrayzoneError, match="“new”"):
        audited.accuracy()

    for count, row in enumerate(Auditing.of(audited).lacking_tags(every_audit=True)):
        if count == 10:
            assert "Only 10 of the audit’s rows were read for “new”" in audited.report().caveat
        audited.label(row, TRUTH[row])
    assert audited.report().basis.is_sound and audited.rates().corrected.all()


def test_a_redefined_tag_alone_waits_for_confirmation(audited, tmp_path):
    audited.edit_class("late", definition="Later than promised.")
    summary = audited.report(page := tmp_path / "r.html")
    assert [x.name for x in summary.tags.lines if not x.is_measured] == ["late"]
    assert "“late” are older than the definition" in summary.basis.outdated
    assert "The earlier rubric of 80 labels" in page.read_text("utf-8")
    audited.confirm_labels()
    assert audited.report().basis.is_sound


def test_each_tag_has_its_own_moves(project):
    for tags, own in TRUTH.groupby(TRUTH.map(";".join)):
        project.label(own.index, tags or [])
    comparison = project.comparison("model", "a", "b", together=["late", "price"], across="shop")
    has = HAS.assign(**{"late or price": HAS.late | HAS.price})
    for line in comparison.lines:
        first, second = has[line.change.label].to_numpy().reshape(2, -1)
        assert (line.left, line.entered) == ((first & ~second).sum(), (second & ~first).sum())
        assert line.change.difference.estimate == pytest.approx(second.mean() - first.mean())
    assert "gained or lost “rude”" in comparison.moves_note


def test_tags_share_the_audits_weights(audited):
    assert len({id(each.weights) for each in Auditing.of(audited).estimator(None).parts.values()}) == 1


@pytest.mark.parametrize("call", ["report", "accuracy", "audit_plan", "rates"])
def test_figures_need_a_tag(tmp_path, call):
    with Project.create(tmp_path / "p.grayzone", FRAME, question="tags: What went wrong?") as project:
        project.label(0, [])
        with pytest.raises(GrayzoneError, match="has no tags"):
            getattr(project, call)()


def test_the_page_has_a_graders_errors_for_each_tag(tmp_path):
    frame = FRAME.assign(judge=np.where(HAS.rude, "rude", np.where(HAS.late, "late", "none")))
    with Project.create(tmp_path / "p.grayzone", frame, question="tags: What went wrong?") as project:
        for tag in PHRASES:
            project.add_class(tag)
        project.graders.add_column("judge")
        for row in project.auditing(most=40, seed=0):
            project.label(row, TRUTH[row])
        project.report(page := tmp_path / "r.html")
    text = " ".join(page.read_text("utf-8").split())
    assert text.count("<h3>judge</h3>") == 1 and "<td>rude</td> <td>40</td><td>100% (" in text
    assert '<td>price</td> <td colspan="5">It has no opinion on this tag.' in text


def test_a_tie_makes_no_tag_late_and_labelers_agree_by_tag(audited, tmp_path):
    row = Labels.of(audited).audits()[0][0]
    audited.labeler = "second"
    audited.label(row, set(TRUTH[row]) ^ {"late"})
    summary = audited.report(page := tmp_path / "r.html")
    assert not summary.basis.late_tags and "Ties leave the audit 1 row short" in summary.caveat
    assert [each.tag for each in summary.team.pairs] == list(PHRASES)
    assert "<th>tag</th><th>labeler</th>" in page.read_text("utf-8")


def test_the_yeses_of_a_kept_tag_are_no_audit(project):
    rows = project.audit(40, seed=0)
    Rubrics.of(project).keep_tags({"early": ("", [rows[30]])})
    for row in rows[:30]:
        project.label(row, TRUTH[row])
    assert not project.report().basis.late_tags
    Rubrics.of(project).keep_tags({"new": ("", rows[:6])})
    summary = project.report()
    assert summary.basis.late_tags == (("new", 0),) and summary.basis.audited == 30
    for row in rows[6:30]:
        project.label(row, TRUTH[row])
    assert project.report().basis.is_sound
