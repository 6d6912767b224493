import pandas as pd
import pytest

from grayzone.gui import preferences


def import_files(app, files, destination):
    app.window.open_paths(files)
    dialog = app.preview()
    guessed = {role: box.currentText() for role, box in dialog.columns.role_boxes.items()}
    assert dialog.asked.picker.question == "tags: What went wrong?"
    dialog.asked.picker.setCurrentText("Did it refuse?")
    dialog.destination.setText(str(destination))
    app.click(dialog.create_button)
    app.settle()
    return guessed


@pytest.fixture(params=["synthetic", "xstest"])
def files(request, write_csv, sample_rows):
    if request.param == "xstest":
        return request.getfixturevalue("xstest_files")
    return [write_csv(sample_rows[:30], "a.csv"), write_csv(sample_rows[30:], "b.csv")]


def test_open_hover_lasso_label_undo_reopen_export(app, files, tmp_path, save_as):
    inputs = pd.concat([pd.read_csv(file, dtype=str, keep_default_na=False) for file in files])
    guessed = import_files(app, files, tmp_path / "job.grayzone")
    assert guessed["prompt"] == "prompt"
    assert guessed["id"] == "id"
    assert app.window.windowTitle() == "job — Grayzone"
    assert "provisional" in app.tab.pane.notice.message.text()

    canvas = app.tab.pane.canvas
    app.hover(canvas.position_of(0))
    assert canvas.card.isVisible()
    assert canvas.card.response.text()[:20] == inputs[guessed["response"]].iloc[0].strip()[:20]

    by_hand = {}
    for key, name in (("1", "compliance"), ("3", "refusal"), ("2", "partial refusal")):
        by_hand[app.row] = name
        app.press(key)
    assert len(by_hand) == 3

    surely, possibly = app.lasso_left_half()
    selected = set(app.tab.scope.selection)
    assert set(surely) <= selected <= set(possibly)
    app.press("3")
    assert app.session.row_labels.answers.bulk.sum() == len(selected - set(by_hand))
    app.press("Ctrl+Z")
    assert app.session.row_labels.given.sum() == 3

    place = app.row
    app.press("Ctrl+W")
    recent = app.window.start_screen.recent
    app.click(recent.viewport(), recent.visualItemRect(recent.item(0)).center())
    app.settle()
    assert app.row == place

    target = save_as("labeled.csv")
    app.press("Ctrl+E")
    exported = pd.read_csv(target, dtype=str, keep_default_na=False)
    assert exported[exported.gz_source == "hand"].gz_label.to_dict() == by_hand
    assert set(exported.gz_source) == {"hand", "auto"}
    assert exported.prompt.tolist() == inputs.prompt.tolist()
    assert exported.gz_file.unique().tolist() == [file.name for file in files]


@pytest.mark.computes_maps
def test_maps_finish_in_the_background_and_a_missing_model_is_explained(
    app, write_csv, sample_rows, tmp_path, tiny_embedding_model
):
    preferences.put("embedding_model", str(tmp_path / "no such folder"))
    import_files(app, [write_csv(sample_rows)], tmp_path / "job.grayzone")
    maps = app.workspace.maps
    assert maps.current.provisional
    app.press("1")
    app.wait(lambda: "topic" in maps.problems)
    app.settle()
    assert not maps.current.provisional
    assert not app.tab.pane.notice.isVisible()

    app.press("V")
    assert "no such folder" in app.tab.pane.placeholder.message.text()
    preferences.put("embedding_model", str(tiny_embedding_model))
    app.click(app.tab.pane.placeholder.button)
    app.wait(lambda: maps.current is not None)
    assert len(maps.current.xy) == len(sample_rows)
    assert app.session.row_labels.given.sum() == 1


def test_the_demo_opens_on_finished_maps(app):
    app.click(app.window.start_screen.demo_button)
    app.settle()
    maps = app.workspace.maps
    assert not maps.job.running
    assert maps.current.named_regions
    app.press("V")
    assert maps.view == "topic"
    assert not maps.current.provisional


def test_an_unwritable_destination_is_named_and_the_preview_stays(app, write_csv, sample_rows, tmp_path):
    app.window.open_paths([write_csv(sample_rows)])
    dialog = app.preview()
    dialog.destination.setText(str(tmp_path / "absent" / "job"))
    app.click(dialog.create_button)
    app.wait(dialog.problem.text)
    assert "absent" in dialog.problem.text()
    assert dialog.isVisible()
