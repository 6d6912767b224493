import pytest

from grayzone import GrayzoneError
from grayzone.store.answers import PALETTE


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda p: p.add_class(" a "), "already a class 'a'"),
        (lambda p: p.add_class("c", color="red"), "#RRGGBB"),
        (lambda p: p.edit_class("b", name="a"), "already a class 'a'"),
        (lambda p: p.edit_class("z", name="y"), "no class 'z'.*a, b"),
        (lambda p: p.merge_class("a", "a"), "into itself"),
        (lambda p: p.merge_class("a", "z"), "no class 'z'"),
        (lambda p: p.label(0, " "), "not blank"),
        (lambda p: p.label(0, float("nan")), "is text"),
    ],
)
def test_a_refused_edit_changes_nothing_and_keeps_the_redo(project, edit, cause):
    for name in ("a", "b", "undone"):
        project.add_class(name)
    project.undo()
    with pytest.raises(GrayzoneError, match=cause):
        edit(project)
    assert project.redo()
    assert [c.name for c in project.classes] == ["a", "b", "undone"]


def test_a_new_class_takes_the_first_free_color(project):
    project.add_class("a", color=PALETTE[0].lower())
    for number in range(len(PALETTE)):
        project.add_class(str(number))
    assert [c.color for c in project.classes[1:-1]] == list(PALETTE[1:])


def test_edits_that_change_nothing_make_no_step(project):
    project.label(0, "a")
    project.edit_class("a", name="a")
    assert project.label([], "b") == project.label(0, "b", bulk=True) == project.unlabel(1) == 0
    assert project.undo()
    assert not project.undo()


def test_a_merge_keeps_who_gave_each_label(project):
    project.label(0, "a")
    project.labeler = "second"
    project.label(1, "b")
    project.merge_class("a", "b")
    assert project.to_frame().gz_labeler[0] == "tester"


def test_an_empty_note_removes_the_note(project):
    project.set_note(0, "Odd")
    project.set_note(1, "Odder")
    project.set_note(0, "")
    assert project._question.notes.written_here() == {1: "Odder"}
