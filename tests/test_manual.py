"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from grayzone.cli import _parser, main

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


def test_the_python_example_runs(checkout):
    (code,) = examples(ROOT / "docs/scripting.md", "python")
    exec(code, {})
    assert pd.read_csv("labeled.csv").gz_source.value_counts().to_dict() == {"auto": 360, "hand": 80}


def test_every_command_in_the_manual_is_understood():
    shown = [command for page in PAGES for command in commands(page)]
    assert len(shown) > 10
    assert all(_parser().parse_args(command).run for command in shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
