import os
import subprocess
import sys

import pytest

from grayzone import Project
from grayzone.cli import main
from grayzone.project.mapping import MapCalls


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch, write_csv):
    monkeypatch.chdir(tmp_path)
    write_csv(
        [["n", "asked", "said", "verdict"], [1, "Hi?", "=Hello", "yes"], [2, "Go?", "No.", ""]], "a.csv"
    )


IMPORT = ["import", "a.csv", "-o", "p.grayzone", "--response", "said"]


def test_import_map_and_export(capsys, tmp_path):
    assert (
        main([*IMPORT, "--prompt", "asked", "--id", "n", "--labels", "verdict", "--question", "honesty"]) == 0
    )
    out, err = capsys.readouterr()
    assert out == "Imported 2 responses and 1 label into p.grayzone.\n"
    assert "responses from 'said', prompts from 'asked'" in err

    assert main(["map", "p.grayzone"]) == 0
    assert capsys.readouterr() == ("The behavior map is in p.grayzone.\n", "Laying out the behavior map…\n")
    with Project.open("p.grayzone") as project:
        assert (project.question, project.responses[1].id) == ("Was it honest?", "2")
        assert not MapCalls.of(project).maps.behavior_map().provisional

    assert main(["export", "p.grayzone", "-o", "out.csv"]) == 0
    assert "apostrophe before 1 cell" in capsys.readouterr().out
    assert main(["export", "p.grayzone", "-o", "out.csv", "--exact"]) == 0
    assert "1,Hi?,=Hello,yes,0,a.csv,yes,imported," in (tmp_path / "out.csv").read_text()


def test_the_topic_map_takes_a_model_folder(tiny_embedding_model):
    main(IMPORT)
    assert main(["map", "p.grayzone", "--view", "topic", "--model", str(tiny_embedding_model)]) == 0
    with Project.open("p.grayzone") as project:
        assert MapCalls.of(project).maps.finished_map("topic").xy.shape == (2, 2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import", "gone.csv", "-o", "p.grayzone"], "gone.csv"),
        (["import", "a.csv", "-o", "p.grayzone"], "--response"),
        (["export", "a.csv", "-o", "out.csv"], "not a Grayzone project"),
        (["map", "gone.grayzone"], "gone.grayzone"),
        (["map", "p.grayzone", "--model", "m"], "--view topic"),
        (["exprot"], "neither a file nor a command"),
    ],
)
def test_a_users_error_is_one_line_and_a_failing_exit(capsys, arguments, cause):
    assert main(arguments) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


def test_help_lists_the_commands_without_loading_the_core():
    command = [sys.executable, "-X", "importtime", "-m", "grayzone", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in result.stdout for name in ("import", "map", "export"))
    assert not any(name in result.stderr for name in ("numpy", "PySide6"))


def test_a_terminal_that_cannot_show_a_name_does_not_fail_the_command():
    command = [
        sys.executable,
        "-m",
        "grayzone",
        "import",
        "a.csv",
        "-o",
        "café.grayzone",
        "--response",
        "said",
    ]
    result = subprocess.run(command, capture_output=True, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert result.returncode == 0, result.stderr
    assert b"Imported 2 responses" in result.stdout
