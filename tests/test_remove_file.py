import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.project.imports import Imports
from grayzone.project.labels import Labels
from grayzone.project.project import handle_on
from grayzone.store.cache import ArrayCache


@pytest.fixture
def week(tmp_path):
    def write(number, **columns):
        rows = {"prompt": f"ask {number}", "response": [f"reply {n} of week {number}" for n in range(21)]}
        pd.DataFrame(rows | columns).to_csv(path := tmp_path / f"week {number}.csv", index=False)
        return path

    return write


@pytest.fixture
def weeks(tmp_path, week):
    with Project.create(
        tmp_path / "p.grayzone", week(1, gold="g"), question="refusal", reference="gold"
    ) as p:
        p.add_files(
            week(2, kind=["odd", "even", "odd"] * 7, judge=0.5, key="k"),
            labels="kind",
            graders="judge",
            reference="key",
        )
        yield p


def query(project, sql):
    with closing(sqlite3.connect(project.path)) as connection, connection:
        return connection.execute(sql).fetchall()


def labeled(project):
    return np.flatnonzero(Labels.of(project).answers().labels >= 0).tolist()


def test_later_rows_inherit_nothing(weeks, week):
    weeks.label(0, "even")
    weeks.label(list(range(18, 30)), "refusal", overwrite=True)
    weeks.label(35, "refusal")
    weeks.label(36, "refusal")
    weeks.undo()
    query(weeks, "INSERT INTO skips VALUES (1, 30)")
    assert "21 rows out of the project, with 21 labels" in Imports.of(weeks).describe_removal(["week 2.csv"])
    assert weeks.remove_file("week 2.csv") == 21
    assert [each.name for each in weeks.classes][3:] == ["even"]
    assert weeks.rubric.reference == "gold"
    assert query(weeks, "SELECT * FROM graders") == query(weeks, "SELECT * FROM skips") == []
    assert query(weeks, "PRAGMA foreign_key_check") == []
    weeks.add_files(week(3, kind="odd"))
    assert weeks.responses[21].text == "reply 0 of week 3"
    assert not weeks.redo()
    assert labeled(weeks) == [0, 18, 19, 20]
    assert weeks.undo()
    assert labeled(weeks) == [0]
    while weeks.undo():
        pass
    while weeks.redo():
        pass
    assert labeled(weeks) == [0, 18, 19, 20]


def test_an_audit_keeps_its_other_rows_with_their_chances(tmp_path, week):
    with Project.create(tmp_path / "p.grayzone", [week(1), week(2)], question="refusal") as project:
        project.label(0, "refusal")
        project.label(1, project.classes[-1].name)
        drawn = project.audit(20, seed=0)
        for row in drawn:
            project.label(row, "refusal")
        (before,) = project._question.audits.samples()[0].rounds
        project.remove_file(tmp_path / "week 2.csv")
        assert project.rates().corrected.all()
        project.add_files(week(3))
        (sample,) = project._question.audits.samples()
        assert sample.rows.tolist() == [row for row in drawn if row < 21]
        assert sample.rounds[0].chances.tolist() == before.chances[before.rows < 21].tolist()
        assert sample.strata.tolist() == [0] * 21 + [-1] * 21


def test_only_the_kept_texts_keep_their_embeddings(weeks):
    cache = ArrayCache(weeks._database)
    for name in ("embeddings", "topic map"):
        cache.store(name, "m", np.arange(42))
    weeks.remove_file("week 2.csv")
    cache = ArrayCache(weeks._database)
    assert cache.load("embeddings", "m").tolist() == list(range(21))
    assert cache.load("topic map", "m") is None


def test_other_handles_never_write_to_the_rows_that_follow(weeks, week):
    with Project.open(weeks.path) as other:
        handles = [other, handle_on(weeks, keep_rows=True), handle_on(weeks)]
        weeks.remove_file("week 2.csv")
        weeks.add_files(week(3))
        for handle in handles:
            with pytest.raises(GrayzoneError, match="Open it again"):
                handle.label(30, "refusal")
    assert labeled(weeks) == []


def test_a_hand_out_of_removed_rows_labels_no_others(weeks, week, tmp_path):
    weeks.team.hand_out(tmp_path / "ann.grayzone", rows=[1, 30])
    with Project.open(tmp_path / "ann.grayzone", labeler="ann") as theirs:
        theirs.label([0, 1], "refusal")
    weeks.remove_file("week 2.csv")
    weeks.add_files(week(3))
    weeks.import_colleague(tmp_path / "ann.grayzone")
    assert labeled(weeks) == [1]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("week 1.csv", "First remove what was added later: week 2.csv"),
        (["week 1.csv", "week 2.csv"], "would have no rows"),
        ("week 9.csv", "latest first, are: week 2.csv, week 1.csv"),
        ([], "Name the file"),
    ],
)
def test_what_cannot_go_is_refused(weeks, name, words):
    with pytest.raises(GrayzoneError, match=words):
        weeks.remove_file(name)
    assert len(weeks.responses) == 42


def test_files_that_came_together_go_together_or_from_the_end(weeks, week):
    weeks.add_files([week(3, kind="third"), week(4, kind="fourth"), week(5, kind="fifth")])
    assert weeks.remove_file("week 5.csv") == 21
    assert {"third", "fourth", "fifth"} & {each.name for each in weeks.classes} == {"third", "fourth"}
    assert weeks.remove_file(Imports.of(weeks).last_added()) == 42
    assert {each.name for each in weeks.classes[3:]} == {"odd", "even"}


def test_a_search_goes_with_the_last_of_its_labels(weeks):
    weeks.label(weeks.find('"week 2"'), "refusal", overwrite=True)
    weeks.label(weeks.find('"reply 3"'), "refusal", overwrite=True)
    assert len(query(weeks, "SELECT * FROM searches")) == 2
    weeks.remove_file("week 2.csv")
    assert query(weeks, "SELECT query FROM searches") == [('"reply 3"',)]
    assert labeled(weeks) == [3]
    assert weeks.undo()
    assert not weeks.undo()


def test_a_file_that_was_added_twice_goes_by_its_name_from_the_end(weeks, tmp_path):
    weeks.add_files(tmp_path / "week 1.csv", repeats="keep")
    assert weeks.remove_file("week 1.csv") == 21
    assert [weeks.responses[row].file for row in (0, 41)] == ["week 1.csv", "week 2.csv"]
    with pytest.raises(GrayzoneError, match="cannot be removed alone"):
        weeks.remove_file("week 1.csv")


def test_debates_citations_examples_and_batches_go_with_their_rows(weeks, week):
    weeks.label([0, 30], "refusal")
    weeks.cite(30, 1)
    weeks.pin_example(30)
    for row in (0, 30):
        values = f"1, {row}, 'm', '2026-01-01', '[]', '[]'"
        query(
            weeks, f"INSERT INTO debates (question, row, model, held_at, sides, speeches) VALUES ({values})"
        )
    weeks.graders.add_column("gold")
    for rows in ("[0, 30]", "[31]"):
        query(weeks, f"INSERT INTO batches SELECT NULL, max(id), 'url', 'b', '{rows}', '{{}}' FROM graders")
    weeks.remove_file("week 2.csv")
    weeks.add_files(week(3, kind="odd"))
    assert query(weeks, "SELECT row FROM debates") == [(0,)]
    assert query(weeks, "SELECT rows FROM batches") == [("[0]",)]
    assert query(weeks, "SELECT * FROM citations") == list(weeks.rubric.examples) == []
