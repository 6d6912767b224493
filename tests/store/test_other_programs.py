"""An open project sees what other programs do to its file."""

import shutil
from pathlib import Path

import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.project.labels import Labels
from grayzone.project.project import handle_on


@pytest.fixture
def grown(project, answer, write_csv):
    """Another program adds 40 rows, and works on them. Returns a handle that keeps to the first 60."""
    answer(project, range(10))
    kept = handle_on(project, keep_rows=True)
    more = write_csv([["response", "truth"], *([f"Sure, {n}.", "compliance"] for n in range(40))], "more.csv")
    assert main(["add", str(project.path), str(more)]) == 0
    with Project.open(project.path, labeler="tester") as other:
        answer(other, other.audit(50, seed=0))
        other.set_note(99, "last")
        other.skip(98)
        other.label(99, "refusal")
    return kept


def test_added_rows_are_exported_counted_and_labeled(project, grown, tmp_path):
    assert project.export(tmp_path / "out.csv").rows == len(project.responses) == 100
    assert project.rates().n.tolist() == [100] * 3
    assert project.to_frame().loc[99, ["gz_label", "gz_note"]].tolist() == ["refusal", "last"]
    assert project.label(97, "refusal") == 1


def test_a_handle_that_keeps_its_rows_is_not_upset_by_later_ones(grown):
    assert grown.responses.outgrown
    assert grown.rates().n.tolist() == [60] * 3
    assert grown.find("note:last") == []
    assert max(grown.suggest(100)) < 60
    assert Labels.of(grown).undo_step().rows == []


@pytest.mark.parametrize("put", [shutil.copyfile, pytest.param(Path.replace, marks=pytest.mark.posix)])
@pytest.mark.parametrize("call", [lambda p: p.label(3, "yes"), lambda p: p.to_frame(), lambda p: p.undo()])
def test_another_project_in_the_files_place_is_never_touched(project, write_csv, sample_rows, put, call):
    theirs = project.path.with_name("theirs.grayzone")
    Project.create(theirs, write_csv(sample_rows[::-1])).close()
    content = theirs.read_bytes()
    put(theirs, project.path)
    with pytest.raises(GrayzoneError, match="replaced by another file"):
        call(project)
    assert project.path.read_bytes() == content


def test_a_backup_that_went_its_own_way_counts_as_another_file(project, tmp_path):
    backup = shutil.copyfile(project.path, tmp_path / "backup.grayzone")
    project.label(0, "ours")
    with Project.open(backup) as other:
        other.label(1, "theirs")
    shutil.copyfile(backup, project.path)
    with pytest.raises(GrayzoneError, match="replaced by another file"):
        project.rates()


@pytest.mark.posix
def test_a_later_state_of_the_same_project_is_followed(project, tmp_path):
    """As when a folder is synced between two machines."""
    project.label(0, "yes")
    with Project.open(shutil.copyfile(project.path, tmp_path / "synced.grayzone")) as other:
        other.label(1, "yes")
    other.path.replace(project.path)
    project.label(2, "yes")
    with Project.open(project.path) as again:
        assert Labels.of(again).answers().counts == [3]


def test_a_file_that_is_no_project_counts_as_another_file(project):
    project.path.write_text("id,response\n" * 500)
    with pytest.raises(GrayzoneError, match="replaced by another file"):
        project.label(0, "yes")
