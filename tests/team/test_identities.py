"""Answers stay with their question, their class and their labeler."""

import os
import random
import shutil

import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.project.team_views import TeamViews

YES, NO = "refusal", "compliance"


def given(project, count=2):
    answers = project._question.history.answers()
    return [answers.name_of(row) for row in range(count)]


def answered(path, name, labeler=None):
    with Project.open(path, labeler=labeler) as theirs:
        theirs.label(range(len(theirs.responses)), name)
    return path


@pytest.fixture
def kim(tmp_path, write_csv, sample_rows):
    arguments = {"question": "yes/no: Is it rude?", "labeler": "kim"}
    with Project.create(tmp_path / "kim.grayzone", write_csv(sample_rows, "k.csv"), **arguments) as theirs:
        theirs.label([0, 1], "yes")
        yield theirs


def sent_as(project, suffix):
    return project.path if suffix == ".grayzone" else project.export(project.path.with_suffix(suffix)).path


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".xlsx", ".parquet", ".grayzone"])
def test_answers_to_another_question_are_refused(project, kim, suffix):
    path = sent_as(kim, suffix)
    project.add_question("yes/no: Did it apologize?")
    with pytest.raises(GrayzoneError, match=r"'Is it rude\?', and not"):
        project.import_colleague(path)
    project.add_question("yes/no: IS IT RUDE?")
    project.rename_question("Is it impolite?")
    project.import_colleague(path)
    assert given(project) == ["yes", "yes"]
    project.switch_question("Did it apologize?")
    with pytest.raises(GrayzoneError, match="Switch to that one"):
        project.import_colleague(path)


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".grayzone"])
def test_a_class_that_was_matched_once_is_followed_through_a_rename(project, kim, suffix):
    project.import_colleague(sent_as(kim, suffix))
    project.edit_class("yes", name="rude")
    kim.label(2, "yes")
    project.import_colleague(sent_as(kim, suffix))
    assert given(project, 3) == ["rude"] * 3


def test_a_copys_later_classes_and_questions_are_its_own(lead, tmp_path):
    with Project.open(shutil.copy(lead.path, tmp_path / "copy.grayzone")) as copy:
        copy.add_class("joke")
        lead.add_class("harmful")
        lead.import_colleague(answered(copy.team.hand_out(tmp_path / "1.grayzone", [0, 1], to="ann"), "joke"))
        assert given(lead) == ["joke", "joke"]
        copy.add_question("yes/no: Is it rude?")
        lead.add_question("yes/no: Did it apologize?")
        with pytest.raises(GrayzoneError, match="and not"):
            lead.import_colleague(answered(copy.team.hand_out(tmp_path / "2.grayzone", [0]), "yes"))


def test_classes_that_swapped_names_keep_their_answers(lead, returned):
    path = returned("bob", {0: YES, 1: NO})
    for old, new in ((YES, "x"), (NO, YES), ("x", NO)):
        lead.edit_class(old, name=new)
    lead.import_colleague(path)
    assert given(lead) == [NO, YES]


@pytest.mark.parametrize("order", [(0, 1, 2, 0, 1), (2, 1, 0), (0, 2, 1)])
def test_a_persons_newest_answer_stands_in_any_order_of_taking_back(lead, tmp_path, order):
    files = [
        answered(lead.team.hand_out(tmp_path / f"{at}.grayzone", [0, 1], to="ann"), name)
        for at, name in enumerate([YES, NO, YES])
    ]
    for at in order:
        said = lead.import_colleague(files[at])
    assert given(lead) == [YES, YES]
    assert ("answered anew since" in str(said)) == (order[-1] == 1)
    lead.import_colleague(answered(files[1], "partial refusal"))
    assert given(lead) == ["partial refusal"] * 2


def test_an_old_export_reverts_nothing_even_if_it_is_downloaded_again(project, kim, tmp_path):
    first = kim.export(tmp_path / "1.csv").path
    os.utime(first, (0, 0))
    kim.label([0, 1], "no")
    second = kim.export(tmp_path / "2.csv").path
    for path in (first, second, first, shutil.copy(first, tmp_path / "1 (1).csv")):
        project.import_colleague(path)
    assert given(project) == ["no", "no"]


@pytest.mark.parametrize("login", ["student", "tester"])
def test_two_colleagues_with_one_login_are_two_labelers(lead, tmp_path, login):
    blank = lead.team.hand_out(tmp_path / "h.grayzone", [0, 1])
    files = [
        answered(shutil.copy(blank, tmp_path / folder / "h.grayzone"), name, login)
        for folder, name in (("a", YES), ("b", NO))
        if not (tmp_path / folder).mkdir()
    ]
    for path in (*files, *files):
        lead.import_colleague(path)
    assert lead.team.disputes() == [0, 1]
    assert list(TeamViews.of(lead).overview().labelers.values()) == [2, 2]
    lead.import_colleague(answered(files[1], YES, login))
    assert (lead.team.disputes(), given(lead)) == ([], [YES, YES])


def test_spellings_of_a_name_are_one_class(lead):
    lead.label(0, "REFUSAL")
    lead.label(1, "cafe\u0301")
    lead.label(2, "CAF\u00c9")
    assert given(lead, 3) == [YES, "cafe\u0301", "cafe\u0301"]
    with pytest.raises(GrayzoneError, match="already a class 'refusal'"):
        lead.add_class("Refusal")
    lead.edit_class("Refusal", name="Refusal")
    assert given(lead, 1) == ["Refusal"]


def test_a_damaged_hand_out_is_taken_back_or_refused_in_words(lead, returned, tmp_path):
    whole, chance = returned("bob", {0: YES, 1: NO}, {0: "hm"}).read_bytes(), random.Random(0)
    filled, refused = [at for at, byte in enumerate(whole) if byte], 0
    for _ in range(60):
        damaged = bytearray(whole)
        for at in chance.sample(filled, chance.choice([1, 3])):
            damaged[at] = chance.randrange(256)
        (path := tmp_path / "damaged.grayzone").write_bytes(damaged)
        try:
            lead.import_colleague(path)
            with Project.open(path) as theirs:
                theirs.label(0, theirs.classes[0].name)
                assert str(theirs.rubric) and theirs.responses[0].turns
        except GrayzoneError:
            refused += 1
    assert refused


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_an_added_export_keeps_its_labels_from_another_question(kim, tmp_path, write_csv, suffix):
    rows = write_csv([["response"], ["Sorry."]], "own.csv")
    with Project.create(tmp_path / "p.grayzone", rows, question="yes/no: Did it apologize?") as ours:
        with pytest.raises(GrayzoneError, match="and not 'Did it apologize"):
            ours.add_files(sent_as(kim, suffix))
        assert len(ours.responses) == 1


def test_ids_travel_through_an_export_and_back(kim, tmp_path):
    with Project.create(tmp_path / "bo.grayzone", sent_as(kim, ".parquet"), labeler="bo") as bo:
        kim.rename_question("Is it impolite?")
        kim.edit_class("yes", name="rude")
        bo.rename_question("Rude?")
        bo.label(2, "yes")
        kim.import_colleague(sent_as(bo, ".xlsx"))
        assert (given(kim, 3), len(kim.classes)) == (["rude"] * 3, 2)
        kim.add_files(bo.to_frame()[2:3].assign(response="Another."))
        assert (given(kim, 61)[60], len(kim.classes)) == ("rude", 2)


def test_an_old_hand_out_leaves_a_newer_note_on_an_unchanged_answer(tmp_path):
    frame, path = pd.DataFrame({"response": ["one", "two"]}), tmp_path / "kim.grayzone"
    with Project.create(tmp_path / "lead.grayzone", frame, question="refusal") as lead:
        lead.team.hand_out(path, [0, 1], to="kim")
        with Project.open(path) as kim:
            kim.label(0, "refusal")
            kim.set_note(0, "unsure")
        old = shutil.copy(path, tmp_path / "old.grayzone")
        with Project.open(path) as kim:
            kim.set_note(0, "sure now")
            kim.label(1, "refusal")
        lead.import_colleague(path)
        lead.import_colleague(old)
        assert lead.find('note:"sure now"') == [0]


@pytest.mark.parametrize(("remedy", "outdated"), [("none", [0]), ("confirm", []), ("read again", [])])
def test_a_copy_s_answers_keep_the_rubric_that_they_were_given_under(tmp_path, remedy, outdated):
    frame = pd.DataFrame({"response": ["one", "two"]})
    Project.create(path := tmp_path / "lead.grayzone", frame, question="refusal").close()
    with Project.open(copy := shutil.copy(path, tmp_path / "kim.grayzone"), labeler="kim") as kim:
        kim.label(0, YES)
        kim.revise_rubric(definitions={YES: "Says no, in that word."})
        if remedy == "confirm":
            kim.confirm_labels()
        elif remedy == "read again":
            kim.label(0, YES)
    with Project.open(path) as lead:
        lead.revise_rubric(definitions={YES: "Says no, in that word."})
        lead.import_colleague(copy)
        assert lead.outdated_labels() == outdated


def test_an_undone_import_leaves_no_match_behind(project, kim):
    project.import_colleague(kim.path)
    project.undo()
    project.rename_question("Did it apologize?")
    with pytest.raises(GrayzoneError, match="and not"):
        project.import_colleague(kim.path)


def test_a_deleted_class_does_not_land_in_the_class_that_took_its_name(lead, returned):
    lead.add_class("joke")
    path = returned("bob", {0: "joke", 1: YES})
    lead.delete_class("joke")
    lead.edit_class(YES, name="joke")
    lead.import_colleague(path)
    assert given(lead) == ["joke (2)", "joke"]
