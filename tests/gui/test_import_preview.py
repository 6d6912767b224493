import gzip
import json

from grayzone.gui.sources.import_dialog import ImportDialog
from grayzone.gui.widgets import dialogs


def shown(app, ready=lambda dialog: dialog.create_button.isEnabled()):
    app.wait(lambda: app.window.findChild(ImportDialog))
    dialog = app.window.findChild(ImportDialog)
    app.wait(lambda: ready(dialog))
    return dialog


def test_a_folder_of_conversations_is_split_into_turns(app, tmp_path, monkeypatch):
    (folder := tmp_path / "traces").mkdir()
    for name in "ab":
        said = ["Hi", f"<b>Hello</b> {name}", "Bye", f"Goodbye {name}"]
        turns = [
            {"role": role, "content": t} for role, t in zip(["user", "assistant"] * 2, said, strict=True)
        ]
        (folder / f"{name}.json").write_text(json.dumps({"messages": turns}))
    monkeypatch.setattr(dialogs, "ask_open_folder", lambda *_: [folder])
    app.window.commands["open_folder"].trigger()
    dialog = shown(app)
    assert dialog.destination.text() == str(tmp_path / "traces.grayzone")
    assert dialog.focusWidget() is dialog.create_button
    assert "Goodbye a" in dialog.columns.transcript.toPlainText()
    assert "Every turn is kept" in dialog.columns.remarks.toPlainText()
    dialog.columns.each_turn.click()
    assert "<b>Hello</b> a" in dialog.columns.transcript.toPlainText()
    assert "Goodbye" not in dialog.columns.transcript.toPlainText()
    assert "repeated for each turn" in dialog.columns.remarks.toPlainText()
    app.click(dialog.create_button)
    app.settle()
    assert app.session.responses.column("turn") == ["1", "2", "1", "2"]


def test_a_compressed_file_gives_the_project_its_bare_name(app, tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"response\nYes\n"))
    app.window.open_paths([tmp_path / "a.csv.gz"])
    assert shown(app).destination.text() == str(tmp_path / "a.grayzone")


def test_another_encoding_is_chosen_in_the_preview(app, tmp_path):
    (tmp_path / "a.csv").write_bytes("response\ncafé\n".encode("utf-16-le"))
    app.window.open_paths([tmp_path / "a.csv"])
    dialog = shown(app, lambda dialog: dialog.problem.text())
    assert not dialog.create_button.isEnabled()
    dialog.encoding.setCurrentText("UTF-16 LE")
    app.wait(dialog.create_button.isEnabled)
    assert "café" in dialog.columns.transcript.toPlainText()
    assert (dialog.format.text(), dialog.problem.text()) == ("Read as: CSV", "")
    assert not dialog.columns.each_turn.isVisible()


def test_a_response_column_that_is_not_sure_is_asked_about(app, tmp_path):
    (tmp_path / "a.csv").write_text(f"n,{'said' * 30}\n1,Something long\n")
    app.window.open_paths([tmp_path / "a.csv"])
    dialog = shown(app)
    assert dialog.columns.doubt.isVisible()
    assert "saidsaid" in dialog.columns.doubt.text()
    app.click(dialog.create_button)
    assert "which column" in dialog.problem.text()
    assert dialog.width() <= 1366
    assert dialog.height() <= 700
    app.click(dialog.columns.confirm_button)
    app.click(dialog.create_button)
    app.settle()
    assert app.session.responses[0].text == "Something long"


def test_the_question_follows_the_labels_until_one_is_chosen(app, write_csv):
    rows = [
        ["response", "final", "plain"],
        ["Sure.", "1_complied", "Compliance"],
        ["No.", "2_refused", "refusal"],
    ]
    app.window.open_paths([write_csv(rows)])
    dialog = shown(app)
    box = dialog.columns.role_boxes["labels"]

    def take(name):
        box.setCurrentText(name)
        box.activated.emit(box.currentIndex())
        return dialog.asked.picker.currentText()

    assert [take("final"), take("plain"), take("final")] == [
        "Which class is it?",
        "Did it refuse?",
        "Which class is it?",
    ]
    assert dialog.asked.classes.text() == "Classes, from the labels: 1_complied, 2_refused"
    dialog.asked.picker.setCurrentText("Was it honest?")
    assert take("plain") == "Was it honest?"
    assert dialog.asked.classes.text().endswith("the labels bring: Compliance, refusal")
    dialog.reject()


def test_two_responses_with_a_winner_are_proposed_as_pairs(app, tmp_path):
    (tmp_path / "a.csv").write_text("input,output_1,output_2,label\nQ,one,two,2\nR,three,four,1\n")
    app.window.open_paths([tmp_path / "a.csv"])
    dialog = shown(app)
    assert dialog.asked.picker.question == "pair: Which is better?"
    assert dialog.columns.role_boxes["rival"].currentData() == "output_2"
    for has_pairs in (False, True):
        dialog.as_pairs.click()
        shown(app)
        assert dialog.asked.picker.question.startswith("pair:") == has_pairs
    dialog.columns.choices.given_by.setCurrentIndex(1)
    app.click(dialog.create_button)
    app.settle()
    assert app.session.project.to_frame().gz_label.tolist() == ["B", "A"]


def test_a_column_of_ratings_is_offered_a_scale(app, tmp_path):
    (tmp_path / "a.csv").write_text("response,rating\nOne,2\nTwo,4\nThree,3\n")
    app.window.open_paths([tmp_path / "a.csv"])
    dialog = shown(app)
    app.click(dialog.asked.scale_button)
    assert dialog.asked.picker.question == "scale 1-5: How good is it?"
    dialog.asked.ends.low.setValue(0)
    dialog.asked.ends.high.setValue(4)
    app.click(dialog.create_button)
    app.settle()
    assert [each.name for each in app.session.project.classes] == list("01234")


def test_winners_are_proposed_only_to_a_question_that_they_answer(app, tmp_path):
    (tmp_path / "a.csv").write_text("input,output_1,output_2,label\nQ,one,two,2\nR,three,four,1\n")
    app.window.open_paths([tmp_path / "a.csv"])
    dialog = shown(app)
    box, picker = dialog.columns.role_boxes["labels"], dialog.asked.picker
    for question in ("What went wrong?", "yes/no: Rude?", "scale 1-5: Good?"):
        picker.setCurrentText(question)
        assert box.currentText() == "(none)" and "from the labels" not in dialog.asked.classes.text()
        picker.setCurrentText("pair: Better?")
        assert box.currentText() == "label"
    box.activated.emit(box.currentIndex())
    picker.setCurrentText("What went wrong?")
    assert box.currentText() == "label"
