import io
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from grayzone import GrayzoneError, Project
from grayzone.store.cache import ArrayCache


def alter(project, sql, *parameters):
    with closing(sqlite3.connect(project.path)) as connection, connection:
        connection.execute(sql, parameters)


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE TRIGGER eat AFTER INSERT ON labels BEGIN DELETE FROM labels; END",
        "DROP TABLE notes",
        "ALTER TABLE labels DROP COLUMN labeler",
        "UPDATE files SET columns = '[oops'",
        "UPDATE responses SET cells = '[oops'",
        "UPDATE points SET text = CAST(x'ff' AS TEXT)",
    ],
)
def test_an_altered_project_is_refused_untouched(project, sql):
    alter(project, sql)
    before = project.path.read_bytes()
    with pytest.raises(GrayzoneError, match="damaged"), Project.open(project.path) as altered:
        altered.to_frame()
    assert project.path.read_bytes() == before


def test_a_wiped_page_is_called_damage(project):
    content = bytearray(project.path.read_bytes())
    content[-4096:] = bytes(4096)
    project.path.write_bytes(content)
    with pytest.raises(GrayzoneError, match="damaged"):
        Project.open(project.path)


def test_a_pickle_in_the_cache_is_never_loaded(project):
    pickled = io.BytesIO()
    np.save(pickled, np.array([print], dtype=object), allow_pickle=True)
    alter(project, "INSERT INTO cache VALUES ('vectors', 'any', 0, ?)", pickled.getvalue())
    assert ArrayCache(project._database).load("vectors", "any") is None


def test_two_programs_labeling_at_once_lose_nothing(project):
    code = (
        "import sys; from grayzone import Project; p = Project.open(sys.argv[1]); print(flush=True)\n"
        "for row in range(30): p.label(row, f'theirs {row % 2}')"
    )
    with subprocess.Popen([sys.executable, "-c", code, project.path], stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        for row in range(30, 60):
            project.label(row, f"ours {row % 2}")
    expected = [f"{'theirs' if row < 30 else 'ours'} {row % 2}" for row in range(60)]
    assert project.to_frame().gz_label.tolist() == expected
