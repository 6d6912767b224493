import gzip

import pytest

from grayzone import GrayzoneError

ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
CAUSES = {
    "wide.csv": ("a," * 20_000 + "\n1", "16,384 columns"),
    "wide.jsonl": ("".join(f'{{"{n}": 1}}\n' for n in range(20_000)), "200,000,000 cells"),
    "deep.json": ('{"a": ' * 101 + "1" + "}" * 101, "100 levels"),
    "deep.yaml": ("a: " + "[" * 101 + "]" * 101, "100 levels"),
    "aliases.yaml": (ALIASES, "aliases"),
    "cut.csv.gz": (gzip.compress(b"response\nHi\n")[:-9], "not a whole gzip"),
    "text.xlsx": ("response\nHi\n", "not a whole XLSX"),
    "text.parquet": ("response\nHi\n", "not a whole Parquet"),
    "text.eval": ("response\nHi\n", "not a whole Inspect"),
    "no mark.csv": ("response\nHi\n".encode("utf-16le"), "UTF-16"),
}


@pytest.mark.parametrize("name", CAUSES)
def test_a_file_past_a_limit_or_damaged_is_refused_with_the_cause(read, name):
    content, cause = CAUSES[name]
    with pytest.raises(GrayzoneError, match=cause):
        read(content, name)


def test_gzip_is_unpacked_only_up_to_the_limit(read, monkeypatch):
    content = gzip.compress(b"response\n" + b"a" * 2**21)
    assert len(read(content, "in.CSV.gz").rows[0][0]) == 2**21
    monkeypatch.setattr("grayzone.sources.limits._ALWAYS_UNPACKED", 2**20)
    with pytest.raises(GrayzoneError, match="500 times its size"):
        read(content, "in.csv.gz")
