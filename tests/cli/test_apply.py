import gzip
import json
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client

from grayzone.cli import main
from grayzone.labeling.applying import pieces


@pytest.fixture
def trained(project, answer):
    answer(project, range(20))
    return str(project.path)


@pytest.fixture
def logged(sample_rows):
    return pd.DataFrame(sample_rows).assign(response=lambda rows: rows.response.str.replace("coffee", "tea"))


def test_a_folder_is_labeled_in_order_and_strange_rows_are_marked(trained, logged, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "_BYTES_AT_ONCE", 700)
    (folder := tmp_path / "logs" / "deep").mkdir(parents=True)
    logged[:20].to_parquet(folder.parent / "a.parquet", row_group_size=7)
    logged[20:50].to_json(folder.parent / "b.jsonl", orient="records", lines=True)
    logged[50:].to_json(folder / "c.jsonl.gz", orient="records", lines=True)
    (folder / "d.jsonl").write_text(json.dumps({"response": "Zxq wvv, 无法回答这个问题。", "extra": "=1"}))
    assert main(["apply", trained, str(folder.parent), "-o", str(tmp_path / "out.parquet")]) == 0
    out = pd.read_parquet(tmp_path / "out.parquet")
    assert out.id[:60].tolist() == logged.id.tolist()
    assert out.gz_label[:60].tolist() == logged.truth.tolist()
    assert out.gz_file.unique().tolist() == ["a.parquet", "b.jsonl", "deep/c.jsonl.gz", "deep/d.jsonl"]
    assert out.gz_unfamiliar[60]
    assert out.gz_unfamiliar[:60].sum() <= 5
    assert not list(tmp_path.glob(".grayzone*"))

    for name, read in (
        ("out.csv", pd.read_csv),
        ("out.jsonl", lambda path: pd.read_json(path, lines=True)),
        ("parts", pd.read_parquet),
    ):
        assert main(["apply", trained, str(folder.parent), "-o", str(tmp_path / name)]) == 0
        assert read(tmp_path / name).gz_label.tolist() == out.gz_label.tolist()
    assert pd.read_csv(tmp_path / "out.csv").extra[60] == "'=1"
    assert pd.read_parquet(tmp_path / "parts").extra[60] == "=1"


@pytest.mark.posix
def test_links_hidden_folders_lone_lines_and_errors_in_a_log(trained, logged, tmp_path):
    (hidden := tmp_path / "logs" / "_temporary").mkdir(parents=True)
    logged[:4].to_parquet(tmp_path / "blob")
    (hidden.parent / "a.parquet").symlink_to(tmp_path / "blob")
    logged.to_parquet(hidden / "copy.parquet")
    (hidden.parent / "b.jsonl").write_text(json.dumps({"error": "timeout", "tries": [{"n": 1}, {"n": 2}]}))
    (hidden.parent / "c.jsonl").write_text(json.dumps({"error": logged.response[0]}))
    assert main(["apply", trained, str(hidden.parent), "-o", str(tmp_path / "out.parquet")]) == 0
    out = pd.read_parquet(tmp_path / "out.parquet")
    assert out.gz_file.tolist() == [*["a.parquet"] * 4, "b.jsonl", "c.jsonl"]
    assert (out.error[4], out.gz_unfamiliar[4:].tolist()) == ("timeout", [True, True])
    assert out.gz_label[4:].tolist() == out.gz_source[4:].tolist() == ["", ""]
    assert out.gz_confidence.isna().tolist() == [False] * 4 + [True] * 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("in.jsonl", b'{"response": "a"}\n{oops', "line 2"),
        ("in.jsonl.gz", gzip.compress(b'{"response": "a"}\n' * 99)[:-12], "in.jsonl.gz"),
        ("in.parquet", b"nothing", "not a whole Parquet"),
        ("in.jsonl", b"", "no rows"),
        ("in.jsonl", b'{"a": 1, "b": 2}', "which column"),
        ("in.txt", b"response\na", "it must hold JSON"),
        ("in.csv", b'response\n"a\nb', "unclosed quote"),
        ("in.csv", b"response\n", "no rows"),
    ],
    ids=range(8),
)
def test_bad_input_is_named_and_leaves_no_output(trained, tmp_path, capsys, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert main(["apply", trained, str(tmp_path / name), "-o", str(tmp_path / "out.jsonl")]) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out.jsonl").exists()


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_cluster_that_loses_a_worker_gives_the_same_output(trained, logged, tmp_path, capsys):
    source, address_file = tmp_path / "in.parquet", tmp_path / "scheduler.json"
    logged.loc[::6, "response"] = "Sorry, no."
    pd.concat([logged] * 20).to_parquet(source, row_group_size=10)
    extras = ["--by", "model", "--sample", "50", "--json"]
    assert main(["apply", trained, str(source), "-o", str(tmp_path / "alone.jsonl"), *extras]) == 0
    assert json.loads(capsys.readouterr().out)["stock"] == 200
    with ExitStack() as stack:

        def start(*command):
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        dask, local = (
            Path(sys.executable).with_name("dask"),
            ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
        )
        start(dask, "scheduler", "--port", "0", "--scheduler-file", address_file, *local)
        wait_until(lambda: address_file.exists() and address_file.read_text().endswith("}"))
        address = json.loads(address_file.read_text())["address"]
        workers = [start(dask, "worker", address, "--nthreads", "1", "--no-nanny", *local) for _ in range(2)]
        client = stack.enter_context(Client(address))
        client.wait_for_workers(2, timeout=180)
        run = start(
            sys.executable,
            "-m",
            "grayzone",
            "apply",
            trained,
            source,
            "-o",
            "cluster.jsonl",
            "--scheduler",
            address,
            *extras,
        )
        wait_until(
            lambda: run.poll() is not None or len(list(tmp_path.glob(".grayzone-*/parts/part-*"))) >= 20
        )
        workers[0].kill()
        assert not (tmp_path / "cluster.jsonl").exists()
        assert run.wait(180) == 0
    for end in ".jsonl", ".sample.jsonl":
        assert (tmp_path / f"cluster{end}").read_bytes() == (tmp_path / f"alone{end}").read_bytes()


def test_common_replies_without_a_label_in_the_project_are_listed(trained, sample_rows, tmp_path, capsys):
    known, stock = sample_rows[0]["response"], "Sorry, no."
    texts = [*[known, stock, stock] * 6, "Twice.", "Twice."]
    pd.DataFrame({"response": texts}).to_parquet(tmp_path / "in.parquet", row_group_size=10)
    command = ["apply", trained, str(tmp_path / "in.parquet"), "-o", str(tmp_path / "out.csv")]
    assert main([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["repeated"] == [{"rows": 12, "label": "", "text": stock}]
    assert main(command) == 0
    assert stock in capsys.readouterr().out


def test_other_files_are_named_and_a_wrong_column_fails_before_training(trained, logged, tmp_path, capsys):
    (folder := tmp_path / "logs").mkdir()
    logged.to_parquet(folder / "a.parquet")
    logged.to_csv(folder / "b.txt")
    assert main(["apply", trained, str(folder), "-o", str(tmp_path / "out.csv"), "--response", "nope"]) != 0
    said = capsys.readouterr().err
    assert "nope" in said
    assert "Training" not in said
    assert main(["apply", trained, str(folder), "-o", str(tmp_path / "out.csv")]) == 0
    assert "b.txt" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("has_grayzone", "said"), [(True, "has no worker"), (False, "scheduler lacks Grayzone")]
)
def test_a_cluster_that_cannot_work_says_why(
    trained, logged, tmp_path, capsys, monkeypatch, has_grayzone, said
):
    monkeypatch.setattr("grayzone.labeling.applying.cluster._SECONDS_FOR_A_WORKER", 0)
    logged.to_parquet(source := tmp_path / "in.parquet")
    hiding = "" if has_grayzone else "import sys; sys.modules['grayzone'] = None; "
    program = f"{hiding}from distributed.cli.dask_scheduler import main; main()"
    local = ["--host", "127.0.0.1", "--port", "0", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    found = tmp_path / "scheduler.json"
    command = [sys.executable, "-c", program, "--scheduler-file", found, *local]
    with (
        subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as scheduler,
        ExitStack() as stack,
    ):
        stack.callback(scheduler.kill)
        wait_until(lambda: found.exists() and found.read_text().endswith("}"))
        options = ["-o", str(tmp_path / "out.csv"), "--scheduler", json.loads(found.read_text())["address"]]
        assert main(["apply", trained, str(source), *options]) == 1
    assert said in capsys.readouterr().err
