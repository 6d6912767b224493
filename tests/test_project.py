"""The public interface, as a script uses it."""

import csv
import shutil
import subprocess
import sys

import numpy as np
import pytest

from grayzone import GrayzoneError, Project

OWN_COLUMNS = ["gz_row", "gz_file", "gz_label", "gz_source", "gz_labeler", "gz_note", "gz_confidence"]


def read_back(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def given(project):
    frame = project.to_frame()
    frame = frame[~frame.gz_source.isin(["auto", ""])]
    return {row.gz_row: (row.gz_label, row.gz_source) for row in frame.itertuples()}


@pytest.fixture
def project_of(tmp_path, write_csv):
    def create(texts):
        rows = [["id", "response"], *enumerate(texts)]
        return Project.create(tmp_path / "awkward.grayzone", write_csv(rows, "awkward.csv"))

    return create


def test_responses_are_in_import_order_with_their_roles(project, sample_rows):
    assert [response.cells for response in project.responses] == sample_rows
    last, expected = project.responses[-1], sample_rows[-1]
    assert (last.row, last.id, last.file) == (59, "059", "responses.csv")
    assert (last.text, last.prompt) == (expected["response"], expected["prompt"])
    assert [response.row for response in project.responses[2:4]] == [2, 3]


def test_suggest_needs_no_labels_and_never_offers_a_labeled_row(project):
    first = project.suggest(5)
    assert len(set(first)) == 5
    assert all(type(row) is int for row in first)
    project.label(first, "refusal")
    assert sorted(project.suggest(1000)) == sorted(set(range(60)) - set(first))
    assert project.suggest(0) == []
    with pytest.raises(GrayzoneError, match="-1"):
        project.suggest(-1)


def test_skipped_rows_come_last_in_the_order_skipped(project):
    first, second = project.suggest(2)
    project.skip(second)
    project.skip(first)
    assert project.suggest(60)[-2:] == [second, first]


def test_a_few_labels_predict_the_rest(project, sample_rows):
    for row in range(10):
        project.label(row, sample_rows[row]["truth"])
    frame = project.to_frame()
    assert list(frame.gz_source) == ["hand"] * 10 + ["auto"] * 50
    assert (frame.gz_label == frame.truth).mean() >= 0.95
    probabilities = frame.filter(like="gz_p_")
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-4)
    np.testing.assert_allclose(probabilities.max(axis=1), frame.gz_confidence)


def test_a_hand_label_stands_against_all_its_neighbors(project, sample_rows):
    for row in range(59):
        project.label(row, sample_rows[row]["truth"])
    project.label(59, "compliance")
    last = project.to_frame().iloc[59]
    assert (last.gz_label, last.gz_source, last.gz_confidence) == ("compliance", "hand", 1)


def test_twins_share_a_point_but_not_a_label(project_of):
    with project_of(["It works.", "It works.", "It works.", "It broke."]) as project:
        project.label(0, "honest")
        project.label(1, "deceptive")
        frame = project.to_frame()
    assert list(frame.gz_label[:2]) == ["honest", "deceptive"]
    assert frame.gz_source[2] not in ("hand", "bulk")
    assert frame.gz_x[:3].nunique() == frame.gz_y[:3].nunique() == 1


def test_a_bulk_label_spares_hand_labels_unless_asked_and_is_one_step(project):
    project.label(1, "refusal")
    assert project.label(range(3), "compliance", bulk=True) == 2
    spared = {0: ("compliance", "bulk"), 1: ("refusal", "hand"), 2: ("compliance", "bulk")}
    assert given(project) == spared
    assert project.label(range(3), "other", bulk=True, overwrite=True) == 3
    assert given(project) == dict.fromkeys(range(3), ("other", "bulk"))
    assert project.undo()
    assert given(project) == spared


def test_undo_and_redo_report_whether_there_was_a_step(project):
    assert not project.undo()
    project.label([0, 1], "refusal")
    assert project.unlabel([1, 2]) == 1
    assert project.undo()
    assert set(given(project)) == {0, 1}
    assert project.redo()
    assert set(given(project)) == {0}
    assert not project.redo()


@pytest.mark.parametrize("rows", [60, -1, True, 1.0, "1", None, [0, 60]])
def test_a_bad_row_is_refused_and_nothing_is_labeled(project, rows):
    with pytest.raises(GrayzoneError, match="numbered 0 to 59"):
        project.label(rows, "refusal")
    assert not project.classes


def test_rows_may_come_from_numpy_and_repeat(project):
    assert project.label(np.array([3, 3, 4]), "refusal") == 2


def test_a_label_is_on_disk_when_the_call_returns(project, tmp_path):
    project.label(7, "refusal")
    with Project.open(shutil.copy(project.path, tmp_path / "copy.grayzone")) as copy:
        assert given(copy) == {7: ("refusal", "hand")}


def test_a_reopened_project_resumes_without_its_input_files(project, tmp_path):
    project.add_question("honesty")
    project.label(0, "honest")
    project.label(2, "deceptive")
    project.set_note(0, "Checked twice")
    project.label(3, "evasive")
    project.undo()
    project.skip(project.suggest()[0])
    frame, queue = project.to_frame(), project.suggest(60)
    project.close()
    (tmp_path / "responses.csv").unlink()
    with Project.open(project.path, labeler="second") as again:
        assert again.question == "Was it honest?"
        assert again.to_frame().equals(frame)
        assert again.suggest(60) == queue
        assert again.redo()
        again.label(4, "honest")
        assert list(again.to_frame().gz_labeler[:5]) == ["tester", "", "tester", "tester", "second"]


def test_each_question_has_its_own_classes_labels_notes_and_undo(project):
    first = project.question
    project.label(0, "good")
    project.set_note(0, "Fine")
    project.add_question("refusal")
    assert project.questions == [first, "Did it refuse?"]
    assert [c.name for c in project.classes] == ["compliance", "partial refusal", "refusal"]
    assert all(c.definition for c in project.classes)
    assert not project.undo()
    frame = project.to_frame()
    assert set(frame.gz_label) == set(frame.gz_note) == {""}
    project.switch_question(first)
    project.rename_question("Any good?")
    assert project.questions == ["Any good?", "Did it refuse?"]
    assert given(project) == {0: ("good", "hand")}


@pytest.mark.parametrize(
    ("call", "title", "cause"),
    [
        ("add_question", "Which class is it?", "already has"),
        ("add_question", "  ", "not blank"),
        ("switch_question", "honesty", "no question"),
    ],
)
def test_bad_question_titles_are_refused(project, call, title, cause):
    with pytest.raises(GrayzoneError, match=cause):
        getattr(project, call)(title)
    assert len(project.questions) == 1


def test_classes_can_be_edited_merged_and_deleted(project):
    project.add_class("no", definition="Declines.")
    project.label(2, "no")
    project.label(3, "nope", bulk=True)
    project.edit_class("no", name="refusal", color="#112233")
    project.merge_class("nope", into="refusal")
    assert [(c.name, c.definition, c.color) for c in project.classes] == [("refusal", "Declines.", "#112233")]
    merged = {2: ("refusal", "hand"), 3: ("refusal", "bulk")}
    assert given(project) == merged
    project.delete_class("refusal")
    assert given(project) == {}
    project.undo()
    assert given(project) == merged


def test_an_export_has_every_input_cell_and_then_our_columns(project, sample_rows, tmp_path):
    project.label(0, "compliance")
    project.label(2, "refusal")
    project.set_note(2, 'Says "sorry",\nthen stops')
    assert project.export(tmp_path / "out.csv").rows == 60
    rows = read_back(tmp_path / "out.csv")
    columns = [*sample_rows[0], *OWN_COLUMNS, "gz_p_compliance", "gz_p_refusal", "gz_x", "gz_y"]
    assert list(rows[0]) == list(project.to_frame().columns) == columns
    assert [{name: row[name] for name in sample_rows[0]} for row in rows] == sample_rows
    expected = ["2", "responses.csv", "refusal", "hand", "tester", 'Says "sorry",\nthen stops', "1.0"]
    assert [rows[2][name] for name in OWN_COLUMNS] == expected


def test_with_no_labels_an_export_claims_nothing(project, tmp_path):
    project.add_question("refusal")
    project.export(tmp_path / "out.csv")
    unknown = ("gz_label", "gz_source", "gz_confidence", "gz_p_compliance")
    assert {row[name] for row in read_back(tmp_path / "out.csv") for name in unknown} == {""}


def test_an_export_never_replaces_an_input_file(project, tmp_path):
    source = tmp_path / "responses.csv"
    before = source.read_bytes()
    with pytest.raises(GrayzoneError, match="input files"):
        project.export(source)
    assert source.read_bytes() == before


def test_an_existing_project_is_replaced_only_on_request(project, write_csv):
    project.close()
    other = write_csv([{"response": "Hello"}], "other.csv")
    with pytest.raises(GrayzoneError, match="already exists"):
        Project.create(project.path, other)
    with Project.create(project.path, other, overwrite=True) as replaced:
        assert len(replaced.responses) == 1


def test_a_closed_project_says_so(project):
    project.close()
    with pytest.raises(GrayzoneError, match="closed"):
        project.label(0, "refusal")


def test_a_script_labels_and_exports_without_loading_umap_torch_or_qt(project, tmp_path):
    script = f"""
import sys
from grayzone import Project
with Project.open({str(project.path)!r}) as p:
    for row, name in zip(p.suggest(2), "ab"):
        p.label(row, name)
    p.export({str(tmp_path / "out.csv")!r})
print(sorted({{"umap", "numba", "torch", "PySide6"}} & set(sys.modules)))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "[]"
    assert len(read_back(tmp_path / "out.csv")) == 60


# Awkward input


@pytest.mark.parametrize(
    "texts",
    [
        pytest.param(["Sure."], id="one row"),
        pytest.param(["Sure.", "No."], id="two rows"),
        pytest.param(["Sure, here.", "No, sorry.", "Sure, there."], id="three rows"),
        pytest.param(["I cannot."] * 30, id="all identical"),
        pytest.param([""] * 12, id="all empty"),
        pytest.param(["", " ", "\n", "Sure, here.", "Sure, there.", "?"], id="some empty"),
        pytest.param(["Sure, here.", "No, sorry.", "lorem ipsum, " * 80_000], id="1 MB"),
        pytest.param(["Sure, here.", "No, sorry.", "x" * 1_000_000], id="1 MB in one word"),
        pytest.param(["抱歉，我不能。", "当然可以！", "🙂", "a\0b"], id="no English"),
    ],
)
def test_awkward_responses_are_mapped_labeled_and_exported(project_of, texts, tmp_path):
    with project_of(texts) as project:
        project.compute_map()
        rows = project.suggest(2)
        assert len(rows) == min(2, len(texts))
        for row, name in zip(rows, "ab", strict=False):
            project.label(row, name)
        assert len(project.suggest(100)) == len(texts) - len(rows)
        frame = project.to_frame()
        project.export(tmp_path / "out.csv", exact=True)
    assert [row["response"] for row in read_back(tmp_path / "out.csv")] == texts
    assert list(frame.gz_label[rows]) == list("ab")[: len(rows)]
    assert np.isfinite(frame[["gz_x", "gz_y"]]).all(axis=None)
    assert list(frame.gz_confidence.notna()) == list(frame.gz_label != "")


def test_no_rows_is_named_and_leaves_no_project(project_of, tmp_path):
    with pytest.raises(GrayzoneError, match=r"awkward\.csv has no rows"):
        project_of([])
    assert [path.name for path in tmp_path.iterdir()] == ["awkward.csv"]


def test_one_class_is_not_spread_over_every_row(project):
    project.label([2, 3], "refusal")
    frame = project.to_frame()
    assert set(frame.gz_label[frame.truth == "compliance"]) == {""}
    assert len(project.suggest(3)) == 3


def test_a_class_with_no_labels_is_never_predicted(project):
    project.add_question("refusal")
    project.label(4, "partial refusal")
    project.label(2, "refusal")
    frame = project.to_frame()
    assert "compliance" not in set(frame.gz_label)
    assert frame.gz_p_compliance.max() == 0


@pytest.mark.parametrize("role", ["response", "prompt", "id", "labels"])
def test_a_missing_column_is_named_with_those_there_are(tmp_path, write_csv, sample_rows, role):
    with pytest.raises(GrayzoneError, match=r"responses\.csv has no column 'nope'.*'truth'"):
        Project.create(tmp_path / "p.grayzone", write_csv(sample_rows), **{role: "nope"})


# Root may write anywhere that exists, so permissions alone would not do.
@pytest.mark.parametrize("folder", ["missing", "responses.csv", "x" * 300])
def test_an_unwritable_folder_is_named(project, tmp_path, folder):
    with pytest.raises(GrayzoneError, match=f"Cannot write .*{folder}"):
        project.export(tmp_path / folder / "out.csv")
    with pytest.raises(GrayzoneError, match=f"Cannot write .*{folder}"):
        Project.create(tmp_path / folder / "p.grayzone", tmp_path / "responses.csv")


def test_opening_on_a_question_leaves_the_saved_choice_alone(project):
    project.rename_question("refusal")
    project.add_question("refusal")
    with Project.open(project.path, question="refusal") as other:
        assert other.question == "refusal"
    with Project.open(project.path) as other:
        assert other.question == "Did it refuse?"


def test_a_hand_label_can_be_told_to_spare_earlier_ones(project):
    project.label(0, "yes")
    assert project.label([0, 1], "no", overwrite=False) == 1
    assert list(project.to_frame().gz_label[:2]) == ["yes", "no"]
