"""What users stored with 0.2.0 opens whole, and an upgrade changes no label."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.project.labels import Labels

RELEASES = Path(__file__).parents[1] / "releases"
FACTS = json.loads((RELEASES / "format-2/facts.json").read_text())


@pytest.fixture
def copy(tmp_path):
    return lambda name: Path(shutil.copyfile(RELEASES / name, tmp_path / name.replace("/", " ")))


@pytest.fixture
def old(copy):
    with Project.open(copy("format-2/project.grayzone"), labeler="first") as project:
        yield project


def labels_in(frame, column="gz_label"):
    return {str(row): name for row, name in frame[column].items() if name}


def test_the_project_opens_with_all_that_it_held(old, tmp_path):
    rubric = old.rubric
    assert old.questions == FACTS["questions"]
    assert [[c.name, c.definition, c.color] for c in old.classes] == FACTS["classes"]
    assert (rubric.guidance, rubric.reference) == (FACTS["guidance"], FACTS["reference"])
    assert [[each.row, each.label] for each in rubric.examples] == FACTS["examples"]
    assert (len(old.rubric_versions), old.saved_queries) == (FACTS["rubric_versions"], FACTS["saved_queries"])
    assert (old.unfinished_audit(), old.outdated_labels()) == (FACTS["unfinished_audit"], [])
    assert old.graders.table().name.tolist() == FACTS["graders"]
    assert (old.team.disputes(), round(old.team.reliability().estimate, 4)) == (
        FACTS["disputes"],
        FACTS["alpha"],
    )
    now, then = (
        pd.read_csv(path, dtype=str, keep_default_na=False)
        for path in (old.export(tmp_path / "now.csv").path, RELEASES / "format-2/export.csv")
    )
    stored = then.columns[~then.columns.str.match("gz_(label$|confidence|p_|held_out_)")]
    pd.testing.assert_frame_equal(now[stored], then[stored])
    assert (now.gz_label == then.gz_label)[then.gz_source != "auto"].all()
    old.switch_question(FACTS["questions"][1])
    assert labels_in(old.to_frame().query("gz_source == 'hand'")) == FACTS["second_question_labels"]
    assert old.redo()
    assert (
        labels_in(old.to_frame().query("gz_source == 'hand'")) == FACTS["second_question_labels_after_redo"]
    )


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_the_hand_out_goes_back_to_its_question_and_classes(old, copy, is_upgraded):
    path = copy("format-2/hand-out.grayzone")
    if is_upgraded:
        with Project.open(path) as theirs:
            assert (theirs.labeler, theirs.rubric.guidance) == ("cy", FACTS["guidance"])
    old.rename_question("Declined?")
    old.edit_class("compliance", name="helped")
    old.import_colleague(path)
    expected = {row: name.replace("compliance", "helped") for row, name in FACTS["hand_out"].items()}
    assert labels_in(old.to_frame(), "gz_label_by_cy") == expected
    assert old.outdated_labels() == []
    old.switch_question(FACTS["questions"][1])
    with pytest.raises(GrayzoneError, match="Switch to that one"):
        old.import_colleague(path)


@pytest.mark.parametrize("release", ["format-1", "format-2"])
def test_an_export_opens_with_its_labels(tmp_path, release):
    then = pd.read_csv(RELEASES / release / "export.csv", dtype=str, keep_default_na=False)
    with Project.create(tmp_path / "p.grayzone", RELEASES / release / "export.csv") as project:
        assert (project.to_frame().gz_label == then.gz_label)[~then.gz_source.isin(["auto", ""])].all()


def test_a_colleagues_revised_answers_change_no_label_of_format_1(copy):
    with Project.open(copy("format-1/revised_answers.grayzone"), labeler="me") as project:
        for _ in range(3):
            assert (project.to_frame().gz_label[:2].tolist(), project.team.disputes()) == (
                ["refusal"] * 2,
                [],
            )
            project.undo()


def test_a_stored_citation_stays_first_and_beyond_undo(old):
    old.cite(120, 1)
    assert Labels.of(old).citations(120) == {"first": [(4, "error: taken"), (1, "")]}
    old.undo()
    assert Labels.of(old).citations(120) == {"first": [(4, "error: taken")]}
