"""In one file, nobody's step takes another's label unasked."""

import random
from contextlib import suppress

import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.project.team_views import TeamViews

ROWS, NAMES = range(6), ["a", "b", "c", "d"]


@pytest.fixture
def people(tmp_path):
    rows = pd.DataFrame({"response": [f"reply {row}" for row in ROWS]})
    with (
        Project.create(tmp_path / "p.grayzone", rows, labeler="ann") as ann,
        Project.open(ann.path, labeler="bo") as bo,
    ):
        yield ann, bo


def held(project):
    """Who has an answer on which row, by what the reader shows."""
    return {(said.labeler, row) for row in ROWS for said in TeamViews.of(project).said_on(row)}


def test_a_class_outlasts_the_undoing_of_all_its_edits(people):
    ann, bo = people
    ann.add_class("joke")
    bo.edit_class("joke", name="jest")
    ann.undo()
    ann.label([0, 1], "jest")
    bo.undo()
    assert (held(bo), [each.name for each in bo.classes]) == ({("ann", 0), ("ann", 1)}, ["jest"])


def test_a_redo_that_would_take_labels_is_refused_and_changes_nothing(people):
    ann, bo = people
    ann.add_class("a")
    ann.delete_class("a")
    ann.undo()
    bo.label(0, "a")
    with pytest.raises(GrayzoneError, match="would take away 1 label by bo"):
        ann.redo()
    assert held(ann) == held(bo) == {("bo", 0)}


@pytest.mark.parametrize("seed", range(12))
def test_no_step_removes_anothers_label_unasked(people, tmp_path, seed):
    chance = random.Random(seed)
    # What each step on a person's stacks was asked to take, or has brought in from a hand-out.
    done, undone = ({person: [] for person in people} for _ in range(2))
    for person in people:
        person.label(0, "a")
        done[person].append((set(), set()))
    for turn in range(90):
        person, (name, other), rows = chance.choice(people), chance.sample(NAMES, 2), chance.sample(ROWS, 2)
        action = chance.choice(["label"] * 4 + ["undo"] * 5 + ["redo"] * 4 + [*"123456"])
        before, newest, allowed = held(person), person._database.value("SELECT max(id) FROM steps"), set()
        with suppress(GrayzoneError):
            if action == "undo" and person.undo():
                undone[person].append(done[person].pop())
                allowed = undone[person][-1][1]
            elif action == "redo" and person.redo():
                done[person].append(undone[person].pop())
                allowed = done[person][-1][0]
            elif action == "label":
                # To label a settled row is to ask for another settlement.
                allowed = {(x.labeler, r) for r in rows for x in TeamViews.of(person).said_on(r) if x.settles}
                person.label(rows, name)
            elif action == "1":
                person.edit_class(name, name=other)
            elif action == "2":
                person.merge_class(name, other)
            elif action == "3":
                person.add_class(name)
            elif action == "4":
                allowed = {
                    (x.labeler, r) for r in ROWS for x in TeamViews.of(person).said_on(r) if x.label == name
                }
                person.delete_class(name)
            elif action == "5":
                allowed = {(who, row) for who, row in before if row in rows}
                person.unlabel(rows)
            elif action == "6":
                path = person.team.hand_out(tmp_path / f"{turn}.grayzone", rows, to=f"guest {turn}")
                with Project.open(path) as guest:
                    guest.label([0, 1], name)
                person.import_colleague(path)
        after = held(person)
        if person._database.value("SELECT max(id) FROM steps") != newest:
            done[person].append((allowed, {(f"guest {turn}", row) for row in rows}))
            undone[person].clear()
        assert {each for each in before - after - allowed if each[0] != person.labeler} == set(), action
        assert held(people[0]) == held(people[1])
