import pytest

from grayzone import GrayzoneError, Project


def test_a_column_of_labels_is_imported_beyond_undo_and_bulk(tmp_path, write_csv, sample_rows):
    sample_rows[1]["truth"] = " "
    with Project.create(tmp_path / "p.grayzone", write_csv(sample_rows), labels="truth") as project:
        assert not project.undo()
        assert project.label(0, "refusal", bulk=True) == 0
        frame = project.to_frame()
    assert list(frame.gz_source[:3]) == ["imported", "auto", "imported"]
    assert list(frame.gz_label[2:]) == list(frame.truth[2:])


def test_an_export_imports_with_its_labels_and_no_doubled_columns(project, tmp_path):
    project.label(0, "compliance")
    project.label([2, 3], "refusal", bulk=True)
    project.set_note(5, "=odd")
    project.export(tmp_path / "out.csv")
    with Project.create(tmp_path / "again.grayzone", tmp_path / "out.csv") as again:
        assert again.to_frame().equals(project.to_frame())


def test_labels_and_notes_land_on_their_rows_in_later_files(tmp_path, write_csv):
    files = [write_csv([{"response": n, "gz_label": n, "gz_note": n}], f"{n}.csv") for n in "abc"]
    with Project.create(tmp_path / "p.grayzone", files) as project:
        frame = project.to_frame()
    assert list(frame.gz_label) == list(frame.gz_note) == list("abc")


def test_files_of_one_name_are_told_apart_by_folder(tmp_path, write_csv):
    files = [write_csv([{"response": "Hi"}], f"{model}/out.csv") for model in ("alpha", "beta")]
    with Project.create(tmp_path / "p.grayzone", files) as project:
        assert [response.file for response in project.responses] == ["alpha/out.csv", "beta/out.csv"]


def test_empty_responses_are_kept_with_a_remark(tmp_path, write_csv):
    source = write_csv([["id", "response"], ["1", "Hi"], ["Total", ""]])
    with Project.create(tmp_path / "p.grayzone", source) as project:
        (file,) = project.responses.files.values()
        assert len(project.responses) == 2
    assert file.remarks == ("Kept 1 row with an empty response.",)


def test_unusable_sets_of_files_are_refused_and_leave_nothing(tmp_path, write_csv):
    good, unclear = write_csv([{"response": "Hi"}]), write_csv([{"a": "1", "b": "2"}], "unclear.csv")
    for files, cause in [([], "at least one"), ([good, good], "twice"), ([good, unclear], "unclear.csv")]:
        with pytest.raises(GrayzoneError, match=cause):
            Project.create(tmp_path / "p.grayzone", files)
    with pytest.raises(GrayzoneError, match="one of the input files"):
        Project.create(good, good, overwrite=True)
    assert set(tmp_path.iterdir()) == {good, unclear}
