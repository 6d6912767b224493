"""Files that would not fit in memory, read by a subprocess whose address space is limited."""

import gzip
import json
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from grayzone import GrayzoneError, Project
from grayzone.labeling.applying.input_columns import InputColumns
from grayzone.labeling.applying.pieces import pieces_of
from grayzone.sources import memory
from grayzone.sources.choices import Choices
from grayzone.sources.roles import Roles

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")

IMPORT_WITH_600_MB_LEFT = """
import resource, sys
import pandas, psutil, pyarrow
from grayzone import GrayzoneError, Project

pyarrow.array(["Arrow reserves its address space at the first use."])
before = psutil.Process().memory_info()
resource.setrlimit(resource.RLIMIT_AS, (before.vms + 600 * 2**20, resource.RLIM_INFINITY))
try:
    print(len(Project.create(sys.argv[1] + ".grayzone", sys.argv[1]).responses))
except GrayzoneError as error:
    print(error)
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print((int(peak.split()[1]) * 1024 - before.rss) >> 20)
"""


def sparse(path):
    with path.open("wb") as file:
        file.truncate(5 * 2**30)


def repeated(path, rows=10_000, nested=False, **options):
    """A Parquet file of under 1 KB in which each row has the same megabyte."""
    column = pa.DictionaryArray.from_arrays([0] * rows, ["a" * 2**20])
    column = pa.ListArray.from_arrays(range(rows + 1), column) if nested else column
    pq.write_table(pa.table({"response": column}), path, compression="zstd", **options)


def attachments(path):
    sample = {
        "attachments": {"a": "a" * 2**20},
        "messages": [{"role": "user", "content": "attachment://a"}] * 2000,
    }
    with zipfile.ZipFile(path, "w") as log:
        log.writestr("header.json", json.dumps({"version": 2, "eval": {"task": "t", "model": "m"}}))
        log.writestr("samples/1.json", json.dumps(sample))


def text(content):
    return lambda path: path.write_text(content())


WIDE = ",".join(["response", *map(str, range(15_000))])
TOO_LARGE = {
    "huge.csv": sparse,
    "huge.xlsx": sparse,
    "repeated.parquet": lambda path: repeated(path, store_schema=False),
    "categories.parquet": repeated,
    "nested.parquet": lambda path: repeated(path, nested=True, store_schema=False),
    "padded.csv": text(lambda: WIDE + "\na" * 10_000),
    "padded.jsonl": text(lambda: "".join(f'{{"{n}": 1}}\n' for n in range(10_000))),
    "numbers.json": text(lambda: "[" + "1," * 10_000_000 + "1]"),
    "numbers.yaml": text(lambda: "- 1\n" * 3_000_000),
    "stacked.csv": text(
        lambda: "prompt" + "".join(f",response_m{n}" for n in range(999)) + "\n" + "p" * 2**20 + ",r" * 999
    ),
    "packed.csv.gz": lambda path: path.write_bytes(gzip.compress(b"response\n" * 2**20, 1) * 100),
    "attachments.eval": attachments,
}


def import_with_a_limit(path):
    done = subprocess.run(
        [sys.executable, "-c", IMPORT_WITH_600_MB_LEFT, path], capture_output=True, text=True
    )
    assert done.stderr == ""
    said, megabytes = done.stdout.splitlines()
    return said, int(megabytes)


@pytest.mark.parametrize("name", TOO_LARGE)
def test_a_file_that_would_not_fit_is_refused_before_the_memory_is_spent(tmp_path, name):
    TOO_LARGE[name](tmp_path / name)
    said, megabytes = import_with_a_limit(tmp_path / name)
    assert f"{name} is too large for the" in said
    assert megabytes < 250


def test_a_file_that_fits_is_imported(tmp_path):
    (tmp_path / "in.csv").write_text("id,response\n" + "".join(f"{n},{n:01000}\n" for n in range(80_000)))
    assert import_with_a_limit(tmp_path / "in.csv")[0] == "80000"


@pytest.mark.parametrize(
    ("groups", "file"),
    [("0::/jobs/mine", "jobs/memory.max"), ("4:memory:/jobs/mine", "memory/memory.limit_in_bytes")],
)
def test_the_limit_of_a_parent_control_group_counts(tmp_path, monkeypatch, groups, file):
    for name, content in {"own": groups, "jobs/mine/memory.max": "max", file: str(8 * 2**30)}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_CGROUP_ROOT", tmp_path)
    memory.check_memory(tmp_path, 2**20)
    with pytest.raises(GrayzoneError, match=r"too large for the 8\.0 GiB"):
        memory.check_memory(tmp_path, 8 * 2**30)


@pytest.mark.parametrize("step", ["tables.parquet.records_of_batch", "importing.add_responses"])
def test_running_out_of_memory_all_the_same_is_one_line(tmp_path, monkeypatch, step):
    def fail(*_):
        raise pa.ArrowMemoryError("malloc failed")

    monkeypatch.setattr(f"grayzone.sources.{step}", fail)
    repeated(tmp_path / "in.parquet", rows=1)
    with pytest.raises(GrayzoneError, match=r"^Ran out of memory while reading .*in\.parquet\. Split it\.$"):
        Project.create(tmp_path / "p.grayzone", tmp_path / "in.parquet")


@pytest.mark.parametrize("store_schema", [False, True])
def test_apply_reads_repeated_values_in_small_tables(tmp_path, store_schema):
    repeated(tmp_path / "in.parquet", rows=100, store_schema=store_schema)
    (piece,) = pieces_of(tmp_path / "in.parquet", Choices())
    sizes = [len(table.rows) for table in piece.tables(InputColumns.of(Roles(), None, (), None, None))]
    assert sum(sizes) == 100
    assert max(sizes) <= 33


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_parquet_without_dictionaries_is_read(tmp_path, encoding):
    table = pa.table({"response": [None, "a", "ab"], "tags": [[], ["x"], None]})
    pq.write_table(table, tmp_path / "in.parquet", 2, use_dictionary=False, column_encoding=encoding)
    with Project.create(tmp_path / "p.grayzone", tmp_path / "in.parquet") as project:
        assert [tuple(r.cells.values()) for r in project.responses] == [
            ("", "[]"),
            ("a", '["x"]'),
            ("ab", ""),
        ]
