"""The maps that earlier releases stored are kept."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from grayzone import Project
from grayzone.project.mapping import MapCalls

RELEASE = Path(__file__).parents[1] / "releases" / "format-1"


@pytest.fixture
def old(tmp_path):
    return shutil.copyfile(RELEASE / "project.grayzone", tmp_path / "old.grayzone")


def change(path, sql):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(sql)


def test_runs_that_end_alike_keep_their_replys_place(old):
    then = pd.read_csv(RELEASE / "export.csv")
    run = then.gz_row[then.history.fillna("[]") != "[]"].iloc[0]
    # The run's twin, the run with another history, and one more single exchange.
    for cells, row in (("cells", run), ("replace(cells, 'user', 'system')", run), ("cells", 0)):
        new = "(SELECT count(*) FROM responses)"
        change(
            old, f"INSERT INTO responses SELECT {new}, file, point, {cells} FROM responses WHERE row = {row}"
        )
    with Project.open(old) as project:
        points = project.responses.point_of_row
        assert points[run] == points[-3] != points[-2]
        xy = MapCalls.of(project).maps.finished_map("behavior").xy[points]
    assert np.allclose(xy, then[["gz_x", "gz_y"]].iloc[[*then.gz_row, run, run, 0]], atol=1e-3)


def test_a_damaged_map_does_not_stop_the_upgrade(old):
    change(old, "UPDATE cache SET npy = x'00'")
    with Project.open(old) as project:
        assert MapCalls.of(project).maps.behavior_map().provisional
