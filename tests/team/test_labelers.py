"""Each person's labels, notes and undo are their own."""

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.project.labels import Labels
from grayzone.store.history import History

YES, NO, PART = "refusal", "compliance", "partial refusal"


def given(project):
    frame = project.to_frame().query("gz_source not in ('auto', '')")
    return dict(zip(frame.gz_row, frame.gz_label, strict=True))


@pytest.fixture
def columns(tmp_path):
    answers = {"ann": [*"xxxy", ""], "ben": [*"xyy", "", ""], "cy": ["x", "y", "", "", ""]}
    pd.DataFrame({"response": list("abcde"), **answers}).to_csv(tmp_path / "in.csv", index=False)
    with Project.create(tmp_path / "c.grayzone", tmp_path / "in.csv", labels=list(answers)) as project:
        yield project


def test_a_row_has_the_agreed_label_or_the_majoritys_and_a_tie_has_none(columns):
    assert given(columns) == {0: "x", 1: "y", 3: "y"}
    assert columns.team.disputes() == [1, 2]
    assert not Labels.of(columns).answers().read[2]
    assert "On 1, the labelers are tied" in columns.report().caveat
    assert columns.label(range(5), "x", bulk=True) == 1


def test_settling_decides_a_row_and_leaves_the_agreement(columns):
    before = columns.team.reliability()
    columns.label([1, 2], "x")
    assert (given(columns)[1], columns.team.disputes(), columns.team.reliability()) == ("x", [], before)
    assert columns.to_frame().loc[1, ["gz_label_by_ben", "gz_dispute"]].tolist() == ["y", "settled"]
    columns.undo()
    assert columns.team.disputes() == [1, 2]


def test_merging_the_classes_ends_their_disputes(columns):
    columns.merge_class("y", "x")
    assert (columns.team.disputes(), set(given(columns).values())) == ([], {"x"})


def test_a_column_that_becomes_a_grader_is_no_labeler(columns):
    columns.graders.add_column("ben")
    assert (columns.team.disputes(), given(columns)[2]) == ([1], "x")
    table = columns.team.table()
    assert table[["first", "second", "is_grader"]].to_numpy().tolist() == [
        ["ann", "cy", False], ["ann", "ben", True], ["cy", "ben", True],
    ]  # fmt: skip


def test_labels_repeats_on_the_command_line(columns, tmp_path, capsys):
    path = str(tmp_path / "cli.grayzone")
    assert main(["import", str(tmp_path / "in.csv"), "-o", path, "--labels", "ann", "--labels", "ben"]) == 0
    assert main(["compare", path]) == 0
    assert "Disagreements to settle: 2" in capsys.readouterr().out


def test_a_missing_column_of_labels_is_named(columns, tmp_path):
    with pytest.raises(GrayzoneError, match="no column 'dee'"):
        Project.create(tmp_path / "x.grayzone", tmp_path / "in.csv", labels=["ann", "dee"])


def test_on_a_shared_file_undo_and_notes_are_each_persons_own(lead):
    with Project.open(lead.path, labeler="bob") as bob:
        lead.label(0, YES)
        bob.label(1, NO)
        lead.set_note(0, "mine")
        bob.set_note(0, "his")
        assert [lead.undo() for _ in range(3)] == [True, True, False]
        assert (Labels.of(lead).note(0), Labels.of(bob).note(0)) == ("", "his")
        assert given(lead) == given(bob) == {1: NO}
        bob.label(2, NO)
        assert lead.redo() and lead.redo()
        assert given(bob) == {0: YES, 1: NO, 2: NO}
        assert (Labels.of(lead).note(0), Labels.of(bob).note(0)) == ("mine", "his")
        assert lead.to_frame().gz_note[0] == "bob: his\ntester: mine"
        bob.label(0, NO)
        assert lead.team.disputes() == [0] and 0 not in given(lead)
        bob.unlabel(0)
        assert given(lead)[0] == YES


def test_undo_leaves_a_class_that_another_has_used(lead):
    with Project.open(lead.path, labeler="bob") as bob:
        lead.label(0, "odd")
        bob.label(1, "odd")
        lead.undo()
        assert given(bob) == {1: "odd"}
        bob.undo()
        assert "odd" not in [each.name for each in bob.classes]
        lead.redo()
        assert given(bob) == {0: "odd"}


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_an_export_brings_back_everyones_answers(lead, returned, tmp_path, suffix):
    lead.label([0, 4], YES)
    lead.set_note(0, "mine")
    lead.import_colleague(returned("bob", {0: NO, 1: NO, 2: NO, 3: NO}, {0: "his"}))
    lead.label(3, PART)
    lead.import_colleague(returned("cy", {0: NO, 1: YES, 2: YES, 3: NO}))
    lead.label(2, PART)
    with Project.create(
        tmp_path / "again.grayzone", lead.export(tmp_path / f"e{suffix}").path, labeler="tester"
    ) as again:
        kept = "gz_(label|note)_by|gz_dispute|gz_source|gz_labeler|gz_note"
        pd.testing.assert_frame_equal(again.to_frame().filter(regex=kept), lead.to_frame().filter(regex=kept))
        assert (given(again), again.team.disputes()) == ({0: YES, 2: PART, 3: PART, 4: YES}, [0, 1, 3])


@pytest.mark.parametrize("seed", range(4))
def test_reading_step_by_step_gives_what_reading_afresh_does(lead, seed):
    generator = np.random.default_rng(seed)
    for _ in range(120):
        lead.labeler = str(generator.choice(["ann", "ben", "cy"]))
        rows, name = generator.choice(5, 2), str(generator.choice([YES, NO, "odd"]))
        action = generator.integers(12)
        if action < 6:
            lead.label(rows, name, bulk=action == 0, overwrite=True)
        elif action == 6:
            lead.unlabel(rows)
        elif action == 7 and "odd" in lead.rubric.classes:
            lead.merge_class("odd", YES) if name == YES else lead.delete_class("odd")
        else:
            try:
                lead.undo() if action < 10 else lead.redo()
            except GrayzoneError as error:
                assert "since added a class" in str(error) or "would take away" in str(error)
        kept, fresh = (
            Labels.of(lead).answers(),
            History(lead._database, Labels.of(lead).question_id, 60).answers(),
        )
        for of in (lambda x: x.labels, lambda x: x.sources, lambda x: x.ledger.disputed):
            np.testing.assert_array_equal(of(kept), of(fresh))
        np.testing.assert_equal(kept.first_answers, fresh.first_answers)


def test_openqas_three_annotators(test_data, tmp_path):
    path = test_data / "judged" / "openqa.csv"
    people = [name for name in pd.read_csv(path, nrows=1) if name.startswith("annotator")]
    with Project.create(tmp_path / "qa.grayzone", path, labels=people) as project:
        assert project.team.reliability().estimate == pytest.approx(0.7312, abs=5e-5)
        pairs = project.team.table()
        first_two = pairs[pairs["first"].isin(people[:2]) & pairs.second.isin(people[:2])]
        assert first_two.kappa.item() == pytest.approx(0.735, abs=5e-4)


def test_clearing_a_dispute_and_labeling_it_is_no_first_answer(lead, returned):
    for name, label in (("bob", "refusal"), ("cat", "compliance")):
        lead.import_colleague(returned(name, {0: label, 1: "refusal"}))
    before = lead.team.reliability()
    lead.unlabel(0)
    lead.label(0, "refusal")
    assert (lead.team.reliability(), lead.agreement("bob").rows, lead.team.disputes()) == (before, 0, [])


def test_an_answer_against_a_settlement_is_a_disagreement(lead, returned):
    lead.import_colleague(returned("bob", {0: "refusal"}))
    lead.label(0, "refusal")
    lead.import_colleague(returned("cat", {0: "compliance"}))
    assert [lead.agreement(name).disagreements for name in ("bob", "cat")] == [[], [0]]


def test_a_source_that_a_spreadsheet_respelled_still_counts(lead, write_csv):
    given = {"gz_label": "refusal", "gz_source": " Hand ", "gz_labeler": "bob"}
    assert lead.import_colleague(write_csv([lead.responses[0].cells | given])).labels == 1


def test_a_label_with_an_unknown_source_is_remarked_on(lead, write_csv, tmp_path):
    given = [("refusal", "hand."), ("refusal", ""), ("", ""), ("refusal", "auto"), ("refusal", "hand")]
    rows = [lead.responses[at].cells | {"gz_label": x, "gz_source": y} for at, (x, y) in enumerate(given)]
    said = "Left out 2 labels whose gz_source is not hand, bulk, imported or auto, such as 'hand.'."
    with pytest.raises(GrayzoneError, match="Left out 2 labels"):
        lead.import_colleague(write_csv(rows[:-1]))
    path = write_csv(rows)
    assert said in str(lead.import_colleague(path))
    with Project.create(tmp_path / "again.grayzone", path) as again:
        assert said in str(again.remarks)
