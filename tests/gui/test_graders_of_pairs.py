import pandas as pd

from grayzone import Project
from grayzone.gui.grading.dialogs import GradeDialog
from grayzone.gui.grading.wordings import WordingEditor


def test_the_table_and_the_dialogs_follow_the_kind_of_question(app, tmp_path):
    columns = {"a": list("wxyz"), "b": "Longer", "won": list("AABB"), "j_ab": "A", "j_ba": list("ABBB")}
    asked = {"question": "pair: Better?", "labels": "won", "graders": ["j_ab", "j_ba"]}
    Project.create(tmp_path / "p.grayzone", pd.DataFrame(columns), response=["a", "b"], **asked).close()
    app.open(tmp_path / "p.grayzone")
    app.window.commands["page_Graders"].trigger()
    app.settle()
    page = app.workspace.graders.content.rubric
    table = page.table

    def titles():
        return [table.horizontalHeaderItem(at).text() for at in range(table.columnCount())]

    assert (table.rowCount(), table.item(0, 0).text()) == (1, "j")
    assert table.item(0, titles().index("Keeps verdict")).text().startswith("25%")
    assert "it flipped" in page.disagreements.list.item(0).text()
    assert not page.disagreements.relabel.isVisible() and not page.debate_button.isVisible()
    dialog = GradeDialog(app.window, app.session, [])
    assert [box.text() for box in dialog.conditions if box.isEnabled()] == ["other", "other-blind"]
    dialog.reject()
    editor = WordingEditor(app.window, app.session.project)
    assert 'response="B">Longer' in editor.preview.toPlainText()
    editor.reject()
    with app.session.editing() as project:
        project.add_question("scale 1-5: How alike?")
    app.settle()
    assert titles()[2:] == ["Rank correlation, tuning", "Bias, tuning", "Rank correlation, audit"]
