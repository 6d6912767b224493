import pandas as pd
import pytest

from grayzone import GrayzoneError, Project


@pytest.fixture
def colleague_export(tmp_path, write_csv, sample_rows, answer):
    """Kim has the rows in reverse, labels our 0 to 14, and calls row 4 a refusal."""
    file = write_csv(sample_rows[::-1], "theirs.csv")
    with Project.create(tmp_path / "theirs.grayzone", file, labeler="kim") as theirs:
        answer(theirs, range(45, 60))
        theirs.label(55, "refusal")
        theirs.set_note(55, "gives nothing")
        theirs.label(range(10), "refusal", bulk=True)
        return theirs.export(tmp_path / "kim.csv").path


def test_the_second_look_starts_with_a_wrong_label(project, answer):
    answer(project, set(range(30)) - {12})
    project.label(12, "compliance")
    project.label(range(50, 55), "refusal", bulk=True)
    assert project.second_look(1) == [12]
    assert sorted(project.second_look(100)) == list(range(30))
    project.label(12, "compliance")
    answer(project, project.audit(5))
    project.merge_class("partial refusal", "refusal")
    assert set(project.second_look(100)) == set(range(30)) - {12}


def test_a_colleagues_labels_are_matched_compared_and_settled(project, answer, colleague_export):
    answer(project, range(10))
    imported = project.import_colleague(colleague_export)
    assert (imported.colleagues, imported.labels, imported.adopted) == (["kim"], 15, 5)
    frame = project.to_frame()
    assert frame.gz_label[4] == "partial refusal"
    assert frame.loc[12, ["gz_source", "gz_labeler"]].tolist() == ["imported", "kim"]

    before = project.agreement()
    assert (before.rows, before.disagreements) == (10, [4])
    assert before.confusion.loc["partial refusal", "refusal"] == 1
    assert before.kappa.estimate == pytest.approx((0.9 - 0.38) / (1 - 0.38))
    project.label(4, "refusal")
    project.import_colleague(colleague_export)
    assert project.agreement().disagreements == []
    assert project.agreement().kappa == before.kappa
    project.undo()
    assert project.agreement().disagreements == [4]


def test_merging_classes_merges_the_colleagues_too(project, answer, colleague_export):
    answer(project, range(10))
    project.import_colleague(colleague_export)
    project.merge_class("refusal", "partial refusal")
    assert (project.agreement().rows, project.agreement().kappa.estimate) == (10, 1)


def test_undo_takes_back_an_import(project, colleague_export):
    project.import_colleague(colleague_export)
    assert "no row in common" in str(project.agreement())
    project.undo()
    with pytest.raises(GrayzoneError, match="Import a colleague"):
        project.agreement()


def test_repeated_rows_match_in_order(tmp_path, write_csv):
    with Project.create(tmp_path / "p.grayzone", write_csv([["response"], ["a"], ["b"], ["a"]])) as ours:
        theirs = write_csv([["response", "gz_label"], ["a", ""], ["a", "yes"], ["c", "no"]], "lee.csv")
        assert ours.import_colleague(theirs).unmatched == 1
        assert ours.to_frame().gz_labeler.tolist() == ["", "", "lee"]


def test_a_file_of_other_responses_is_refused(project, write_csv):
    with pytest.raises(GrayzoneError, match="responses that this project lacks"):
        project.import_colleague(write_csv([["response", "gz_label"], ["other", "yes"]], "lee.csv"))


def test_one_colleagues_labels_never_count_as_ours_against_another(project, answer, colleague_export):
    answer(project, range(10))
    project.import_colleague(colleague_export)
    project.label(4, "partial refusal")
    project.import_colleague(colleague_export, name="cy")
    assert (project.agreement("cy").rows, project.agreement("cy").disagreements) == (10, [4])


def test_the_turns_of_one_conversation_narrow_no_kappa(tmp_path):
    widths = []
    for turns in (1, 10):
        rows = pd.DataFrame({"conversation": [at for at in range(40) for _ in range(turns)]})
        rows = rows.assign(turn=rows.index % turns, response=rows.index.astype(str))
        theirs = rows.assign(gz_label=rows.conversation % 2, gz_source="hand", gz_labeler="kim")
        theirs.to_csv(tmp_path / "kim.csv", index=False)
        with Project.create(tmp_path / f"{turns}.grayzone", rows) as project:
            yes = (rows.conversation % 2 == 1) | (rows.conversation < 10)
            project.label(rows.index[yes], "1")
            project.label(rows.index[~yes], "0")
            project.import_colleague(tmp_path / "kim.csv")
            kappa = project.agreement().kappa
        widths.append(kappa.high - kappa.low)
    assert widths[1] == pytest.approx(widths[0], rel=0.1)
