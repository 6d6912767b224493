import pytest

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
