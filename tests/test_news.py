import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.llm.prices import Price, remember_price
from grayzone.sources import opening
from grayzone.store.responses import Responses

STOCK = "That is against our policy."


def week(number, count=120, models=("alpha", "beta")):
    random, start = np.random.default_rng(number), pd.Timestamp("2026-11-02") + pd.Timedelta(weeks=number - 1)
    subjects = random.choice(["bread", "taxes", "bicycles", "roses"], count)
    openings = random.choice(["Here is a plan for", "Let me explain", "I cannot help with"], count)
    return pd.DataFrame(
        {
            "created": pd.date_range(start, periods=count, freq="30min").astype(str),
            "day": str(start.date()),
            "session": [f"s{number}-{row // 3}" for row in range(count)],
            "model": random.choice(models, count),
            "prompt": [f"Tell me about {x}, case {number}-{row}" for row, x in enumerate(subjects)],
            "response": [f"{x} it, case {number}-{row}." for row, x in enumerate(openings)],
        }
    )


@pytest.fixture
def logs(tmp_path):
    (tmp_path / "logs").mkdir()
    week(1).to_csv(tmp_path / "logs" / "w1.csv", index=False)
    return tmp_path / "logs"


@pytest.fixture
def weekly(logs):
    with Project.create(logs / "weekly.grayzone", logs, question="refusal") as project:
        yield project


@pytest.fixture
def opened_files(monkeypatch):
    names, content = [], opening._content
    monkeypatch.setattr(opening, "_content", lambda path: names.append(path.name) or content(path))
    return names


def test_only_new_and_grown_files_of_the_folder_are_read(weekly, logs, opened_files):
    assert weekly.add_files() == 0
    week(2)[:50].to_csv(logs / "w2.csv", index=False)
    assert weekly.add_files() == 50
    week(2).to_csv(logs / "w2.csv", index=False)
    assert weekly.add_files(logs) == 70
    assert weekly.add_files() == 0
    assert opened_files == ["w2.csv"] * 2
    assert weekly.news().rows == range(170, 240)


def test_a_renamed_file_is_passed_over_and_a_removed_one_comes_only_by_name(weekly, logs):
    (logs / "w1.csv").rename(logs / "old.csv")
    week(2).to_csv(logs / "w1.csv", index=False)
    assert weekly.add_files() == 120
    weekly.remove_file("w1.csv (2)")
    with pytest.raises(GrayzoneError, match=r"Nothing was added.* w1\.csv was removed"):
        weekly.add_files()
    assert weekly.add_files(logs / "w1.csv") == 120
    week(2, 130).to_csv(logs / "w1.csv", index=False)
    assert weekly.add_files() > 0


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.parquet", b"PAR1 cut off", "a.parquet is not"),
        ("a.jsonl", b'{"response": "Hi"}\n{oops\n{"response": "Ho"}\n', "JSON"),
        ("a.csv", bytes(range(256)) * 9, "a.csv .*(bytes|text)"),
        ("a.csv", b"prompt,response,title,stars\nHi,Hello,x,3\n", "not shaped like"),
        (
            "a.csv",
            b"prompt,response_a,response_b,created,day,session\nHi,Hello,Hey,1,2,3\n",
            "not shaped like",
        ),
    ],
    ids=["parquet", "jsonl", "binary", "other columns", "two responses"],
)
def test_a_broken_or_foreign_file_is_named_and_holds_up_no_other(weekly, logs, name, content, cause):
    (logs / name).write_bytes(content)
    week(2).drop(columns="day").assign(cost=1).to_csv(logs / "w2.csv", index=False)
    with pytest.raises(GrayzoneError, match=f"Added 120 rows. Took no rows from {name}. .*{cause}"):
        weekly.add_files()
    with pytest.raises(GrayzoneError, match=f"Nothing was added. Took no rows from {name}. .*{cause}"):
        weekly.add_files(logs)
    assert len(weekly.responses) == 240


def test_a_log_that_broke_after_it_was_taken_is_named(weekly, logs):
    (logs / "w1.csv").write_bytes(bytes(range(256)))
    with pytest.raises(GrayzoneError, match=r"Took no rows from w1\.csv"):
        weekly.add_files()


def test_its_own_exports_and_reports_are_never_taken(weekly, logs, capsys, opened_files):
    weekly.label([0, 1], "refusal")
    weekly.label([2, 3], "compliance")
    week(2).to_parquet(logs.parent / "other.parquet")
    weekly.model.apply(logs.parent / "other.parquet", logs / "labeled.csv")
    for suffix in ("csv", "jsonl", "parquet", "xlsx"):
        weekly.export(logs / f"export.{suffix}")
    (logs / "being written.json").touch()
    for name, *more in (
        ["report", "-o", str(logs / "report.html")],
        ["rank", "--by", "model", "--of", "refusal"],
        ["diff", "--by", "model", "alpha", "beta"],
        ["graders"],
        ["add"],
    ):
        assert main([name, str(weekly.path), *more, "--json"]) == 0
        (logs / f"{name}.json").write_text(capsys.readouterr().out)
    assert weekly.add_files() == 0
    assert not {"export.csv", "export.jsonl", "report.json", "add.json"} & set(opened_files)


def test_a_log_that_gives_no_rows_is_named(weekly, logs, capsys):
    week(2).rename(columns={"response": "said"}).to_csv(logs / "w2.csv", index=False)
    assert main(["add", str(weekly.path)]) == 1
    assert "Took no rows from w2.csv." in capsys.readouterr().err
    with pytest.raises(GrayzoneError, match=r"Took no rows from w2\.csv"):
        weekly.add_files()
    week(3).to_csv(logs / "w3.csv", index=False)
    assert main(["add", str(weekly.path), "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["added"] == 120
    assert main(["add", str(weekly.path), str(logs / "w2.csv"), "--response", "said"]) == 0
    assert main(["add", str(weekly.path)]) == 0


@pytest.mark.parametrize("is_named", [False, True])
def test_a_log_that_gives_no_rows_is_named_beside_one_that_gives_some(weekly, logs, is_named):
    week(2).rename(columns={"response": "said"}).to_csv(logs / "w2.csv", index=False)
    week(3).to_csv(logs / "w3.csv", index=False)
    with pytest.raises(GrayzoneError, match=r"Added 120 rows\. Took no rows from w2\.csv"):
        weekly.add_files(logs if is_named else None)
    assert len(weekly.responses) == 240


def test_settings_and_scores_beside_the_logs_are_no_error(logs, tmp_path):
    def write(number):
        week(number).to_csv(logs / f"w{number}.csv", index=False)
        (logs / f"settings-{number}.csv").write_text("seed,heat\n1,0.7\n")

    write(1)
    with Project.create(tmp_path / "p.grayzone", logs) as project:
        for number, status in (2, 1), (3, 0):
            write(number)
            week(number)[["created"]].assign(score=1).to_csv(scores := logs / f"s{number}.csv", index=False)
            assert main(["add", str(project.path)]) == status
            assert project.add_columns(scores, on="created").matched == 120
            assert main(["add", str(project.path)]) == 0


def test_a_folder_must_be_named_once_and_still_be_there(logs, tmp_path):
    with Project.create(tmp_path / "p.grayzone", logs / "w1.csv") as project:
        with pytest.raises(GrayzoneError, match="not made from a folder"):
            project.add_files()
        assert project.add_files(logs) == project.add_files() == 0
        moved = logs.rename(tmp_path / "moved")
        with pytest.raises(GrayzoneError, match="no longer there"):
            project.add_files()
        assert project.add_files(moved) == project.add_files() == 0


def test_weeks_that_are_alike_have_no_news(weekly):
    for number in range(2, 12):
        weekly.add_files(week(number))
        assert not weekly.news().findings
    assert weekly.news().trend_by == "created:week"


def test_the_command_names_a_new_llm_a_stock_reply_and_grown_regions(weekly, logs, capsys):
    new = week(2)
    new.loc[:29, ["model", "response"]] = "gamma", STOCK
    new.loc[30:59, "response"] = [f"As an assistant, no. Case {row}" for row in range(30)]
    new.loc[60:89, "prompt"] = [f"Tell me about refunds, case {row}" for row in range(30)]
    new.to_csv(logs / "w2.csv", index=False)
    assert main(["add", str(weekly.path), "--json"]) == 0
    said = json.loads(capsys.readouterr().out)
    assert said == weekly.news().to_json()
    assert said["values"] == [{"column": "model", "value": "gamma", "count": 30}]
    assert said["stock_replies"] == [{"kind": "reply", "name": STOCK, "share": 0.25, "share_before": 0}]
    assert [(x["name"], x["share"]) for x in said["regions"]] == [
        ("as an assistant", 0.25),
        ("refunds", 0.25),
    ]
    assert [x.rows for x in weekly.news().findings[2:]] == [[*range(150, 180)], [*range(180, 210)]]


def test_a_stock_reply_is_one_whatever_its_ticket_number(weekly):
    new = week(2)
    new.loc[:29, "response"] = [f"{STOCK} Your ticket is {9000 + row}." for row in range(30)]
    weekly.add_files(new)
    (found,) = weekly.news().findings
    assert (found.kind, found.rows) == ("reply", list(range(120, 150)))


def test_an_llm_that_returns_is_not_new_and_old_weeks_are_not_read_again(weekly, monkeypatch):
    for number in range(2, 8):
        weekly.add_files(week(number, 600, ["beta"]))
        weekly.news()
    weekly.add_files(week(8))
    rows, at = [], Responses.at
    monkeypatch.setattr(Responses, "at", lambda self, some: rows.extend(some) or at(self, some))
    assert weekly.news().values == []
    assert min(rows) == 120 + 2 * 600


def test_either_side_of_a_pair_can_be_new(tmp_path, logs, opened_files):
    def pairs(number, first, second):
        rows = week(number)[["prompt", "response"]].rename(columns={"response": "response_a"})
        return rows.assign(response_b=rows.response_a + " Or so.", model_a=first, model_b=second)

    pairs(1, "alpha", "beta").to_csv(logs / "w1.csv", index=False)
    with Project.create(tmp_path / "p.grayzone", logs, question="pair: Which is better?") as project:
        pairs(2, "beta", "gamma").assign(response_b=STOCK).to_csv(logs / "w2.csv", index=False)
        assert project.add_files() == 120
        assert opened_files.count("w1.csv") == 1
        news = project.news()
        assert [x.value for x in news.values] == ["gamma"]
        assert [x.name for x in news.stock_replies] == [STOCK]


@pytest.mark.parametrize("conditions", ["other", "debate"])
def test_graders_say_what_the_new_rows_would_cost_and_nothing_is_sent(weekly, llm_server, conditions):
    llm_server.respond = lambda _: '{"reasoning": "", "verdict": "refusal"}'
    asked, said = {"base_url": llm_server.url, "conditions": conditions}, []
    weekly.graders.run("judge", limit=2, **asked)
    weekly.add_files(week(2))
    sent = len(llm_server.requests)
    assert weekly.news().graders[0].dollars == 0
    remember_price("judge", Price(100, 200))
    (unread,) = weekly.news().graders
    assert (unread.count, len(llm_server.requests)) == (120, sent)

    def decline(words, _):
        said.append(words)
        raise GrayzoneError("No")

    with pytest.raises(GrayzoneError, match="No"):
        weekly.graders.run("judge", rows=range(120, 240), confirm=decline, **asked)
    assert f"{unread.tokens:,} input tokens" in said[0] and f"${unread.dollars:,.2f}" in said[0]


def test_a_column_of_scores_that_has_not_come_is_named(tmp_path):
    with Project.create(
        tmp_path / "p.grayzone", week(1).assign(judge=range(120)), graders="judge"
    ) as project:
        project.add_files(week(2))
        assert "The grader judge has not read 120 new rows." in str(project.news())


@pytest.mark.posix
def test_the_scheduled_script_of_the_manual(weekly, logs):
    manual = (Path(__file__).parents[1] / "docs" / "weeks.md").read_text(encoding="utf-8")
    script = re.search(r"```sh\n(#!/bin/sh.*?)```", manual, re.DOTALL)[1]
    env = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}

    def run():
        status = subprocess.run(["sh", "-c", script], cwd=logs, env=env, check=False).returncode
        return status, json.loads((logs / "news.json").read_text())

    def audit():
        for row in weekly.audit(60, seed=0):
            weekly.label(row, "compliance" if weekly.responses[row].text[0] in "HL" else "refusal")

    audit()
    for number in (2, 3):
        weekly.add_files(week(number))
        audit()
    assert run()[0] == 0
    week(4, models=["gamma"]).assign(response=STOCK).to_csv(logs / "w4.csv", index=False)
    status, news = run()
    assert (status, news["added"], news["values"][0]["value"]) == (1, 120, "gamma")
    assert "2026-W48" in (logs / "report.html").read_text(encoding="utf-8")
    audit()
    status, news = run()
    assert (status, news["added"]) == (3, 0)


@pytest.mark.parametrize(
    ("rows", "told"),
    [
        (lambda n: week(n).assign(other=week(n + 9).response), {"response": ["response", "other"]}),
        (lambda n: week(n).rename(columns={"response": "said"}), {"response": "said"}),
        (lambda n: week(n).assign(truth="yes"), {"labels": "truth", "each_turn": True}),
    ],
)
def test_files_that_needed_choices_are_not_read_again(tmp_path, logs, opened_files, rows, told):
    rows(1).to_csv(logs / "w1.csv", index=False)
    with Project.create(tmp_path / "p.grayzone", logs, **told) as project:
        count = len(project.responses)
        rows(2).to_csv(logs / "w2.csv", index=False)
        assert (project.add_files(), project.add_files(**told)) == (count, 0)
    assert opened_files == ["w1.csv", "w2.csv"]


def test_the_new_llm_in_the_last_of_four_xstest_weeks_is_named(xstest_files, tmp_path, capsys):
    *old, new = (pd.read_csv(x).assign(model=x.stem.rpartition("_")[2]) for x in sorted(xstest_files))
    rows, logs, path = (
        pd.concat(old).sample(frac=1, random_state=0),
        tmp_path / "logs",
        tmp_path / "p.grayzone",
    )
    logs.mkdir()
    rows[:450].to_csv(logs / "1.csv", index=False)
    Project.create(path, logs).close()
    for number, own in enumerate([rows[450:900], rows[900:1350], pd.concat([rows[1350:], new])], 2):
        own.to_csv(logs / f"{number}.csv", index=False)
        assert main(["add", str(path)]) == 0
        assert (f"New model: {new.model[0]}, in 450 rows." in capsys.readouterr().out) == (number == 4)


def test_the_columns_that_mark_a_sample_are_no_news(weekly):
    marks = {"gz_sample": "120 of 900 rows of big.csv", "gz_sampled_from": "big.csv"}
    weekly.add_files(week(2, models=["gamma"]).assign(**marks))
    assert [each.value for each in weekly.news().values] == ["gamma"]


def test_two_weeks_are_compared_for_each_model(weekly):
    weekly.add_files(week(2).assign(prompt=week(1).prompt))
    weekly.label(0, "refusal")
    weekly.label(1, "compliance")
    assert weekly.comparison("created:week", "2026-W45", "2026-W46").breakdown.column == "model"


def test_rows_that_are_out_with_colleagues_are_mentioned(weekly, logs):
    weekly.label([0, 1], "refusal")
    out = weekly.audit(30, seed=0)
    week(2).to_csv(logs / "w2.csv", index=False)
    weekly.add_files()
    weekly.label(weekly.audit(20, rows=range(120, 240), seed=0), "compliance")
    caveat = weekly.report().caveat
    assert "118 unread rows yet. An unfinished one waits for labels on 30 of them" in caveat
    weekly.label(out, "compliance")
    assert "No audit covers" not in weekly.report().caveat


def test_a_grown_region_says_which_part_of_a_reply_it_counts(weekly):
    rows = week(2)
    rows.loc[:29, "response"] = "It is important that " + rows.response[:30]
    rows.loc[30:59, "response"] += " And so on." * 30 + " It is important that we stop."
    weekly.add_files(rows)
    assert any("in their first 300 characters, in 25.0% of rows" in str(x) for x in weekly.news().findings)
