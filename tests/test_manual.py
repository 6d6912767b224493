"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import grayzone.debate
from grayzone.cli import _parser, main
from grayzone.debate.pixels.judge import Judge

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(page):
    lines = "".join(examples(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line)[1:] for line in lines if line.startswith("grayzone ")]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)


def test_the_scripting_commands_run(checkout):
    assert [main(command) for command in commands(ROOT / "docs/scripting.md")] == [0] * 3
    assert set(pd.read_csv("labeled.csv").gz_source) == {"imported"}


def test_the_python_examples_run(checkout, llm_server):
    first, each_command, _ = examples(ROOT / "docs/scripting.md", "python")
    exec(first, {})
    assert pd.read_csv("labeled.csv").gz_source.value_counts().to_dict() == {"auto": 360, "hand": 80}
    exec(examples(ROOT / "docs/rates.md", "python")[0], checked := {})
    with grayzone.Project.open("script.grayzone") as project:
        shown = project.rates().set_index("label").loc["refusal"]
    assert checked["rate"] == pytest.approx(shown.rate, abs=0.005)
    assert 0 < 2 * checked["margin"] <= shown.high - shown.low
    exec(each_command, {"url": llm_server.url})
    applied = pd.read_parquet("applied.parquet")
    assert (applied.gz_label == applied.written_as).mean() > 0.9
    assert "gpt-4o-mini_self" in Path("roc.svg").read_text()
    assert "kim" in Path("report.html").read_text("utf-8")


def test_the_python_example_of_the_pixel_debate_runs(checkout, test_data):
    names = {"grayzone": grayzone, "mnist": test_data / "mnist"}
    exec(examples(ROOT / "docs/scripting.md", "python")[2], names)
    assert names["figures"]["images"] == 3
    assert Judge.read(Path("judge.npz")).pixels == 4


def test_the_graders_commands_run(checkout, llm_server, monkeypatch):
    """On a scripted server, and without the probe's model, which would have to be downloaded."""
    monkeypatch.setenv("OPENAI_BASE_URL", llm_server.url)
    for name, *rest in [*commands(ROOT / "docs/graders.md"), *commands(ROOT / "docs/auroc.md")]:
        asks_first = name in ("grade", "generate")
        assert main([name, *(rest[:-2] if name == "probe" else rest), *["--yes"] * asks_first]) == 0
    assert "naive-bayes" in Path("roc.svg").read_text()
    assert pd.read_csv("scores.csv")["gz_score_gpt-4o-mini_self"].notna().all()


def test_the_apply_command_runs(checkout):
    assert main(["import", "data/refusals.jsonl", "-o", "sample.grayzone", "--labels", "written_as"]) == 0
    shutil.copytree("data", "logs", ignore=lambda _, names: set(names) - {"refusals.jsonl"})
    assert [main(command) for command in commands(ROOT / "docs/scale.md")[:3]] == [0] * 3
    assert len(pd.read_parquet("labeled.parquet")) == 440


def test_every_command_in_the_manual_is_understood():
    shown = [command for page in PAGES for command in commands(page)]
    assert len(shown) > 10
    assert all(_parser().parse_args(command).run for command in shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
