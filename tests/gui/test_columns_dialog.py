from grayzone.gui.sources.columns_dialog import ColumnsDialog
from grayzone.gui.widgets import dialogs


def test_columns_are_previewed_and_overwritten_only_when_asked(app, project, write_csv, monkeypatch):
    project.add_columns(write_csv([["id", "judge"], ["000", "1"]], "old.csv"))
    table = write_csv([["id", "judge"], ["000", "2"], ["001", "3"], ["1", "4"]], "judge.csv")
    monkeypatch.setattr(dialogs, "ask_open_paths", lambda *_: [table])
    before = app.open(project.path).workspace
    app.window.commands["add_columns"].trigger()
    dialog = app.window.findChild(ColumnsDialog)
    app.wait(lambda: "2 of 60 rows matched by id." in dialog.outcome.text())
    assert not dialog.add.isEnabled()
    dialog.graders.selectAll()
    dialog.overwrite.click()
    dialog.add.click()
    app.wait(lambda: app.workspace not in (None, before))
    app.settle()
    assert app.session.responses.column("judge")[:3] == ["2", "3", ""]
    assert "2 of 60 rows matched" in app.workspace.banner.message.text()
    assert [each.name for each in project._contents.scores.graders()] == ["judge"]
