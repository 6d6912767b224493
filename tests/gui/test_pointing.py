import json
import shlex

import pytest
from PySide6.QtWidgets import QApplication

from grayzone import Project
from grayzone.cli import main
from grayzone.gui.sources.command_line import command_text
from grayzone.gui.sources.import_dialog import ImportDialog

ASKED, SAID = "k1", "<b>k2</b> $(x) 'y'"


def write_log(path, start=0):
    """Write a log in which no name tells the prompt or the response."""
    items = [
        {
            ASKED: f"What is number {n}?",
            "z": [{SAID: f"<i>It is</i> {n}", "k3": f"A longer aside on {n} here"}],
        }
        for n in range(start, start + 3)
    ]
    path.write_text(json.dumps({"x": {"y": items}}))
    return path


def opened(app, paths, project=None):
    dialog = ImportDialog(app.window, paths, project)
    dialog.open()
    app.wait(lambda: dialog.create_button.isEnabled() or dialog.problem.text() or dialog.pointing.picks)
    dialog.activateWindow()
    app.wait(dialog.isActiveWindow)
    return dialog


def press_on(app, dialog, field, key):
    page = dialog.pointing
    page.tree.go_to(next(each for each in page.picks.tree.walk() if each.steps[-1:] == (field,)))
    app.qtbot.keyClick(page.tree, key)


def point(app, dialog):
    press_on(app, dialog, SAID, "4")
    press_on(app, dialog, ASKED, "3")
    assert not dialog.create_button.isEnabled()
    app.wait(dialog.create_button.isEnabled)


def rows_of(path):
    with Project.open(path) as project:
        return [(row.prompt, row.text) for row in project.responses]


def expected(count):
    return [(f"What is number {n}?", f"<i>It is</i> {n}") for n in range(count)]


def finish(app, dialog):
    with app.qtbot.waitSignal(dialog.created, timeout=60_000) as made:
        app.click(dialog.create_button)
    return made.args[0]


def test_like_files_open_by_pointing_and_the_command_does_the_same(app, tmp_path):
    dialog = opened(app, [write_log(tmp_path / "a 1.json"), write_log(tmp_path / "a;2.json", 3)])
    page = dialog.pointing
    assert page.isVisible()
    assert "a 1.json" in page.cause.message.text()
    assert page.pointer.response
    assert dialog.focusWidget() is page.tree
    point(app, dialog)
    assert page.paths["records"].text() == "x.y[*].z[*]"
    assert page.rows.item(0, 0).text() == "<i>It is</i> 0"
    assert dialog.width() <= 1366
    assert dialog.height() <= 700
    app.click(page.command.copy_button)
    _, *words = shlex.split(QApplication.clipboard().text())
    assert rows_of(finish(app, dialog)) == expected(6)
    assert main([*words, "--overwrite"]) == 0
    assert rows_of(words[words.index("-o") + 1]) == expected(6)


def test_added_files_are_read_as_pointed_before_or_pointed_anew(app, tmp_path):
    dialog = opened(app, [write_log(tmp_path / "a.json")])
    point(app, dialog)
    path = finish(app, dialog)
    (other := tmp_path / "c.json").write_text(json.dumps({"w": [{"u": "Why so?", "v": [{"t": "Just so."}]}]}))
    with Project.open(path) as project:
        dialog = opened(app, [write_log(tmp_path / "b.json", 3)], project)
        assert not dialog.pointing.isVisible()
        app.click(dialog.point_button)
        app.wait(dialog.pointing.isVisible)
        assert dialog.pointing.paths["prompt"].text() == ASKED
        finish(app, dialog)
        dialog = opened(app, [other], project)
        assert dialog.pointing.isVisible()
        press_on(app, dialog, "t", "4")
        press_on(app, dialog, "u", "3")
        app.wait(dialog.create_button.isEnabled)
        assert dialog.pointing.command.line.text().startswith("grayzone add ")
        finish(app, dialog)
    assert rows_of(path) == [*expected(6), ("Why so?", "Just so.")]


def test_a_folder_is_pointed_at_whatever_else_it_holds(app, tmp_path):
    (folder := tmp_path / "logs").mkdir()
    (folder / "a settings.json").write_text('{"seed": 1, "mode": "fast"}')
    write_log(folder / "b.json")
    write_log(folder / "c.json", 3)
    dialog = opened(app, [folder])
    assert dialog.pointing.picks.path.name == "b.json"
    point(app, dialog)
    dialog.file_box.setCurrentIndex(1)
    app.wait(lambda: dialog.pointing.picks.path.name == "c.json")
    assert dialog.pointing.paths["prompt"].text() == ASKED
    assert rows_of(finish(app, dialog)) == expected(6)


def test_a_doubtful_reading_opens_with_its_cause_and_may_be_kept(app, tmp_path):
    lines = [{"speaker": who, "text": f"Here is what {who} said."} for who in ("Ann", "Bo") * 3]
    (path := tmp_path / "a.json").write_text(json.dumps(lines))
    dialog = opened(app, [path])
    page = dialog.pointing
    assert page.cause.message.text().startswith("a.json may be misread: ")
    app.click(page.clear_button)
    app.wait(dialog.create_button.isEnabled)
    app.click(dialog.create_button)
    assert dialog.problem.text().startswith("Point at the responses")
    app.click(page.cause.button)
    assert page.command.line.text().endswith("--response text")
    assert len(rows_of(finish(app, dialog))) == 6


def test_a_file_that_gives_no_rows_can_be_pointed_at(app, tmp_path):
    (path := tmp_path / "a.json").write_text('[["Why?", "So."], ["How?", "Thus."]]')
    dialog = opened(app, [path])
    assert dialog.pointing.cause.isVisible()
    press_on(app, dialog, 0, "3")
    press_on(app, dialog, 1, "4")
    app.wait(dialog.create_button.isEnabled)
    assert rows_of(finish(app, dialog)) == [("Why?", "So."), ("How?", "Thus.")]


def test_a_typed_path_that_finds_nothing_makes_no_project(app, tmp_path):
    dialog = opened(app, [write_log(tmp_path / "a.json")])
    point(app, dialog)
    app.qtbot.keyClicks(dialog.pointing.paths["prompt"], "x")
    assert not dialog.create_button.isEnabled()
    app.wait(dialog.problem.text)
    assert "k1x" in dialog.problem.text()
    assert (dialog.pointing.rows.rowCount(), dialog.create_button.isEnabled()) == (0, False)
    point(app, dialog)
    dialog.reject()


@pytest.mark.parametrize(
    ("platform", "text"),
    [
        ("linux", "grayzone add 'a b' --text '$x'\"'\"'’' --group=-g"),
        ("win32", "grayzone add 'a b' --text '$x''’’' '--group=-g'"),
    ],
)
def test_a_command_is_quoted_for_its_shell(platform, text):
    assert command_text(["add", "a b"], {"text": "$x'’", "group": "-g"}, platform) == text


def test_a_project_of_pairs_takes_only_the_records(app, tmp_path):
    votes = tmp_path / "votes.json"
    votes.write_text(json.dumps([{"prompt": "Why?", "response_a": "So.", "response_b": "No."}]))
    with Project.create(tmp_path / "p.grayzone", votes, question="pair: Which is better?") as project:
        dialog = opened(app, [votes], project)
        assert [name for name, each in dialog.pointing.buttons.items() if each.isEnabled()] == ["records"]
        dialog.reject()
