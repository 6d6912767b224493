import tempfile
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from grayzone import GrayzoneError, Project
from grayzone.project.labels import Labels

ROWS = st.lists(st.integers(0, 3), min_size=1, max_size=3)
NAMES = st.sampled_from("abc")
EDITS = st.one_of(
    st.tuples(st.just("label"), ROWS, NAMES),
    st.tuples(st.just("label_in_bulk"), ROWS, NAMES),
    st.tuples(st.just("unlabel"), ROWS),
    st.tuples(st.just("merge_class"), NAMES, NAMES),
    st.tuples(st.just("delete_class"), NAMES),
    st.tuples(st.sampled_from(["undo", "redo", "reopen"])),
)


def state(project):
    answers = project._question.history.answers()
    return set(answers.names), {row: answers.names[at] for row, at in enumerate(answers.labels) if at >= 0}


def after(before, call, *arguments):
    """The state that an edit leads to, or None where it makes no step."""
    names, labels = before
    if call in ("label", "label_in_bulk"):
        rows, name = arguments
        return names | {name}, labels | dict.fromkeys(rows, name)
    if call == "unlabel":
        kept = {row: name for row, name in labels.items() if row not in arguments[0]}
        return None if kept == labels else (names, kept)
    if not names >= set(arguments) or len(set(arguments)) < len(arguments):
        return None
    gone, heir = (*arguments, None)[:2]
    moved = {row: heir if name == gone else name for row, name in labels.items()}
    return names - {gone}, {row: name for row, name in moved.items() if name}


@settings(max_examples=30)
@given(st.lists(EDITS, min_size=8, max_size=20))
def test_any_edits_undo_and_redo_like_a_stack_of_states(edits):
    done, undone = [(set(), {})], []
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.csv")
        source.write_text("response\nw\nx\ny\nz\n")
        with ExitStack() as stack:
            project = stack.enter_context(Project.create(Path(folder, "p.grayzone"), source))
            for call, *arguments in edits:
                if call == "reopen":
                    project.close()
                    project = stack.enter_context(Project.open(project.path))
                    assert state(project) == done[-1]
                    continue
                with suppress(GrayzoneError):
                    in_bulk = partial(project.label, bulk=True, overwrite=True)
                    (in_bulk if call == "label_in_bulk" else getattr(project, call))(*arguments)
                if call == "undo":
                    undone += [done.pop()] if len(done) > 1 else []
                elif call == "redo":
                    done += [undone.pop()] if undone else []
                elif new := after(done[-1], call, *arguments):
                    done, undone = [*done, new], []
                assert state(project) == done[-1]
        with Project.open(project.path) as reopened:
            assert state(reopened) == done[-1]


def test_a_step_tells_what_it_did_and_to_which_rows(project):
    history = project._question.history
    project.label([4, 2], "refusal")
    assert (history.next_undo(), history.next_redo()) == ("Label 2 rows as refusal", None)
    assert history.undo().rows == [4, 2]
    assert (history.next_undo(), history.next_redo()) == (None, "Label 2 rows as refusal")


def test_a_snapshot_is_untouched_by_later_labels(project):
    project.label(0, "a")
    snapshot = project._question.history.answers()
    project.label([0, 1], "b")
    assert project._question.history.answers().counts == [0, 2]
    assert snapshot.counts == [1]


def test_the_file_keeps_every_label_ever_given(project):
    project.label(0, "a")
    project.undo()
    project.label(0, "b")
    assert project._database.query("SELECT row, labeler FROM labels") == [(0, "tester")] * 2


def test_a_bulk_edit_is_one_entry_that_stands_for_all_its_rows(project):
    history, rows = project._question.history, [3, 10, 11, 19, 59]
    project.label(10, "a")
    assert project.label(rows[::-1], "b", bulk=True, overwrite=True) == 5
    step = history.answers().step
    assert project.unlabel([11, 59]) == 2
    assert project._database.value("SELECT count(*) FROM labels") == 3
    assert history.labeled_since(step - 1) == set(rows)
    assert history.bulk_labels_before(step + 1, history.answers()).tolist() == [
        1 if row in rows else -1 for row in range(60)
    ]
    assert history.readings() == [10]
    assert state(project)[1] == {3: "b", 10: "b", 19: "b"}
    assert [history.undo().rows for _ in range(2)] == [[11, 59], rows]
    assert state(project)[1] == {10: "a"}


def test_a_bulk_edit_takes_the_place_of_several_labelers_answers(project):
    for project.labeler, name in (("ann", "a"), ("bob", "b")):
        project.label([1, 2], name)
    project.label([0, 1], "c", bulk=True, overwrite=True)
    with Project.open(project.path) as reopened:
        for each in (project, reopened):
            assert state(each)[1] == {0: "c", 1: "c"}
            assert Labels.of(each).answers().ledger.disputed.nonzero()[0].tolist() == [2]
