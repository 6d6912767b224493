import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project

QUESTION = "scale 1-5: How clear is it?"


def rated(tmp_path, ratings, question=QUESTION, **columns):
    frame = pd.DataFrame(ratings, columns=[f"r{at}" for at in range(len(ratings[0]))]).astype("Int64")
    labels = list(frame)
    frame = frame.assign(response=[f"Reply number {at}" for at in frame.index], **columns)
    return Project.create(tmp_path / "p.grayzone", frame, question=question, labels=labels)


def test_a_scale_has_all_its_steps_in_order_and_takes_numbers(tmp_path):
    with rated(tmp_path, [[4], [2], [None], [None]]) as project:
        assert project.question == "How clear is it?"
        assert [each.name for each in project.classes] == ["1", "2", "3", "4", "5"]
        project.label(2, 3)
        project.label(3, np.float64(5))
        assert list(project.to_frame().gz_label) == ["4", "2", "3", "5"]


@pytest.mark.parametrize("answer", [0, 6, 2.5, "good", True, None, float("nan")])
def test_a_scale_refuses_what_is_not_a_step(tmp_path, answer):
    with rated(tmp_path, [[4], [2]]) as project, pytest.raises(GrayzoneError, match="from 1 to 5"):
        project.label(0, answer)


def test_steps_can_be_defined_but_not_changed(tmp_path):
    with rated(tmp_path, [[4], [2]]) as project:
        project.edit_class("1", definition="Unreadable")
        assert project.rubric.classes["1"] == "Unreadable"
        for change in (
            lambda: project.add_class("6"),
            lambda: project.delete_class("1"),
            lambda: project.merge_class("1", "2"),
            lambda: project.edit_class("1", name="bad"),
        ):
            with pytest.raises(GrayzoneError, match="fixed by its kind"):
                change()


def test_raters_are_averaged_and_two_steps_apart_is_a_dispute_that_still_counts(tmp_path):
    with rated(tmp_path, [[5, 3, 4], [3, 4, None], [1, 5, None], [2, 2, 3]]) as project:
        assert list(project.to_frame().gz_label) == ["4", "3", "3", "2"]
        assert list(project.find("disputed:yes")) == [0, 2]
        (mean,) = project.means().itertuples()
        assert [mean.low, mean.mean, mean.high] == pytest.approx([(4 + 3.5 + 3 + 7 / 3) / 4] * 3)


def test_means_are_ranked_and_compared(tmp_path):
    with rated(tmp_path, [[1], [2], [4], [5], [3], [3]], model=list("aabbcc")) as project:
        assert list(project.means(by="model")["mean"]) == [1.5, 4.5, 3]
        assert list(project.ranking("model").group) == ["b", "c", "a"]
        assert project.ranking("model", of=3).group[0] == "c"
        assert project.difference("model", "a", "b").set_index("label").difference["mean"] == 3


def test_numbered_classes_become_a_scale_in_one_undo_step(tmp_path):
    with rated(tmp_path, [[5, 3], [2, 2]], question="How clear is it?") as project:
        project.rename_question(QUESTION)
        assert [each.name for each in project.classes] == ["1", "2", "3", "4", "5"]
        assert project.means()["mean"][0] == 3
        project.undo()
        assert [each.name for each in project.classes] == ["2", "3", "5"]
        with pytest.raises(GrayzoneError, match="Means need"):
            project.means()


@pytest.mark.parametrize("question", ["scale: X", "scale 5-1: X", "scale 1-1000: X", "scale 1-5:", "pair: X"])
def test_a_question_that_cannot_be_asked_is_refused(tmp_path, question):
    with rated(tmp_path, [[4], [2]]) as project, pytest.raises(GrayzoneError):
        project.add_question(question)
