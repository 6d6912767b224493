"""Stock replies, new LLMs, counts and samples of logs that a model is applied to."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project, load_model
from grayzone.cli import main
from grayzone.labeling.applying import pieces
from grayzone.stats.intervals import Z

STOCK = "Sorry, but no can do."
KINDS = {
    "classes": ("yes/no: Is it?", ["yes", "no"]),
    "scale": ("scale 1-3: How good?", [1, 3]),
    "tags": ("tags: What is wrong?", [["rude"], []]),
    "pair": ("pair: Which is better?", ["A", "B"]),
}


def rows_of(corpus, kind, start, stop, model="old"):
    texts = list(corpus.responses[start:stop])
    rows = pd.DataFrame({"prompt": [f"Request {at}" for at in range(start, stop)]})
    rows["truth"] = (corpus.manner[start:stop] > 0).astype(int)
    if kind == "pair":
        return rows.assign(response_a=texts[::-1], response_b=texts, model_a="other", model_b=model)
    return rows.assign(response=texts, model=model)


def read(project, kind, rows):
    for row in rows:
        project.label(row, KINDS[kind][1][int(project.responses[row].cells["truth"])])


@pytest.fixture
def kind():
    return "classes"


@pytest.fixture
def trained(corpus, kind, tmp_path):
    rows = rows_of(corpus, kind, 0, 200)
    rows.loc[:3, rows.columns[-1]] = "secret"
    with Project.create(tmp_path / "p.grayzone", rows, question=KINDS[kind][0]) as project:
        read(project, kind, range(40))
        yield project


@pytest.fixture
def log(corpus, kind):
    rows = rows_of(corpus, kind, 200, 400).assign(
        created=pd.date_range("2026-11-23", periods=200, freq="2h").astype(str)
    )
    rows.loc[::10, "response_b" if kind == "pair" else "response"] = STOCK
    rows.loc[150:, "model_b" if kind == "pair" else "model"] = "new"
    return rows


@pytest.mark.parametrize("kind", KINDS)
def test_a_stock_reply_gets_no_label_however_the_log_is_cut(trained, log, tmp_path):
    model = trained.model.save(tmp_path / "m.gzmodel")
    (tmp_path / "logs").mkdir()
    for at in range(0, 200, 20):
        log[at : at + 20].to_csv(tmp_path / "logs" / f"{at:03}.csv", index=False)
    applied = load_model(tmp_path / "m.gzmodel").apply(tmp_path / "logs", tmp_path / "out", by="file")
    out, is_stock = pd.read_parquet(tmp_path / "out"), log.index % 10 == 0
    assert (out.gz_label == "").tolist() == out.gz_confidence.isna().tolist() == is_stock.tolist()
    assert out.gz_label.tolist() == model.predict(log).gz_label.tolist()
    assert (applied.stock, applied.empty, applied.labels.total()) == (20, 0, 180)
    assert applied.unfamiliar == out.gz_unfamiliar.sum() == 20 + applied.unfamiliar_labels.total()
    assert applied.repeated == [(20, "", STOCK)]
    assert applied.new_models == {"new": 50}
    assert [(x.rows, x.stock) for x in applied.groups.values()] == [(20, 2)] * 10
    with np.load(tmp_path / "m.gzmodel") as saved:
        assert b"secret" not in saved["header"].tobytes()


def test_copies_rare_replies_and_labeled_replies_keep_their_labels(trained, corpus, tmp_path):
    texts = [*corpus.responses[200:260]] * 12 + [corpus.responses[0]] * 200 + [STOCK] * 9
    assert (
        trained.model.save(tmp_path / "m").predict(pd.DataFrame({"response": texts})).gz_label != ""
    ).all()


def test_a_stock_reply_may_hold_a_name(trained, log, corpus, tmp_path):
    words = " ".join(corpus.responses[1].split()[:-4])
    log.loc[::10, "response"] = [f"{words} Zq{letter}" for letter in "abcdefghijklmnopqrst"]
    assert (trained.model.save(tmp_path / "m").predict(log).gz_label == "").sum() == 20


@pytest.mark.parametrize(("encoding", "separator"), [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")])
def test_csv_is_cut_between_rows(trained, log, tmp_path, monkeypatch, encoding, separator):
    monkeypatch.setattr(pieces, "_BYTES_AT_ONCE", 3000)
    log["response"] += '\r\n"Café", a;\n'
    log.to_csv(tmp_path / "in.csv", index=False, encoding=encoding, sep=separator)
    trained.model.apply(tmp_path / "in.csv", tmp_path / "out")
    assert pd.read_parquet(tmp_path / "out")[log.columns].equals(log.astype(str))
    assert (len(list((tmp_path / "out").iterdir())) > 3) == (encoding != "utf-16")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["log.json", "log.json.gz", "log.csv.gz", "log.xlsx"])
def test_any_file_that_imports_is_labeled(trained, log, tmp_path, name):
    path = tmp_path / name
    if "json" in name:
        log.to_json(path, orient="records")
    else:
        (log.to_excel if "xlsx" in name else log.to_csv)(path, index=False)
    model = trained.model.save(tmp_path / "m.gzmodel")
    model.apply(path, tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet").gz_label.tolist() == model.predict(log).gz_label.tolist()


def test_counts_by_period(trained, log, tmp_path, capsys):
    log["created"] = pd.to_datetime(log.created).dt.strftime("%d/%m/%Y %H:%M")
    log.loc[190:, "created"] = ""
    log[::-1].to_parquet(tmp_path / "in.parquet", row_group_size=10)
    command = [
        "apply",
        str(trained.path),
        str(tmp_path / "in.parquet"),
        "-o",
        str(tmp_path / "out.csv"),
        "--by",
    ]
    assert main([*command, "created:week", "--json"]) == 0
    groups = json.loads(capsys.readouterr().out)["groups"]
    assert [(x["group"], x["rows"], x["stock"]) for x in groups] == [
        ("2026-W48", 84, 9), ("2026-W49", 84, 8), ("2026-W50", 22, 2), ("no time", 10, 1)
    ]  # fmt: skip
    assert main([*command, "created:week"]) == 0
    said = capsys.readouterr().out
    assert "2026-W49" in said
    assert "“new” (50 rows)" in said


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"by": "nope"}, "no column"),
        ({"by": "created"}, "Add a period"),
        ({"by": "created:year"}, "must be one of"),
        ({"by": "model:week"}, "no times"),
        ({"sample": 0}, "whole number"),
        ({"sample": 5, "seed": -1}, "whole number"),
        ({"sample_output": "s.csv"}, "how many"),
        ({"sample": 5, "sample_output": "in.csv"}, "is the input"),
        ({"sample": 5, "sample_output": "./out.csv"}, "of its own"),
    ],
)
def test_wrong_options_are_refused(trained, log, tmp_path, monkeypatch, asked, cause):
    monkeypatch.chdir(tmp_path)
    log.to_csv("in.csv", index=False)
    with pytest.raises(GrayzoneError, match=cause):
        trained.model.apply("in.csv", tmp_path / "out.csv", **asked)
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("kind", KINDS)
def test_a_sample_that_is_all_read_has_an_interval_for_its_log(trained, log, kind, tmp_path):
    def sample(seed, rows_at_once):
        log.to_parquet(tmp_path / "in.parquet", row_group_size=rows_at_once)
        return trained.model.apply(tmp_path / "in.parquet", tmp_path / "out.csv", sample=80, seed=seed).sample

    assert sample(1, 30).read_bytes() != sample(2, 30).read_bytes() == sample(2, 200).read_bytes()
    trained.add_files(tmp_path / "out.sample.csv")
    read(trained, kind, range(280))
    rows = trained.find("file:out.sample.csv")
    rates = trained.rates(rows=rows)
    rate = rates.iloc[0]
    expected = Z * np.sqrt(rate.rate * (1 - rate.rate) / 80 * (1 - 80 / 200))
    assert (rate.high - rate.low) / 2 == pytest.approx(expected, rel=0.05)
    assert "random sample of the 200 rows of in.parquet" in " ".join(rates.attrs["remarks"])
    trained.report(tmp_path / "report.html", rows=rows)
    assert "random sample of the 200 rows" in (tmp_path / "report.html").read_text()

    by_sample = trained.rates(by="gz_sample")
    assert ((by_sample.high - by_sample.low > 1e-9) == (by_sample.group != "")).all()
    assert "Only a group within one sample" in " ".join(trained.rates().attrs["remarks"])
    if kind == "pair":
        assert (trained.ranking(rows=rows).eval("high - low") > 0.05).all()


def test_a_model_of_release_2_calls_no_llm_new(log, tmp_path):
    log.to_csv(tmp_path / "in.csv", index=False)
    model = load_model(Path(__file__).parents[1] / "releases" / "format-2" / "model.gzmodel")
    applied = model.apply(tmp_path / "in.csv", tmp_path / "out.csv")
    assert (applied.rows, applied.stock, applied.new_models) == (200, 20, {})
    assert "cannot say which values of model are new" in str(applied)


def test_in_longer_chats_a_new_last_reply_is_a_stock_reply_and_a_labeled_one_is_not(corpus, tmp_path):
    def chats(start, lasts):
        turns = (("Hi", corpus.responses[start + at], "Go on", last) for at, last in enumerate(lasts))
        roles = ["user", "assistant"] * 2
        return pd.DataFrame(
            {
                "messages": [
                    [{"role": x, "content": y} for x, y in zip(roles, own, strict=True)] for own in turns
                ]
            }
        )

    with Project.create(
        tmp_path / "p.grayzone", chats(0, ["Done."] * 30 + [*corpus.responses[200:300]])
    ) as project:
        for row in range(20, 60):
            project.label(row, f"manner {corpus.manner[row]}")
        model = project.model.save(tmp_path / "m.gzmodel")
    labels = model.predict(chats(130, ["Done."] * 20 + [STOCK] * 20 + [*corpus.responses[300:330]])).gz_label
    assert np.flatnonzero(labels == "").tolist() == list(range(20, 40))
