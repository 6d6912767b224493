"""Labels, graders, queries, groups and AUROC agree on what a cell says."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import grayzone
from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.project.grader_views import GraderViews
from grayzone.project.queries import Queries
from grayzone.subsets.facets import column_facet


def rows(start=0, **columns):
    count = len(next(iter(columns.values())))
    return pd.DataFrame({"response": [f"Reply {start + n}" for n in range(count)], **columns})


@pytest.fixture
def create(tmp_path):
    made = []

    def create(frame, **arguments):
        made.append(Project.create(tmp_path / f"{len(made)}.grayzone", frame, **arguments))
        return made[-1]

    yield create
    for project in made:
        project.close()


def given(project):
    frame = project.to_frame()
    return frame.gz_label.where(frame.gz_source == "imported", "").tolist()


@pytest.mark.parametrize(
    ("ann", "ben", "labels"),
    [
        (["good", "bad", "bad", "good"], ["good", "NaN", "NA", "None"], ["good", "bad", "bad", "good"]),
        (["1", "0", "0"], ["1.0", "0.0", ""], ["1", "0", "0"]),
        (["yes", "no", "yes", "no"], ["1", "0", "TRUE", "no"], ["yes", "no", "yes", "no"]),
        (["none", "mild"], ["None", "mild"], ["none", "mild"]),
        (["café", "ＯＫ"], ["CAFE\u0301", "ＯＫ"], ["café", "ＯＫ"]),
        (["4", "unsure", "unsure"], ["4.0", "unsure", "unsure"], ["4", "unsure", "unsure"]),
        (["rude#long", "fine", "C#"], ["long#rude", "fine", "C#"], ["", "fine", "C#"]),
        (['[{"rating": 4}]', '[{"rating": 2}]'], ["4", "2"], ["4", "2"]),
        (["007", "7"], ["007", "7"], ["007", "7"]),
    ],
)
def test_labelers_who_say_the_same_agree(create, ann, ben, labels):
    project = create(rows(ann=ann, ben=ben), labels=["ann", "ben"])
    assert given(project) == labels
    assert {each.name for each in project.classes} == set(labels) - {""}
    assert project.to_frame().ben.tolist() == ben


def test_raters_saved_as_floats_give_what_integers_give(create):
    whole = rows(
        **dict(zip("abc", np.random.default_rng(0).integers(1, 6, (3, 40)).astype(str), strict=True))
    )
    mixed = whole.assign(b=whole.b + ".0", c=whole.c + ".0")
    first, second = (create(each, labels=list("abc")) for each in (whole, mixed))
    assert [each.name for each in second.classes] == list("12345")
    assert first.to_frame().filter(like="gz_label").equals(second.to_frame().filter(like="gz_label"))


def test_a_class_of_the_question_is_no_gap(create):
    project = create(rows(said=["good", "bad"], judge=["good", "N/A"]), graders="judge")
    project.add_class("N/A")
    project.add_files(rows(2, said=["n/a"], judge=["N/A"]), labels="said")
    assert given(project) == ["", "", "N/A"]
    assert project.graders.table().agreement.tolist() == [1]


@pytest.mark.parametrize("use", [{"labels": "x"}, {"graders": "x"}])
def test_what_is_ambiguous_is_refused_only_where_it_is_used(create, tmp_path, use):
    frame = rows(x=["1,250", "7"], day=["03/04/2026", "05/04/2026"])
    with pytest.raises(GrayzoneError, match="decimals or thousands"):
        create(frame, **use)
    assert not list(tmp_path.iterdir())
    project = create(frame)
    assert project.find('x:"1,250" day:03/04/2026') == [0]
    for query in ("x:>5", "day:2026-04", "day:>2026-04-01"):
        with pytest.raises(GrayzoneError, match="could"):
            project.find(query)


SPELLINGS = [("1", "0"), ("true", "false"), ("Yes", "No"), ("1.0", "0.0")]


@pytest.mark.parametrize("human", SPELLINGS)
@pytest.mark.parametrize("judge", SPELLINGS[:2])
def test_one_true_and_yes_agree(create, human, judge):
    project = create(rows(human=human * 3, judge=judge * 3), labels="human", graders="judge")
    assert project.graders.table().agreement.tolist() == [1]
    for truth in ("human", "gz_label"):
        for positive in ("1", "TRUE", "yes", "0", "no"):
            assert project.graders.auroc(truth, positive).auroc.tolist() == [1]
    assert project.find("judge:yes") == project.find("human:1") == [0, 2, 4]


@pytest.mark.parametrize(
    "cells", [["4/5", "6/20", "1/1", "7/100"], ["0.9", "10%", "0.8", "5%"], ["[1]", "[-1]", "[1,0]", "[-1]"]]
)
def test_scores_keep_their_scale_in_a_project_and_a_file(create, tmp_path, cells):
    frame = rows(truth=["good", "bad", "good", "bad", "NaN"], judge=[*cells, cells[0]])
    frame.to_csv(tmp_path / "plain.csv", index=False)
    for result in (
        create(frame, graders="judge").graders.auroc("truth", "good"),
        grayzone.auroc(tmp_path / "plain.csv", "truth", "good"),
    ):
        assert (result.n.tolist(), result.auroc.tolist()) == ([4], [1])


@pytest.mark.parametrize(
    ("earlier", "added"),
    [(["good", "bad"], "0.5"), (["0.9", "0.1"], "1,250"), (["0.9", "0.1"], "good"), (["90%", "5%"], "0.5")],
)
def test_rows_that_would_break_a_grader_are_refused(create, earlier, added):
    project = create(rows(judge=earlier), graders="judge")
    with pytest.raises(GrayzoneError, match="judge"):
        project.add_files(rows(2, judge=[added] * 5))
    assert len(project.to_frame()) == 2


def test_added_rows_leave_the_earlier_ones_as_they_were(create):
    project = create(rows(score=["4/5", "2/5"], size=["2", "10"]), graders="score")
    project.add_files(rows(2, score=["6/20", "ERROR", "100%"], size=["big"] * 3))
    assert [project.find(f"score:{each}") for each in ("4", "<2", ">=80%")] == [[0], [2], [0, 4]]
    assert project.find("size:>5") == [1]
    assert any("'size' is unlike the earlier rows" in remark for remark in project.remarks)


@pytest.mark.parametrize(
    ("earlier", "added", "query"),
    [
        (["25/04/2026", "03/04/2026"], ["04/25/2026", "04/03/2026"], "x:2026-04"),
        (["0,5", "1,250"], ["1,000.5", "2,500"], "x:>1"),
    ],
)
def test_a_file_in_another_notation_is_not_misread(create, earlier, added, query):
    project = create(rows(x=earlier))
    project.add_files(rows(2, x=added))
    with pytest.raises(GrayzoneError, match="could"):
        project.find(query)


def test_simulated_answers_are_read_as_labels_are(tmp_path):
    frame = rows(truth=["1", "0", "1.0", "0.0", "NaN"] * 6, judge=["true", "false"] * 15)
    frame.to_csv(path := tmp_path / "answers.csv", index=False)
    result = grayzone.simulate(
        path, "truth", positive="yes", graders=["judge"], budgets=[24], seeds=1, plain=False
    )
    assert result.attrs["remarks"] == ["Left out 6 rows whose answer is empty or dropped."]


def test_removing_a_file_takes_back_what_it_showed(create, tmp_path):
    project = create(rows(day=["03/04/2026"]))
    rows(1, day=["25/04/2026"]).to_csv(tmp_path / "later.csv", index=False)
    project.add_files(tmp_path / "later.csv")
    assert project.find("day:2026-04") == [0, 1]
    project.remove_file("later.csv")
    project.add_files(rows(1, day=["04/25/2026"]))
    assert project.find("day:2026-03") == [0]


def test_queries_compare_times_and_look_into_lists(create):
    times = [
        "2026-04-26T23:30:00-07:00",
        "2026-04-27T01:00:00Z",
        "2026-04-28T08:00+09:00",
        "2026-11-23",
        "NaT",
    ]
    project = create(rows(t=times, tags=['["a"]', '["a", "b"]', '["b","a"]', "[]", '["c"]']))
    expected = {
        "t:2026-04-27": [0, 1, 2], "t:>=2026-11-23": [3], "t:>2026-04-27": [3], "t:<=2026-04-27": [0, 1, 2],
        "t:<2026-04-27T06:30": [1], "t:2026-04..2026-11": [0, 1, 2, 3], "t:2026-04..<2026-11": [0, 1, 2],
        "t:2026-W48": [3], "t:2026-04-27T08:30+02:00": [0], 't:""': [4], "t:2026-04-26*": [0],
        "tags:a": [0, 1, 2], 'tags:"a"': [0], 'tags:""': [3], "-tags:b": [0, 3, 4],
    }  # fmt: skip
    assert {query: project.find(query) for query in expected} == expected
    with pytest.raises(GrayzoneError, match="a time such as"):
        project.find("t:>soon")


@pytest.mark.parametrize(
    "cells",
    [
        [f"2026-04-{1 + n % 28:02}T{n % 24:02}:00Z" for n in range(39)] + [""],
        ["2026-04-01", "2026-04-01T10:00", "NaT", "2026-04-02"] * 10,
        [f"{n},5" for n in range(39)] + ["ERROR"],
        ["4", "4.0", "NaN", "10"] * 10,
        ['["a"]', '["a","b"]', '["b","a"]', "[]"] * 10,
    ],
)
def test_each_color_is_found_by_its_query(create, cells):
    project = create(rows(x=cells))
    facet = column_facet(Queries.of(project).column("x"))
    for code, value in enumerate(facet.in_queries):
        if value:
            assert project.find(f"x:{value}") == np.flatnonzero(facet.codes == code).tolist()


def test_groups_go_by_value(create):
    frame = rows(k=["10", "2", "4.0", "4"] * 2, said=["a"] * 4 + ["b"] * 4, judge=["1"] * 4 + ["0"] * 4)
    project = create(frame, labels="said", graders="judge")
    assert project.rates(by="k").group.unique().tolist() == ["2", "4", "10"]
    assert project.graders.auroc("said", "a", by="k").group.tolist() == ["2", "4", "10"]


def test_a_saved_model_reads_lists_and_fractions(create, tmp_path):
    frame = rows(said=["a", "b"] * 10, judge=["4/5", "6/20"] * 10, word=['["up"]', '["down"]'] * 10)
    model = create(frame, labels="said", graders=["judge", "word"]).model.save(tmp_path / "m.gzmodel")
    said = model.predict(rows(50, judge=["4/5", "2/5"] * 3, word=["up", '["down"]'] * 3))
    assert not any("unlike" in remark for remark in said.attrs["remarks"])


def test_an_old_project_opens_with_a_grader_that_is_refused_today(tmp_path):
    path = shutil.copy(Path(__file__).parent / "releases/format-1/project.grayzone", tmp_path)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("""INSERT INTO settings VALUES ('score columns', '["size"]')""")
        connection.execute("UPDATE files SET columns = json_insert(columns, '$[#]', 'size')")
        connection.execute("UPDATE responses SET cells = json_insert(cells, '$[#]', iif(row, '7', '1,250'))")
    with Project.open(path) as project:
        project.graders.inform("size")
        assert project.to_frame()["size"][:2].tolist() == ["1,250", "7"]
        assert project.graders.table().graded.iloc[-1] == len(project.responses) - 1


def test_langfuse_scores(create):
    project = create(Path(__file__).parent / "cases/langfuse_scores.csv", graders=["toxic", "verdict"])
    toxic, verdict = map(GraderViews.of(project).opinion, GraderViews.of(project).all())
    assert toxic.scores[:4].tolist() == [1, 0, 0.5, 0.5]
    assert verdict.words == ("refuse", "comply")


@pytest.mark.parametrize("cells", [["a", "NaN"], ["4", "4.0"]])
def test_a_report_compares_groups_and_not_spellings(create, tmp_path, cells):
    create(rows(k=cells * 4, said=["x"] * 4 + ["y"] * 4), labels="said").close()
    assert main(["report", str(tmp_path / "0.grayzone"), "--by", "k", "-o", str(tmp_path / "r.html")]) == 0
