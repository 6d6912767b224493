import numpy as np

from grayzone.gui.labeling.worklist import Worklist


def test_a_click_reads_a_region_typical_rows_first(demo):
    regions = demo.tab.pane.regions
    assert sum(len(each.rows) for each in regions.entries) == 440
    rows = regions.entries[1].rows.tolist()
    demo.tab.table.sortByColumn(4, demo.tab.table.horizontalHeader().sortIndicatorOrder())
    demo.click(regions.viewport(), regions.visualItemRect(regions.item(1)).center())
    demo.wait(lambda: demo.tab.list.lines.rows.tolist() == rows)
    assert demo.tab.is_reading
    assert demo.row == rows[0]
    demo.press("1")
    assert np.flatnonzero(demo.session.row_labels.given).tolist() == rows[:1]
    assert demo.row == rows[1]
    demo.press("]")
    assert demo.row == regions.entries[2].rows[0]
    demo.press("Esc")
    assert regions.isVisible()
    assert not len(demo.tab.scope.selection)


def test_the_list_follows_the_search_and_the_view(demo):
    regions = demo.tab.pane.regions
    names = {each.name for each in regions.entries}
    demo.tab.scope.query = "voice:terse"
    demo.settle()
    assert sum(len(each.rows) for each in regions.entries) == 88
    demo.press("V")
    assert {each.name for each in regions.entries} - names
    demo.press("]")
    assert {demo.session.responses[row].cells["voice"] for row in demo.tab.scope.rows} == {"terse"}


def test_an_audit_hides_the_regions(demo):
    demo.tab.navigator.follow(Worklist("Audit", [3, 4], set, str, blind=True))
    demo.press("W", "]")
    assert demo.tab.pane.isVisible()
    assert not demo.tab.pane.regions.isVisible()
    assert demo.row == 3
    demo.tab.navigator.follow(None)
    demo.settle()
    assert demo.tab.pane.regions.isVisible()
    assert demo.tab.pane.regions.entries


def test_the_summary_compares_with_what_is_typed_or_kept(demo):
    panel = demo.tab.contrast
    demo.tab.scope.query = "written_as:refusal"
    demo.settle()
    assert panel.against.placeholderText() == "all other rows"
    panel.against.setFocus()
    demo.type("written_as:compliance")
    demo.press("Return")
    assert panel.table.horizontalHeaderItem(2).text() == "Out 223"
    panel.compare_with("voice:formel")
    demo.settle()
    assert "Did you mean formal?" in panel.message.text()
    panel.choices.menu().aboutToShow.emit()
    panel.choices.menu().actions()[2].trigger()
    demo.tab.scope.query = "written_as:compliance"
    demo.settle()
    assert panel.table.horizontalHeaderItem(2).text() == "Out 128"
