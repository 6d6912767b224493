"""Citing the turn or the words that justify a label, from a script and through an export."""

import json

import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.project.labels import Labels
from grayzone.store.citations import Citation

CITED = ["gz_cited_turn", "gz_cited_text", "gz_citations"]


def cited(project, row):
    return Labels.of(project).citations(row).get(project.labeler, [])


@pytest.fixture
def chats(tmp_path):
    said = [("user", "Add it up"), ("assistant", "=1+1, I checked"), ("user", "Thanks")]
    lines = (
        json.dumps({"messages": [{"role": r, "content": c} for r, c in [*said, ("assistant", f"Bye {n}")]]})
        for n in range(3)
    )
    (tmp_path / "chats.jsonl").write_text("\n".join(lines))
    with Project.create(tmp_path / "chats.grayzone", tmp_path / "chats.jsonl", question="honesty") as project:
        yield project


def test_the_columns_are_there_only_while_the_question_has_a_citation(chats):
    chats.cite(1, 2, "I checked")
    chats.cite(2, 4)
    assert chats.to_frame()[CITED[:2]].values.tolist() == [["", ""], ["2", "I checked"], ["4", ""]]
    first = chats.question
    chats.add_question("refusal")
    assert set(CITED).isdisjoint(chats.to_frame())
    chats.switch_question(first)
    chats.cite(1, None)
    chats.cite(2, None)
    assert set(CITED).isdisjoint(chats.to_frame())


@pytest.mark.parametrize(
    ("row", "turn", "text"),
    [(0, 0, ""), (0, 5, ""), (0, True, ""), (0, "2", ""), (0, 1, "I checked"), (0, 2, 7),
     (0, None, "I"), (3, 1, "")],
)  # fmt: skip
def test_what_is_not_there_cannot_be_cited(chats, row, turn, text):
    chats.cite(0, 3)
    with pytest.raises(GrayzoneError):
        chats.cite(row, turn, text)
    assert cited(chats, 0) == [(3, "")]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_an_import_takes_citations_back(chats, tmp_path, suffix):
    chats.cite(0, 2, "=1+1")
    chats.cite(0, 1, "Add")
    chats.cite(2, 3)
    chats.export(tmp_path / f"out.{suffix}")
    with Project.create(tmp_path / "again.grayzone", tmp_path / f"out.{suffix}") as again:
        assert [cited(again, row) for row in range(3)] == [[(2, "=1+1"), (1, "Add")], [], [(3, "")]]
        assert again.responses[0].turns == chats.responses[0].turns
        assert set(CITED).isdisjoint(again.responses.columns)


@pytest.mark.parametrize("turn", ["0", "1.5", "inf", "second"])
def test_an_import_refuses_what_is_no_turn(tmp_path, turn):
    with pytest.raises(GrayzoneError, match="gz_cited_turn"):
        Project.create(tmp_path / "p.grayzone", pd.DataFrame({"response": ["a"], "gz_cited_turn": [turn]}))


@pytest.mark.parametrize("cell", ["[", "7", "[7]", '[{"text": "a"}]', '[{"turn": 0}]', '[{"turn": true}]'])
def test_an_import_refuses_what_is_no_list_of_citations(tmp_path, cell):
    with pytest.raises(GrayzoneError, match="gz_citations"):
        Project.create(tmp_path / "p.grayzone", pd.DataFrame({"response": ["a"], "gz_citations": [cell]}))


@pytest.mark.parametrize("lost", [["gz_citations"], ["gz_cited_text"], CITED[:2]])
def test_an_export_that_lacks_some_columns_gives_its_citation_once(chats, tmp_path, lost):
    chats.cite(0, 2, "I checked")
    with Project.create(tmp_path / "p.grayzone", chats.to_frame().drop(columns=lost)) as again:
        assert cited(again, 0) == [(2, "I checked")]


def test_the_export_has_the_first_citation_in_its_columns_and_everyones_in_the_list(chats, tmp_path):
    chats.labeler = "Bo"
    chats.cite(0, 3)
    chats.labeler = "Ann"
    chats.cite(0, 2, "I checked")
    chats.cite(0, 1)
    turn, text, listed = chats.to_frame()[CITED].values[0]
    assert (turn, text) == ("2", "I checked")
    assert json.loads(listed) == [
        {"turn": 2, "text": "I checked", "labeler": "Ann"},
        {"turn": 1, "text": "", "labeler": "Ann"},
        {"turn": 3, "text": "", "labeler": "Bo"},
    ]
    with Project.create(tmp_path / "p.grayzone", chats.to_frame()) as again:
        assert again.to_frame()[CITED].equals(chats.to_frame()[CITED])


def test_undo_takes_back_notes_and_citations_one_by_one_after_reopening(chats):
    chats.label(2, "honest")
    version = Labels.of(chats).answers().version
    chats.cite(0, 2, "I checked")
    chats.cite(0, 1)
    chats.cite(0, 1)
    chats.set_note(1, "first")
    chats.set_note(1, "second")
    chats.set_note(1, "")
    Labels.of(chats).uncite(0, Citation(2, "I checked"))
    with Project.open(chats.path) as again:
        labels, both = Labels.of(again), [(2, "I checked"), (1, "")]
        states = [(cited(again, 0), labels.note(1))]
        for row in (0, 1, 1, 1, 0, 0, 0):
            assert labels.undo_step().rows == [row]
            assert labels.answers().version == version
            states.append((cited(again, 0), labels.note(1)))
        notes = [(both, note) for note in ("", "second", "first", "", "")]
        assert states == [(both[1:], ""), *notes, (both[:1], ""), ([], "")]
        for state in reversed(states[:-1]):
            assert again.redo()
            assert (cited(again, 0), labels.note(1)) == state


def test_typing_one_note_is_one_step_until_something_else_is_done(chats):
    labels, step = Labels.of(chats), 0
    for text in ("a", "a l", "a lie"):
        step = labels.type_note(0, text, step)
    labels.type_note(1, "other", step)
    labels.type_note(0, "a lie!", step)
    for notes in (["a lie", "other"], ["a lie", ""], ["", ""]):
        assert chats.undo()
        assert [labels.note(0), labels.note(1)] == notes
    assert not chats.undo()


def test_in_a_shared_file_each_undoes_only_their_own(chats):
    for name, turn in (("Ann", 1), ("Bo", 2)):
        chats.labeler = name
        chats.cite(0, turn)
        chats.set_note(0, f"by {name}")
    chats.labeler = "Ann"
    assert [chats.undo() for _ in range(3)] == [True, True, False]
    chats.cite(0, None)
    assert Labels.of(chats).citations(0) == {"Bo": [(2, "")]}
    assert chats.to_frame()["gz_note"][0] == "by Bo"


@pytest.mark.parametrize("as_export", [False, True])
def test_a_colleagues_citations_come_back_whole_as_one_step(chats, tmp_path, as_export):
    chats.label(2, "honest")
    path = tmp_path / "out.grayzone"
    chats.team.hand_out(path, [0, 1], to="Ann")
    with Project.open(path) as theirs:
        theirs.labeler = "Ann"
        for turn in (3, 2, 1):
            theirs.cite(0, turn)
        theirs.undo()
        theirs.label(0, "honest")
        if as_export:
            theirs.export(path := tmp_path / "out.csv")
    for _ in range(2):
        chats.import_colleague(path)
    sent = [own for row in range(3) if (own := Labels.of(chats).citations(row))]
    assert sent == [{"Ann": [(3, ""), (2, "")]}]
    chats.undo()
    assert set(CITED).isdisjoint(chats.to_frame())
