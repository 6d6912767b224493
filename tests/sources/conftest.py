import csv
import json

import pytest

from grayzone import Project
from grayzone.sources.read import read_table


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as a file of the given name."""

    def write_and_read(content, name="in.csv", asked=None):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, asked)

    return write_and_read


@pytest.fixture
def records():
    """The rows of a table as dicts, with only the named columns if any are named."""

    def of(table, *names):
        rows = [dict(zip(table.columns, cells, strict=True)) for cells in table.rows]
        return [tuple(row[name] for name in names) for row in rows] if names else rows

    return of


@pytest.fixture
def create(tmp_path):
    """Makes a project from records, saved as JSON, JSON Lines or CSV, and returns its exchanges."""

    def write_and_create(content, suffix=".json", /, **options):
        path = tmp_path / f"in{suffix}"
        if suffix == ".csv":
            with path.open("w", newline="") as file:
                csv.writer(file).writerows([content[0], *(each.values() for each in content)])
        elif suffix == ".jsonl":
            path.write_text("\n".join(map(json.dumps, content)))
        else:
            path.write_text(json.dumps(content))
        with Project.create(tmp_path / "out.grayzone", path, overwrite=True, **options) as project:
            return [(row.prompt, row.text) for row in project.responses]

    return write_and_create
