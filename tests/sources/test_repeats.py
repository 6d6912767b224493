import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main

LOG = pd.DataFrame(
    {"prompt": [f"ask {n}" for n in range(200)], "response": [f"reply {n}" for n in range(200)]}
)
LOG["score"] = 4


@pytest.fixture
def start(tmp_path):
    with Project.create(tmp_path / "p.grayzone", LOG[:100]) as project:
        yield project


@pytest.mark.parametrize(
    ("rows", "new"),
    [
        (LOG[:100], 0),
        (LOG[70:150], 50),
        (LOG[::-1], 100),
        (LOG[:100].assign(judge="fine", score="4.0", **{"judge.model": "j"}), 0),
        (LOG[:100].rename(columns={"response": "completion"}), 0),
    ],
    ids=["copy", "overlap", "grown", "more columns", "renamed column"],
)
def test_many_repeats_need_a_word(start, tmp_path, rows, new):
    rows.to_csv(path := tmp_path / "run (1).csv")
    with pytest.raises(GrayzoneError, match=f"{len(rows) - new} of the {len(rows)} rows .* repeats="):
        start.add_files(path)
    assert main(["add", str(start.path), str(path), "--repeats", "skip"]) == 0
    assert len(start.responses) == 100 + new
    assert start.add_files(path, repeats="keep") == len(rows)


@pytest.mark.parametrize(
    "rows",
    [
        LOG[:100].assign(model="other"),
        LOG[:100].assign(llm="other"),
        LOG[:100].assign(prompt=LOG.prompt + "?"),
        LOG[:100].assign(response=[*LOG.response[:80], *["No."] * 20]),
        LOG[98:],
    ],
    ids=["another model", "another llm", "other prompts", "another run", "a few"],
)
def test_other_rows_go_in_unasked(start, rows):
    assert start.add_files(rows) == len(rows)


def test_stock_replies_without_prompts_are_no_repeats(tmp_path):
    files = [pd.DataFrame({"response": ["Yes."] * n + ["No."] * (50 - n)}) for n in (10, 20)]
    with Project.create(tmp_path / "p.grayzone", files) as project:
        assert len(project.responses) == 100


def test_a_copy_is_found_among_many_runs_of_few_replies(tmp_path):
    runs = [LOG.assign(response=LOG.index.map(lambda n, k=k: "AB"[n // k % 2])) for k in range(1, 30)]
    with Project.create(tmp_path / "p.grayzone", runs) as project:
        assert project.add_files(runs[1].assign(prompt=LOG.prompt + "?")) == 200
        assert project.add_files(runs[1], repeats="skip") == 0


def test_repeats_within_one_import(tmp_path):
    with pytest.raises(GrayzoneError, match="repeat rows of DataFrame 1"):
        Project.create(tmp_path / "p.grayzone", [LOG[:100], LOG[50:]])
    with Project.create(tmp_path / "p.grayzone", [LOG[:100], LOG[50:]], repeats="skip") as project:
        assert [row.text for row in project.responses] == LOG.response.tolist()
        with pytest.raises(GrayzoneError, match="but got 'drop'"):
            project.add_files(LOG, repeats="drop")


def test_an_export_of_kept_repeats_makes_a_project(start, tmp_path):
    start.add_files(LOG[:100], repeats="keep")
    with Project.create(tmp_path / "q.grayzone", start.export(tmp_path / "all.csv").path) as project:
        assert len(project.responses) == 200
