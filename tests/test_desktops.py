"""What Windows and macOS do otherwise, acted out on any system."""

import errno
import io
import sqlite3
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from grayzone import GrayzoneError, Project, atomic
from grayzone.atomic import atomic_path
from grayzone.cli import main, terminal
from grayzone.errors import file_errors
from grayzone.file_names import is_allowed_on_windows
from grayzone.store.database import _uri


@pytest.fixture
def on_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(atomic, "_PAUSES_WHILE_HELD", (0, 0, 0))


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    return path


@pytest.fixture
def refuse(monkeypatch):
    """Makes a method of `Path` fail as it does on a file that another program holds."""

    def patch(name, times=1000):
        real, left = getattr(Path, name), iter(range(times))

        def method(path, *rest, **options):
            if next(left, None) is None:
                return real(path, *rest, **options)
            target = str(rest[0]) if name == "replace" else None
            raise PermissionError(errno.EACCES, "Access is denied", str(path), None, target)

        monkeypatch.setattr(Path, name, method)

    return patch


@pytest.mark.posix
@pytest.mark.parametrize(
    "path", [r"\\server\share\a b.grayzone", r"C:\50% #1\é.grayzone", r"\\?\UNC\server\share\a.grayzone"]
)
def test_sqlite_is_given_a_windows_path_just_as_it_is_spelled(tmp_path, monkeypatch, path):
    """Here, such a path is the name of a file in the working folder."""
    monkeypatch.chdir(tmp_path)
    with closing(sqlite3.connect(f"{_uri(PureWindowsPath(path))}?mode=rwc", uri=True)) as connection:
        connection.execute("CREATE TABLE made (x)")
    assert [each.name for each in tmp_path.iterdir()] == [path]


@pytest.mark.posix
@pytest.mark.parametrize("parts", [["a" * 200] * 3, ["a" * 250]])
def test_a_path_that_is_too_long_for_sqlite_is_named_as_the_cause(project, tmp_path, parts):
    (path := tmp_path.joinpath(*parts)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(project.path.read_bytes())
    with pytest.raises(GrayzoneError, match="path is too long"), Project.open(path) as moved:
        moved.label(0, "yes")


@pytest.mark.parametrize(("length", "advised"), [(10, False), (260, True)])
def test_a_long_path_that_windows_calls_missing_comes_with_advice(on_windows, length, advised):
    with pytest.raises(GrayzoneError) as raised, file_errors("read it"):
        raise FileNotFoundError(errno.ENOENT, "No such file or directory", "a" * length)
    assert ("too long for Windows" in str(raised.value)) == advised


def test_a_file_that_excel_has_open_is_refused_before_the_work(on_windows, old, refuse):
    refuse("open")
    with pytest.raises(GrayzoneError, match=r"out\.csv: .* open in Excel"), atomic_path(old):
        pytest.fail("The work must not start.")


def test_a_file_that_is_opened_during_the_work_stays_whole(on_windows, old, refuse):
    refuse("replace")
    with pytest.raises(GrayzoneError, match=r"out\.csv: .* open in Excel"), atomic_path(old) as scratch:
        scratch.write_text("new")
    assert {each: each.read_text() for each in old.parent.iterdir()} == {old: "old"}


@pytest.mark.parametrize(("method", "times"), [("replace", 3), ("open", 3), ("chmod", 1000)])
def test_a_virus_scanner_or_a_drive_without_modes_stops_no_write(on_windows, old, refuse, method, times):
    with atomic_path(old) as scratch:
        scratch.write_text("new")
        refuse(method, times)
    assert old.read_text() == "new"


def test_a_scratch_file_that_is_still_held_hides_no_error(on_windows, old, refuse):
    refuse("unlink")
    with pytest.raises(GrayzoneError, match=r"^The first\.$"), atomic_path(old):
        raise GrayzoneError("The first.")


@pytest.mark.parametrize("name", ["llama3:8b.csv", "rude?.csv", "aux.toml", "NUL", "Com1 .tar.gz"])
def test_a_name_that_windows_forbids_is_refused_there(on_windows, tmp_path, name):
    with pytest.raises(GrayzoneError, match="Windows forbids that name"), atomic_path(tmp_path / name):
        pytest.fail("The work must not start.")


@pytest.mark.parametrize("name", ["console.csv", "con for Ann.grayzone", "com10.csv", "é, ü (2).csv"])
def test_names_that_only_look_forbidden_are_allowed(name):
    assert is_allowed_on_windows(name)


@pytest.mark.posix
@pytest.mark.parametrize(("stem", "sent"), [("rude?", "rude_"), ("aux.v2", "_aux.v2")])
def test_a_hand_out_can_be_saved_on_any_desktop(tmp_path, write_csv, sample_rows, stem, sent):
    with Project.create(tmp_path / f"{stem}.grayzone", write_csv(sample_rows)) as project:
        project.label(0, "yes")
        paths = project.team.split(tmp_path, range(4), ["A:B"])
    assert [path.name for path in paths.values()] == [f"{sent} for A_B.grayzone"]


def in_capitals(path):
    """Another name of the same file, as any other case is on macOS."""
    if not (other := path.with_stem(path.stem.upper())).exists():
        other.hardlink_to(path)
    return other


def test_a_file_is_known_under_a_name_in_another_case(project, tmp_path, answer):
    answer(project, range(10))
    with pytest.raises(GrayzoneError, match="already in this project"):
        project.add_files(in_capitals(tmp_path / "responses.csv"))
    with pytest.raises(GrayzoneError, match="this very project"):
        project.import_colleague(in_capitals(project.path))
    (log := tmp_path / "log.jsonl").write_text('{"response": "Sure."}\n')
    with pytest.raises(GrayzoneError, match="is the input"):
        project.model.apply(log, in_capitals(log))


@pytest.mark.parametrize("stored", [rb"C:\data\responses.csv", b"/caf\xe9/responses.csv"])
def test_a_project_from_another_desktop_opens_and_guards_its_input(project, tmp_path, stored):
    with closing(sqlite3.connect(project.path)) as connection, connection:
        connection.execute("UPDATE files SET path = ?", [stored])
    with Project.open(project.path) as moved, pytest.raises(GrayzoneError, match="one of its input files"):
        moved.export(tmp_path / "responses.csv")


def test_wildcards_are_filled_in_where_the_shell_leaves_them(on_windows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.csv", "a[1].csv", "a1.csv", "c.txt"):
        Path(name).touch()
    assert terminal.expanded(["*.csv", "*.xlsx"]) == ["a1.csv", "a[1].csv", "b.csv", "*.xlsx"]
    assert terminal.expanded(["a[1].csv", "~"]) == ["a[1].csv", str(Path.home())]


def test_output_into_a_file_keeps_every_letter(on_windows, monkeypatch):
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    terminal.prepare_output()
    terminal.print_table(["拒绝"], [])
    assert sys.stdout.buffer.getvalue().decode().strip() == "拒绝"


def test_a_closed_pipe_ends_a_command_quietly(on_windows, monkeypatch, capfd):
    def write_to_it(_):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("grayzone.cli._run", write_to_it)
    monkeypatch.setattr("grayzone.cli._discard_output", lambda *_: None)
    assert main(["--version"]) == 141


def test_progress_is_rubbed_out_without_escape_codes(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    line = ""

    def on_screen():
        nonlocal line
        for part in capsys.readouterr().err.split("\r"):
            line = part + line[len(part) :]
        return line.rstrip()

    with terminal.ProgressLine() as progress:
        progress("Embedding", 10, 2000)
        assert on_screen() == "Embedding 10 of 2,000…"
        progress("Saving", 0, 0)
        assert on_screen() == "Saving…"
    assert on_screen() == ""
