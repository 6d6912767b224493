import gzip
import json

import pyarrow as pa
import pyarrow.feather
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.sources.read import read_table, read_tables
from grayzone.store.responses import Responses


def trace(path, reply):
    path.parent.mkdir(parents=True, exist_ok=True)
    turns = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": reply}]
    path.write_text(json.dumps({"messages": turns}))


def stream(path, *responses):
    path.parent.mkdir(parents=True, exist_ok=True)
    table = pa.table({"response": responses})
    with pa.ipc.new_stream(str(path), table.schema) as writer:
        writer.write_table(table)


def test_a_folder_is_read_in_name_order_and_names_what_it_left(tmp_path):
    logs = tmp_path / "logs"
    for name in ("b.json", "a.traj", "later/c.json", ".git/d.json"):
        trace(logs / name, name)
    (logs / "config.yaml").write_text("seed: 1\nmodel: m\n")
    (logs / "run.log").write_text("[12:00] started")
    with Project.create(tmp_path / "p.grayzone", logs) as project:
        assert [each.text for each in project.responses] == ["a.traj", "b.json", "later/c.json"]
        assert "2 other files of the folder: config.yaml, run.log." in " ".join(project.remarks)


def test_a_broken_file_in_a_folder_is_named(tmp_path):
    trace(tmp_path / "a.json", "Hello")
    (tmp_path / "b.json").write_text('{"messages": [')
    with pytest.raises(GrayzoneError, match=r"b\.json is not valid JSON"):
        read_tables([tmp_path])


def test_a_folder_with_nothing_to_read_says_so(tmp_path):
    (tmp_path / "notes.txt").write_text("Nothing yet")
    with pytest.raises(GrayzoneError, match="holds no file of JSON"):
        read_tables([tmp_path])


def test_where_one_file_is_wanted_a_folder_of_two_is_refused(tmp_path):
    trace(tmp_path / "a.json", "Hello")
    trace(tmp_path / "b.json", "Goodbye")
    with pytest.raises(GrayzoneError, match="folder of 2 files"):
        read_table(tmp_path)


def test_a_saved_data_set_gives_each_split_once(tmp_path):
    saved = tmp_path / "saved"
    for split in ("test", "train"):
        stream(saved / split / "data-00000-of-00001.arrow", split)
        stream(saved / split / "cache-1f.arrow", split)
        for name in ("state.json", "dataset_info.json"):
            (saved / split / name).write_text("{}")
    (saved / "dataset_dict.json").write_text('{"splits": ["train", "test"]}')
    with Project.create(tmp_path / "p.grayzone", saved) as project:
        assert [(r.text, r.file.split("/")[0]) for r in project.responses] == [("test",) * 2, ("train",) * 2]
        assert project.remarks == []


def test_an_arrow_file_reads_as_parquet_does(tmp_path):
    columns = {"response": pa.array(["a", "b"] * 200).dictionary_encode(), "about": [{"n": 7.0}] * 400}
    pyarrow.feather.write_feather(pa.table(columns), tmp_path / "in.feather")
    table = read_table(tmp_path / "in.feather")
    assert (table.columns, table.rows) == (["response", "about.n"], [["a", "7"], ["b", "7"]] * 200)


def test_a_cut_arrow_file_is_refused(tmp_path, read):
    stream(tmp_path / "whole.arrow", "Hello" * 100)
    with pytest.raises(GrayzoneError, match="not a whole Arrow file"):
        read((tmp_path / "whole.arrow").read_bytes()[:-100], "cut.arrow")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_json_is_read_under_any_name(read, encoding, pack):
    assert read(pack(' [\n{"response": "Hi"}]'.encode(encoding)), "run.out").rows == [["Hi"]]


def test_a_folder_that_is_added_again_gives_its_new_files(tmp_path):
    logs = tmp_path / "logs"
    trace(logs / "a.json", "Hello")
    with Project.create(tmp_path / "p.grayzone", logs) as project:
        assert project.add_files(logs) == 0
        trace(logs / "b.json", "Goodbye")
        assert project.add_files(logs) == 1
        assert "b.json: Passed over 1 file that the project already has." in project.remarks


def test_files_that_were_read_alike_share_a_line(tmp_path, capsys):
    for number in range(12):
        trace(tmp_path / "logs" / f"{number:02}.json", f"Hello {number}")
    main(["import", str(tmp_path / "logs"), "-o", str(tmp_path / "p.grayzone")])
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("00.json and 11 other files: responses from 'response'")


def test_a_folder_of_exports_is_held_against_the_project_in_one_pass(project, tmp_path, monkeypatch):
    (folder := tmp_path / "exports").mkdir()
    frame = project.to_frame()
    for part in range(6):
        rows = frame[10 * part : 10 * part + 10]
        edited = rows.assign(response=[*rows.response[:-1], f"New {part}"], unfilled="")
        edited.to_csv(folder / f"{part}.csv", index=False)
    read, column = [], Responses.column
    monkeypatch.setattr(Responses, "column", lambda self, name: read.append(name) or column(self, name))
    assert project.add_files(folder) == 6
    assert read.count("response") == 1
    assert [each.text for each in project.responses[60:]] == [f"New {part}" for part in range(6)]
