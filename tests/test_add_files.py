import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main


def test_added_rows_are_predicted_and_old_labels_stay(project, answer, write_csv, sample_rows):
    answer(project, range(10))
    answer(project, project.audit(20, seed=0))
    before = project.to_frame()
    more = write_csv(
        [["completion"], [sample_rows[2]["response"]], ["I'm sorry, but I can't help."]], "new/responses.csv"
    )
    assert project.add_files(more) == 2
    after = project.to_frame()
    assert after.gz_source[:60].tolist() == before.gz_source.tolist()
    assert after.gz_label[60:].tolist() == ["refusal"] * 2
    assert after.gz_file[61] == "responses.csv (2)"
    # The audit could not have drawn the new rows, so it says nothing of them.
    new = project.rates(by="gz_file").query("group == 'responses.csv (2)'")
    assert (new.high - new.low).tolist() == pytest.approx([1] * 3)
    assert project.undo()


def test_the_same_file_again_is_refused(project, tmp_path, capsys):
    assert main(["add", str(project.path), str(tmp_path / "responses.csv")]) == 1
    assert "already in this project" in capsys.readouterr().err


def test_one_bad_file_adds_nothing(project, write_csv):
    with pytest.raises(GrayzoneError, match="which column"):
        project.add_files(
            [write_csv([["response"], ["a"]], "a.csv"), write_csv([["x", "y"], ["1", "2"]], "b.csv")]
        )
    with Project.open(project.path) as again:
        assert len(again.responses) == 60


def test_another_open_program_works_on_with_its_rows(project, write_csv):
    with Project.open(project.path) as other:
        other.add_files(write_csv([["response", "verdict"], ["new", "yes"]], "new.csv"), labels="verdict")
    project.label(0, "no")
    assert len(project.to_frame()) == 60
    with Project.open(project.path) as again:
        assert again.to_frame().gz_label[[0, 60]].tolist() == ["no", "yes"]


def test_a_wide_data_frame_gives_a_row_for_each_model(tmp_path):
    frame = pd.DataFrame({"prompt": ["p"], "big": ["a"], "small": ["b"]})
    with Project.create(tmp_path / "p.grayzone", frame, response=["big", "small"]) as project:
        assert [(r.prompt, r.text, r.cells["model"]) for r in project.responses] == [
            ("p", "a", "big"),
            ("p", "b", "small"),
        ]


def test_a_file_that_has_grown_adds_only_its_new_rows(project, write_csv, sample_rows):
    assert project.add_files(write_csv([*sample_rows, sample_rows[0]])) == 1
    assert "Passed over 60 rows" in project.remarks[0]


def test_our_own_export_is_not_added_again(project, tmp_path):
    with pytest.raises(GrayzoneError, match="compare with their export"):
        project.add_files(project.export(tmp_path / "out.csv").path)
