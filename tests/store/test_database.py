import sqlite3
from contextlib import closing

import pytest

from grayzone import GrayzoneError, Project
from grayzone.store.database import Database
from grayzone.store.project_format import is_database


def run_sql(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(sql)


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda path: path.write_text("id,response\n" * 20), id="text"),
        pytest.param(lambda path: path.touch(), id="empty"),
        pytest.param(lambda path: run_sql(path, "CREATE TABLE t (a)"), id="another database"),
    ],
)
def test_other_files_are_refused_untouched(tmp_path, make):
    path = tmp_path / "other.grayzone"
    make(path)
    before = path.read_bytes()
    with pytest.raises(GrayzoneError, match="not a Grayzone project"):
        Database.open(path)
    assert path.read_bytes() == before


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    with pytest.raises(GrayzoneError, match=r"Cannot open .*gone\.grayzone"):
        Database.open(tmp_path / "gone.grayzone")
    with pytest.raises(GrayzoneError, match="is a folder"):
        Database.open(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_newer_format_asks_for_an_upgrade(project):
    run_sql(project.path, "PRAGMA user_version = 99")
    with pytest.raises(GrayzoneError, match="newer Grayzone"):
        Project.open(project.path)


def test_a_truncated_project_is_called_damaged(project, tmp_path):
    cut = tmp_path / "cut.grayzone"
    cut.write_bytes(project.path.read_bytes()[:9000])
    with pytest.raises(GrayzoneError, match="damaged"):
        Project.open(cut)


def test_a_nested_transaction_falls_with_the_outer_one(project):
    database = project._database
    with pytest.raises(KeyboardInterrupt), database.transaction():
        database.store_setting("view", "topic")
        raise KeyboardInterrupt
    assert database.setting("view", "unset") == "unset"


def test_a_project_may_have_any_name(tmp_path, write_csv, sample_rows):
    path, source = tmp_path / "100% #1 né.db", write_csv(sample_rows)
    Project.create(path, source).close()
    assert is_database(path)
    assert not is_database(source)


def test_two_programs_see_each_others_labels_but_keep_their_question(project):
    history = project._question.history
    history.answers()
    with Project.open(project.path) as other:
        other.label(5, "refusal")
        other.add_question("honesty")
    assert history.answers().labels[5] == 0
    assert project.question == "Which class is it?"
