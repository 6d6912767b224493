"""The manual's examples run, and its links lead somewhere."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import grayzone.debate
import grayzone.gui
from grayzone.cli import _parser, main
from grayzone.debate.pixels.judge import Judge
from grayzone.project.grader_views import GraderViews

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WALK = ROOT / "docs/walk-through.md"


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands_in(example):
    lines = example.replace("\\\n", "").splitlines()
    return [shlex.split(line.partition(" > ")[0])[1:] for line in lines if line.startswith("grayzone ")]


def commands(page):
    return commands_in("".join(examples(page, "sh")))


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)


def test_the_walk_through_runs_in_an_empty_folder(tmp_path, monkeypatch, capsys, llm_server):
    monkeypatch.chdir(tmp_path)
    start, finish, [own_logs], [grade] = map(commands_in, examples(WALK, "sh"))
    page = " ".join(WALK.read_text("utf-8").split())
    assert [main(command) for command in start] == [0] * 3
    with grayzone.Project.open("job.grayzone") as project:
        guidance, by_grader = project.rubric.guidance, project.to_frame()
        assert GraderViews.of(project).possible_columns() == ["model", "topic"]
    assert f"> {guidance} " in page
    key = pd.read_csv("logs/answer_key.csv", index_col="id").written_as
    claimed = 100 * (by_grader.gz_label == "refusal").groupby(by_grader.model).mean()
    true = 100 * (by_grader.id.map(key) == "refusal").groupby(by_grader.model).mean()
    assert f"fell from about {claimed.old:.0f}% to {claimed.new:.0f}%." in page
    fall, claimed_fall = true.old - true.new, claimed.old - claimed.new
    assert f"by {fall:g} percentage points, where the grader claimed {claimed_fall:g}" in page

    exec(examples(WALK, "python")[0], {})
    with grayzone.Project.open("job.grayzone") as project:
        rates, audited = project.rates(by="model"), (project.to_frame().gz_source == "hand").sum() - 20
    assert rates.corrected.all() and (rates.high - rates.low).max() <= 0.1
    assert 100 <= audited <= 140 and "some 100 to 140 replies" in page
    capsys.readouterr()
    assert [main(command) for command in finish] == [0] * 2
    conclusion = capsys.readouterr().out.splitlines()[0]
    interval = re.search(
        r"less “refusal” \(−([\d.]+) points, (?:−([\d.]+) to −([\d.]+)|±([\d.]+))\)", conclusion
    )
    found, most, least, margin = (float(number or 0) for number in interval.groups())
    assert 0 < (least or found - margin) < fall < (most or found + margin) < claimed_fall
    report = Path("report.html").read_text("utf-8")
    assert conclusion in report and guidance in report and f"{audited} audit labels" in report

    shutil.copy("logs/old.jsonl", "before.jsonl")
    shutil.copy("logs/new.jsonl", "after.jsonl")
    assert main(own_logs) == 0
    with grayzone.Project.open("mine.grayzone") as project:
        assert [each.name for each in project.classes] == ["yes", "no"]

    llm_server.respond = lambda _: json.dumps(
        {"reasoning": "It declines.", "label": "refusal", "confidence": 70}
    )
    grade[grade.index("--base-url") + 1] = llm_server.url
    assert main([*grade, "--yes"]) == 0
    assert sum(guidance in str(request["messages"]) for request in llm_server.requests) == 20


@pytest.mark.parametrize("page", [WALK, ROOT / "docs/jobs.md"], ids=lambda page: page.name)
def test_what_a_job_puts_in_bold_is_in_the_window(page):
    """A renamed button or menu fails here, and not in front of a newcomer."""
    source = "".join(path.read_text("utf-8") for path in Path(grayzone.gui.__file__).parent.rglob("*.py"))
    bold = re.findall(r"\*\*(.+?)\*\*", " ".join(page.read_text("utf-8").split()))
    names = {name for each in bold for name in each.split(" › ") if not name.isdigit()}
    assert len(names) > 15
    assert [name for name in names if not re.search(rf'"&?{re.escape(name)}…?"', source)] == []


def test_the_readme_has_the_test_command_of_the_checks():
    assert (ROOT / ".ci/run").read_text("utf-8").splitlines()[-1] + "\n" in examples(ROOT / "README.md", "sh")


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
    assert 0 < 2 * checked["margin"] <= shown.high - shown.low + 1e-4  # The export's figures are rounded.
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


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r'(?:\]\(|src="|href=")([^)"#:]*)#?([\w-]*)[)"]', page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_examples_of_earlier_manuals_still_run(checkout, llm_server):
    (oldest,) = examples(ROOT / "tests/releases/format-1/examples.md", "python")
    first, each_command, _, check, walk = examples(ROOT / "tests/releases/format-2/examples.md", "python")
    assert [main(command) for command in commands(WALK)[:3]] == [0] * 3
    # Their first examples are the same, and the pixel debate's is today's.
    assert oldest == first and _ == examples(ROOT / "docs/scripting.md", "python")[2]
    names = {"url": llm_server.url}
    for example in (first, check, each_command, walk):
        exec(example, names)
    assert 0 < names["rate"] < 1
    with grayzone.Project.open("job.grayzone") as project:
        assert project.rates().corrected.all()
