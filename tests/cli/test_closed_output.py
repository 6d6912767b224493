import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.posix


def run(arguments, stdout, unbuffered, stderr=subprocess.PIPE):
    program = "import sys; from grayzone.cli import main; sys.exit(main())"
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    command = [sys.executable, "-c", program, *arguments]
    done = subprocess.run(command, stdout=stdout, stderr=stderr, env=environment, text=True)
    return done.returncode, done.stderr


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_reader_that_leaves_ends_a_command_quietly(project, answer, closed_pipe, unbuffered):
    answer(project, range(10))
    assert run(["report", project.path, "--by", "model"], closed_pipe, unbuffered) == (141, "")


@pytest.mark.parametrize("command", [["info"], ["show"], ["show", "--json"]])
def test_reading_a_project_into_a_closed_pipe_ends_quietly(project, closed_pipe, command):
    assert run([*command, project.path], closed_pipe, "") == (141, "")


def test_help_and_errors_may_go_to_a_closed_pipe_too(closed_pipe, tmp_path):
    assert run(["--help"], closed_pipe, "") == (141, "")
    assert run(["report", tmp_path / "missing"], closed_pipe, "", stderr=closed_pipe)[0] == 141


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_to_a_full_disk_fails_in_one_line(unbuffered):
    with Path("/dev/full").open("w") as full:
        found = run(["--version"], full, unbuffered)
    assert found == (1, "grayzone: Cannot write the output: No space left on device.\n")
