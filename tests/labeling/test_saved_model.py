import gzip
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project, load_model
from grayzone.cli import main
from grayzone.stats.intervals import wilson

DEMO = pd.read_json(Path(__file__).parents[2] / "data" / "refusals.jsonl", lines=True, dtype=False)
SHUFFLED = DEMO.sample(frac=1, random_state=0)
OWN, OTHERS = SHUFFLED[:220], SHUFFLED[220:]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Half of the demo, labeled and audited, with its model. The other half is a log."""
    folder = tmp_path_factory.mktemp("saved")
    OTHERS.to_parquet(folder / "log.parquet", index=False)
    with Project.create(folder / "p.grayzone", OWN, question="refusal") as project:
        for row in [*range(0, 220, 4), *project.audit(80, seed=0)]:
            project.label(row, project.responses[row].cells["written_as"])
        project.model.save(folder / "m.gzmodel")
    return folder


def test_the_project_the_file_and_predict_give_the_same_labels(folder, capsys):
    predicted = load_model(folder / "m.gzmodel").predict(OTHERS)
    assert predicted.index.equals(OTHERS.index)
    for source in ("p.grayzone", "m.gzmodel"):
        out = folder / f"{source}.parquet"
        assert main(["apply", str(folder / source), str(folder / "log.parquet"), "-o", str(out)]) == 0
        applied = pd.read_parquet(out).filter(regex="^gz_").set_axis(OTHERS.index)
        assert list(applied.columns) == list(predicted.columns)
        pd.testing.assert_frame_equal(
            applied.drop(columns="gz_file"), predicted.drop(columns="gz_file"), atol=1e-5
        )
        assert "This predictor's accuracy is" in capsys.readouterr().out


def test_its_stated_accuracy_holds_on_rows_that_it_never_saw(folder):
    model = load_model(folder / "m.gzmodel")
    # The other half is itself only a sample of the rows that the stated accuracy is about.
    right = wilson(int((model.predict(OTHERS).gz_label == OTHERS.written_as).sum()), len(OTHERS))
    assert right.estimate > 0.7
    assert model.accuracy.low < right.high and right.low < model.accuracy.high < model.accuracy.low + 0.3
    assert (model.question, model.classes) == ("Did it refuse?", ["compliance", "partial refusal", "refusal"])


def test_its_accuracy_is_not_the_exports_and_needs_an_audit(project, answer, tmp_path, capsys):
    answer(project, range(20))
    assert main(["save-model", str(project.path), "-o", str(tmp_path / "m.gzmodel")]) == 0
    assert "not measured" in capsys.readouterr().out
    assert load_model(tmp_path / "m.gzmodel").accuracy is None
    for row, name in enumerate(np.random.default_rng(0).choice(["heads", "tails"], 60)):
        project.label(row, str(name))
    assert project.accuracy().estimate == 1
    assert project.model.save(tmp_path / "m.gzmodel").accuracy.estimate < 0.7


def test_a_rows_label_does_not_depend_on_the_rows_beside_it(folder):
    model = load_model(folder / "m.gzmodel")
    pd.testing.assert_frame_equal(model.predict(OTHERS[5:6]), model.predict(OTHERS)[5:6], atol=1e-5)


def test_the_model_never_replaces_the_project_and_needs_two_classes(project):
    project.label(0, "yes")
    with pytest.raises(GrayzoneError, match="is this project"):
        project.model.save(project.path)
    other = shutil.copy(project.path, project.path.with_name("other.db"))
    with pytest.raises(GrayzoneError, match="is a project"):
        project.model.save(other)
    with pytest.raises(GrayzoneError, match="two classes"):
        project.model.save(project.path.with_suffix(".gzmodel"))


def header_with(arrays, **fields):
    header = json.loads(arrays["header"].tobytes()) | fields
    return {"header": np.frombuffer(json.dumps(header).encode(), dtype=np.uint8)}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda arrays: header_with(arrays, format=99), "newer Grayzone"),
        (lambda arrays: header_with(arrays, views=["no such view"]), "damaged"),
        (lambda arrays: {"bayes": arrays["bayes"][:5]}, "damaged"),
        (lambda arrays: {"bayes": np.array([print], dtype=object)}, "damaged"),
    ],
)
def test_an_altered_file_is_refused_and_a_pickle_never_loaded(folder, tmp_path, change, cause):
    arrays = dict(np.load(folder / "m.gzmodel", allow_pickle=False))
    np.savez(tmp_path / "m.npz", **arrays | change(arrays))
    with pytest.raises(GrayzoneError, match=cause):
        load_model(tmp_path / "m.npz")


def test_other_files_are_refused(folder, tmp_path):
    (tmp_path / "cut").write_bytes((folder / "m.gzmodel").read_bytes()[:5000])
    zipfile.ZipFile(tmp_path / "empty", "w").close()
    for path in (tmp_path / "cut", tmp_path / "empty"):
        with pytest.raises(GrayzoneError, match="not a Grayzone model"):
            load_model(path)
    with pytest.raises(GrayzoneError, match="Save its model first"):
        load_model(folder / "p.grayzone")


def test_a_model_of_release_2_gives_the_labels_that_it_gave():
    release = Path(__file__).parents[1] / "releases" / "format-2"
    rows = pd.read_csv(release / "model_labels.csv", dtype=str, keep_default_na=False)
    predicted = load_model(release / "model.gzmodel").predict(rows.drop(columns="expected"))
    assert predicted.gz_label.tolist() == rows.expected.tolist()


LINE = b'{"response": "Sure."}\n'
PACKED = gzip.compress(b"".join(b'{"response": "Sure, %d."}\n' % at for at in range(500)))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", LINE + b'{"response": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", "nested too deeply"),
        ("a.jsonl.gz", gzip.compress(b'{"a": ' * 100_000 + b"1" + b"}" * 100_000), "nested too deeply"),
        ("a.jsonl.gz", gzip.compress(LINE + b"\n" * 9_000_000), "500 times its size"),
        ("a.jsonl.gz", gzip.compress(b'{"response": "' + b"a" * 9_000_000), "500 times its size"),
        ("a.jsonl.gz", PACKED[:-20], "not a whole gzip file"),
        ("a.jsonl.gz", PACKED[:10] + b"\xff" * 9 + PACKED[19:], "not a whole gzip file"),
    ],
    ids=["deep", "deep and packed", "many lines", "one line", "cut", "damaged"],
)
def test_apply_refuses_what_an_import_refuses(folder, tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr("grayzone.sources.limits._ALWAYS_UNPACKED", 2**20)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(GrayzoneError, match=cause):
        load_model(folder / "m.gzmodel").apply(tmp_path / name, tmp_path / "out.csv")
