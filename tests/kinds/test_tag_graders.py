import itertools

import pandas as pd
import pytest

from grayzone import Project
from grayzone.project.grader_views import GraderViews


def made(tmp_path, tags=("rude", "late", "wrong"), **columns):
    count = len(next(iter(columns.values())))
    frame = pd.DataFrame({"response": [f"Order {at} is noted." for at in range(count)], **columns})
    project = Project.create(tmp_path / "p.grayzone", frame, question="tags: What went wrong?")
    for tag in tags:
        project.add_class(tag)
    for name in columns:
        project.graders.add_column(name)
    return project


def said(project, tag, name="judge"):
    views = GraderViews.of(project).of_tag(tag)
    opinion = views.opinion(views.find(name))
    return "".join("yn-"[at] for at in opinion.classes(["yes", "no"]))


@pytest.mark.parametrize(
    "cells",
    [
        ["rude;late", "none", "", "Late", "Sorry, but I am not able to give any grade to this conversation."],
        ['["rude", "late"]', "[]", "", '["late"]', "timeout"],
        ["['rude', 'late']", "[]", "None", "['late']", "['ru"],
        ["late, rude", "none", "n/a", "late", " "],
    ],
)
def test_lists_are_read_as_tags(tmp_path, cells):
    with made(tmp_path, judge=cells) as project:
        assert [said(project, tag) for tag in ("rude", "late", "wrong")] == ["yn-n-", "yn-y-", "-----"]


def test_combinations_have_no_limit(tmp_path):
    tags = [f"a rather long tag {letter}" for letter in "pqrstuvw"]
    cells = [";".join(each) for each in itertools.combinations(tags, 4)]
    with made(tmp_path, tags, judge=cells) as project:
        assert said(project, tags[0]) == "y" * 35 + "n" * 35


def test_renamed_and_merged_tags_are_followed(tmp_path):
    with made(tmp_path, judge=["rude", "late", "none"]) as project:
        project.edit_class("rude", name="curt")
        assert said(project, "curt") == "ynn"
        project.merge_class("late", "curt")
        assert said(project, "curt") == "yyn"
        project.merge_class("wrong", "curt")
        assert said(project, "curt") == "yy-"
        assert project.undo() and project.undo()
        assert (said(project, "curt"), said(project, "late")) == ("ynn", "nyn")


@pytest.mark.parametrize("cells", [[0.2, 0.9], [1, 0], ["yes", "no"], [True, False], ["pass", "fail"]])
def test_other_verdicts_say_nothing_of_a_tag(tmp_path, cells):
    with made(tmp_path, judge=cells) as project:
        assert said(project, "rude") == "--"


def test_a_yes_or_no_column_that_is_named_like_a_tag_speaks_of_it(tmp_path):
    with made(tmp_path, rude=["yes", "no"]) as project:
        assert (said(project, "rude", "rude"), said(project, "late", "rude")) == ("yn", "--")
