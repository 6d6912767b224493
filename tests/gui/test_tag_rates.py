import pandas as pd
import pytest

from grayzone import Project

TAGS = {"late": "It ships next year.", "rude": "Figure it out yourself."}
TRUTH = [["late"] * (at % 5 == 0) + ["rude"] * (at % 3 != 0) for at in range(120)]
FRAME = pd.DataFrame(
    {
        "model": "ab"[at // 60],
        "prompt": f"Order {at % 60}?",
        "response": " ".join([f"Noted {at}.", *map(TAGS.get, own)]),
    }
    for at, own in enumerate(TRUTH)
)


@pytest.fixture
def opened(app, tmp_path):
    Project.create(tmp_path / "p.grayzone", FRAME, question="tags: What went wrong?").close()
    return app.open(tmp_path / "p.grayzone")


def add_tags(app, *names):
    with app.session.editing() as project:
        for name in names:
            project.add_class(name)
    app.settle()


def rates(tab):
    return {tab.chart.item(at, 0).text(): tab.chart.item(at, 2).text() for at in range(tab.chart.rowCount())}


def test_without_tags_the_tab_leads_to_the_notes(opened):
    opened.press("Return", "Ctrl+2")
    opened.click(opened.workspace.rates.content.placeholder.button)
    opened.wait(lambda: opened.tab.notes.built and opened.tab.notes.content.isVisible())


def test_one_audit_measures_all_tags_and_a_later_one_is_read_for(opened):
    add_tags(opened, *TAGS)
    opened.click(opened.workspace.audit_offer.audit)
    opened.settle()
    read = []
    for _ in range(15):
        read.append(opened.row)
        opened.press(*(str(1 + list(TAGS).index(tag)) for tag in TRUTH[opened.row]), "Return")
    opened.workspace.checks.finish_audit()
    opened.settle()
    tab = opened.workspace.rates.content
    before = rates(tab)
    assert tab.isVisible() and list(before) == ["rude", "late"] and all(" to " in x for x in before.values())

    add_tags(opened, "new")
    assert rates(tab) == before | {"new": "not measured"}
    assert tab.standing.read_for_tags.text() == "Read 15 responses for the new tag"
    opened.click(tab.standing.read_for_tags)
    for row in read:
        assert opened.row == row
        opened.press("Return")
    opened.settle()
    after = rates(tab)
    assert " to " in after.pop("new") and after == before and not tab.standing.read_for_tags.isVisible()


def test_a_tag_opens_its_cited_examples_also_by_model(opened):
    add_tags(opened, *TAGS)
    with opened.session.editing() as project:
        for row, tags in enumerate(TRUTH):
            project.label(row, tags)
        project.cite(95, 2, "It ships")
    opened.press("Ctrl+2")
    tab = opened.workspace.rates.content
    tab.grouping.first.setCurrentIndex(tab.grouping.first.findData("model"))
    opened.settle()
    assert [tab.chart.item(1, at).text() for at in range(3)] == ["20%"] * 3
    opened.click(tab.chart.viewport(), tab.chart.visualItemRect(tab.chart.item(1, 2)).center())
    assert opened.row == 95 and sorted(opened.tab.scope.selection) == list(range(60, 120, 5))


def test_the_compare_tab_has_each_tags_moves_and_takes_tags(opened):
    add_tags(opened, *TAGS)
    with opened.session.editing() as project:
        for row, tags in enumerate(TRUTH):
            project.label(row, ["rude"] if row == 65 else tags)
    opened.press("Ctrl+3")
    tab = opened.workspace.compare.content
    opened.settle()
    tab.changes.chosen.emit(0, 0)
    opened.settle()
    assert "1 gained or lost “late”" in tab.moves_note.text() and tab.pairs.listed.rows == [5]
    opened.press("Right", "1", "Return")
    assert opened.session.answers.name_of(65) == "late;rude"
