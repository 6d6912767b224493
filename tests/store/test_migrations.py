"""Projects that earlier releases wrote open whole."""

import json
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.project.file_state import FileState
from grayzone.project.grader_views import GraderViews
from grayzone.project.labels import Labels
from grayzone.store.migrations import format_2

RELEASE = Path(__file__).parents[1] / "releases" / "format-1"
ORIGINAL = (RELEASE / "project.grayzone").read_bytes()


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copyfile(RELEASE / "project.grayzone", tmp_path / "old.grayzone"))


def given_labels(project):
    frame = project.to_frame().query("gz_source == 'hand'")
    return dict(zip(frame.gz_row.astype(str), frame.gz_label, strict=True))


def assert_exports_as_released(project, folder):
    project.export(folder / "now.csv")
    now, then = (
        pd.read_csv(f, dtype=str, keep_default_na=False) for f in (folder / "now.csv", RELEASE / "export.csv")
    )
    assert [name for name in now.columns if name in then.columns] == list(then.columns)
    if "gz_debate" in then:
        # Each speech has since come to name its LLM.
        now["gz_debate"] = now.gz_debate.str.replace(', "model": "debater"}', "}")
    predicted = ["gz_label", "gz_confidence", *(name for name in then.columns if name.startswith("gz_p_"))]
    stored = [name for name in then.columns if name not in predicted]
    pd.testing.assert_frame_equal(now[stored], then[stored])
    is_given = then.gz_source != "auto"
    pd.testing.assert_frame_equal(now.loc[is_given, predicted], then.loc[is_given, predicted])
    # Predictions are computed anew, and a later model may make them better.
    assert (now.gz_label == then.gz_label).mean() > 0.9


def test_format_1_opens_with_all_that_it_held(old, tmp_path):
    facts = json.loads((RELEASE / "facts.json").read_text())
    with Project.open(old) as project:
        assert project.questions == facts["questions"]
        assert [[c.name, c.definition, c.color] for c in project.classes] == facts["classes"]
        assert project.unfinished_audit() == facts["unfinished_audit"]
        agreement = project.agreement()
        found = {"rows": agreement.rows, "disagreements": agreement.disagreements}
        assert found | {"kappa": round(agreement.kappa.estimate, 4)} == facts["colleague"]
        assert len(GraderViews.of(project).batch_servers()) == 1
        assert len(project._question.skipped()) == 1
        assert_exports_as_released(project, tmp_path)
        project.switch_question(facts["questions"][1])
        assert given_labels(project) == facts["second_question_labels"]
        assert project.redo()
        assert given_labels(project) == facts["second_question_labels_after_redo"]


def test_the_old_file_is_kept_once_and_the_command_says_where(old, capsys):
    stranger = old.with_name("old.format-1.grayzone")
    stranger.write_text("someone's own file")
    assert main(["report", str(old)]) == 0
    assert "kept as old.format-1 (2).grayzone" in capsys.readouterr().err
    assert main(["report", str(old)]) == 0
    assert capsys.readouterr().err == ""
    assert old.with_name("old.format-1 (2).grayzone").read_bytes() == ORIGINAL
    assert stranger.read_text() == "someone's own file"
    assert len(list(old.parent.iterdir())) == 3


def test_a_bulk_edit_of_format_1_becomes_one_entry(old):
    rows, mixed = [57, 44, 45, 53], [(46, 1), (47, 2)]
    with closing(sqlite3.connect(old)) as connection, connection:
        for entries in (mixed, [(row, 2) for row in rows]):
            sql = "INSERT INTO steps VALUES (NULL, 1, 'In bulk', 'ann', '2026', 'done')"
            step = connection.execute(sql).lastrowid
            sql = f"INSERT INTO labels VALUES (NULL, {step}, ?, ?, 'bulk', 'ann', '2026')"
            connection.executemany(sql, entries)
    with Project.open(old, labeler="ann") as project:
        answers = Labels.of(project).answers()
        assert answers.bulk[[*rows, 46, 47]].all()
        assert answers.labels[[*rows, 46, 47]].tolist() == [1, 1, 1, 1, 0, 1]
        assert project._database.value("SELECT count(*) FROM labels WHERE labeler = 'ann'") == 3
        assert Labels.of(project).undo_step().rows == sorted(rows)


def test_an_upgrade_tells_where_it_stands_and_a_later_opening_does_not(old):
    told = []
    for _ in range(2):
        Project.open(old, progress=lambda stage, *counts: told.append((stage.split()[0], *counts))).close()
    assert told == [("Keeping", len(ORIGINAL), len(ORIGINAL)), ("Upgrading", 0, 0)]


def test_a_migrated_project_has_the_schema_of_a_new_one(old, project):
    def schema(path):
        with closing(sqlite3.connect(path)) as connection:
            parts = ("table_xinfo", "foreign_key_list", "index_xinfo")
            sql = "SELECT m.name, p.* FROM sqlite_master m JOIN pragma_{}(m.name) p"
            return [set(connection.execute(sql.format(part))) for part in parts]

    Project.open(old).close()
    assert schema(old) == schema(project.path)


@pytest.mark.parametrize("protected", ["file", pytest.param("folder", marks=pytest.mark.posix)])
def test_a_read_only_old_project_is_viewed_and_exported_untouched(old, tmp_path_factory, protected):
    (old if protected == "file" else old.parent).chmod(0o555)
    try:
        with Project.open(old) as project:
            assert_exports_as_released(project, tmp_path_factory.mktemp("out"))
            assert project.rates().corrected.all()
            with pytest.raises(GrayzoneError, match="read-only"):
                project.label(50, "refusal")
    finally:
        old.parent.chmod(0o755)
    assert old.read_bytes() == ORIGINAL
    assert list(old.parent.iterdir()) == [old]


def test_an_old_project_that_was_altered_is_refused_untouched(old):
    with closing(sqlite3.connect(old)) as connection:
        connection.execute("DROP TABLE skips")
    before = old.read_bytes()
    with pytest.raises(GrayzoneError, match="altered outside"):
        Project.open(old)
    assert old.read_bytes() == before


def test_a_step_that_fails_takes_the_earlier_ones_back(old, monkeypatch):
    def stop(connection):
        raise KeyboardInterrupt

    step = format_2.migrate
    monkeypatch.setattr(format_2, "migrate", lambda connection: (step(connection), stop(connection)))
    with pytest.raises(KeyboardInterrupt):
        Project.open(old)
    assert old.read_bytes() == ORIGINAL


@pytest.mark.posix
def test_a_kill_midway_leaves_the_old_file_whole(old):
    code = """
import os, sys
from grayzone.store.migrations import format_2
from grayzone.store.database import Database, Path
step = format_2.migrate
def killed(connection):
    step(connection)
    # More than SQLite holds in memory, so that the file itself has been written to.
    connection.execute("INSERT INTO cache VALUES ('', '', 0, zeroblob(9000000))")
    os.kill(os.getpid(), 9)
format_2.migrate = killed
Database.open(Path(sys.argv[1]))
"""
    assert subprocess.run([sys.executable, "-c", code, old]).returncode == -signal.SIGKILL
    assert old.read_bytes() != ORIGINAL
    with closing(sqlite3.connect(old)) as as_release_1_would:
        assert as_release_1_would.execute("PRAGMA user_version").fetchall() == [(1,)]
    assert old.read_bytes() == ORIGINAL
    with Project.open(old) as project:
        assert len(project.unfinished_audit()) == 6
    assert [path.name for path in old.parent.glob("*format*")] == ["old.format-1.grayzone"]


def run_with_full_disk(most_bytes, *arguments):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

    command = [sys.executable, "-B", "-m", "grayzone", *map(str, arguments)]
    ended = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True)
    assert ended.returncode == 1
    (line,) = ended.stderr.splitlines()
    return line


@pytest.mark.posix
@pytest.mark.parametrize("room", [len(ORIGINAL) // 2, len(ORIGINAL)], ids=["in the copy", "in the upgrade"])
def test_a_full_disk_midway_leaves_the_old_file_whole(old, room):
    assert "It is unchanged" in run_with_full_disk(room, "report", old)
    assert old.read_bytes() == ORIGINAL
    assert all(path.read_bytes() == ORIGINAL for path in old.parent.iterdir())


@pytest.mark.posix
def test_a_failed_import_leaves_no_journal(project, write_csv, tmp_path):
    big = write_csv([["response"], *([f"{n} {'x' * 500}"] for n in range(9000))], "big.csv")
    before = sorted(tmp_path.iterdir()), project.path.read_bytes()
    assert "disk is full" in run_with_full_disk(400_000, "import", big, "-o", tmp_path / "new.grayzone")
    assert "disk is full" in run_with_full_disk(400_000, "add", project.path, big)
    assert (sorted(tmp_path.iterdir()), project.path.read_bytes()) == before


def test_an_upgrade_waits_for_another_program_that_is_slow_to_write(old):
    with closing(sqlite3.connect(old, isolation_level=None, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        (release := threading.Timer(1, other.rollback)).start()
        with Project.open(old) as project:
            assert "format-1" in FileState.of(project).upgrade_notice
        release.join()


def test_two_programs_may_open_an_old_project_at_once(old):
    code = (
        "import sys; from grayzone.store.database import Database, Path; print(flush=True); input()\n"
        "Database.open(Path(sys.argv[1]))"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    both = [subprocess.Popen([sys.executable, "-c", code, old], **pipes) for _ in range(2)]
    for each in both:
        each.stdout.readline()
    for each in both:
        each.stdin.write(b"\n")
        each.stdin.flush()
    for each in both:
        each.communicate()
    assert [each.returncode for each in both] == [0, 0]
    assert old.with_name("old.format-1.grayzone").read_bytes() == ORIGINAL
