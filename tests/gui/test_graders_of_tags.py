import pandas as pd

from grayzone import Project
from grayzone.gui.grading.dialogs import GradeDialog
from grayzone.gui.grading.tab import AUROC_PAGE


def test_each_tag_has_its_figures_disagreements_and_threshold(app, tmp_path):
    truth = ["rude;late", "rude", "late", "none"]
    frame = pd.DataFrame({"response": list("wxyz"), "judge": ["rude;late", "rude;late", "late", "none"]})
    with Project.create(
        tmp_path / "p.grayzone", frame, question="tags: Wrong?", graders=["judge"]
    ) as project:
        for row, tags in enumerate(truth):
            project.label(row, tags)
        project.add_class("newer")
    app.open(tmp_path / "p.grayzone")
    app.window.commands["page_Graders"].trigger()
    app.settle()
    tab = app.workspace.graders.content
    page = tab.rubric
    assert [page.rates.item(at, 0).text() for at in range(3)] == ["rude", "late", "newer"]
    assert page.table.item(0, 2).text().startswith("100%") and not page.disagreements.rows
    page.tag.setCurrentText("newer")
    assert "no opinion on this tag" in page.figures.text()
    page.tag.setCurrentText("late")
    assert page.table.item(0, 2).text().startswith("75%")
    assert "Row 1: you said no, it said yes" in page.disagreements.list.item(0).text()
    page.disagreements.relabel.click()
    app.settle()
    assert app.session.answers.marks_of(1) == [0, 0, -1]
    assert page.tag.currentText() == "late" and not page.debate_button.isVisible()
    dialog = GradeDialog(app.window, app.session, [])
    assert [box.text() for box in dialog.conditions if not box.isEnabled()] == ["debate", "advocate"]
    dialog.reject()
    tab.show_page(AUROC_PAGE)
    thresholds = []
    for tag in "late", "rude", "late":
        tab.auroc.picker.positive.setCurrentText(tag)
        app.wait(lambda tag=tag: tab.auroc.aurocs and tab.auroc.aurocs.truth.tag == tag)
        table = tab.auroc.cards.table
        thresholds.append(table.threshold(table.current))
        table.set_threshold(0.9)
    assert thresholds == [0.5, 0.5, 0.9]
