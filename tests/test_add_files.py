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


def run(model, changed=()):
    return [
        {"prompt": f"p{n}", "response": f"new {n}" if n in changed else f"r{n}"}
        | ({"model": model} if model else {})
        for n in range(10)
    ]


def export_of(files, tmp_path):
    with Project.create(tmp_path / "theirs.grayzone", files) as theirs:
        return theirs.export(tmp_path / "theirs.csv").path


def test_a_second_run_written_over_the_first_keeps_its_unchanged_replies(tmp_path, write_csv):
    with Project.create(tmp_path / "p.grayzone", write_csv(run("a"), "results.csv")) as project:
        assert project.add_files(write_csv(run("b", range(5)), "results.csv")) == 10
        assert project.to_frame().value_counts(["gz_file", "model"]).to_dict() == {
            ("results.csv", "a"): 10,
            ("results.csv (2)", "b"): 10,
        }


@pytest.mark.parametrize(
    ("ours", "theirs", "added"),
    [
        (run("a"), {"a.csv": run("b", range(5))}, 10),
        (run("a"), {"a.csv": run("a", range(3))}, 3),
        (run(None), {"b.csv": run(None, range(5))}, 10),
        (run(None), {"a.csv": run(None)[:4], "b.csv": run("b")}, 10),
        (run(None), {"renamed.csv": run(None)[::-1], "b.csv": run(None, [0])}, 10),
    ],
    ids=["another model", "the same file", "model in the name", "empty cells", "renamed copy"],
)
def test_an_export_adds_the_rows_that_differ_in_a_cell_or_by_file(tmp_path, write_csv, ours, theirs, added):
    export = export_of([write_csv(rows, f"theirs/{name}") for name, rows in theirs.items()], tmp_path)
    with Project.create(tmp_path / "p.grayzone", write_csv(ours, "a.csv")) as project:
        assert project.add_files(export) == added
        with pytest.raises(GrayzoneError, match="already in this project"):
            project.add_files(export)


def test_a_file_that_was_added_in_two_steps_matches_an_export_of_all_of_it(tmp_path, write_csv):
    with Project.create(tmp_path / "p.grayzone", write_csv(run("a")[:4])) as project:
        assert project.add_files(write_csv(run("a")[:8])) == 4
        assert project.add_files(export_of(write_csv(run("a")), tmp_path)) == 2


def test_another_run_is_added_whole_and_a_copy_only_on_request(tmp_path, write_csv):
    with Project.create(tmp_path / "p.grayzone", write_csv(run(None), "a.csv")) as project:
        assert project.add_files(write_csv(run(None, [0]), "b.csv")) == 10
        assert project.add_files(write_csv(run(None), "rerun.csv"), repeats="keep") == 10


def test_a_file_may_be_added_again_for_another_column(tmp_path, write_csv):
    file = write_csv([["big", "small"], ["a", "b"]])
    with Project.create(tmp_path / "p.grayzone", file, response="big") as project:
        project.add_files(file, response="small")
        assert [response.text for response in project.responses] == ["a", "b"]
