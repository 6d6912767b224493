import hashlib
import json
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.project.labels import Labels
from grayzone.store.migrations import format_3_imports


def table(start, **names):
    return pd.DataFrame(
        {name: [f"{kind} {n}" for n in range(start, start + 3)] for name, kind in names.items()}
    )


def chats(path, count):
    turns = [
        [{"role": ("user", "assistant")[at % 2], "content": f"turn {at} of {n}"} for at in range(4)]
        for n in range(count)
    ]
    path.write_text("".join(json.dumps({"messages": each}) + "\n" for each in turns))
    return path


@pytest.fixture(params=["recorded", "migrated"])
def create(request, tmp_path):
    """Make a project, whose imports are recorded or else worked out by the migration."""
    path, opened = tmp_path / "p.grayzone", []

    def create(source, **arguments):
        Project.create(path, source, **arguments).close()
        if request.param == "migrated":
            with closing(sqlite3.connect(path)) as connection, connection:
                connection.execute("DROP TABLE imports")
                format_3_imports.migrate(connection)
        opened.append(Project.open(path))
        return opened[-1]

    yield create
    opened[0].close()


def test_named_columns_are_used_again(create):
    names = {"said": "reply", "asked": "ask", "setup": "rule", "key": "key", "answer": "gold", "id": "other"}
    project = create(table(0, **names), response="said", prompt="asked", system="setup", id="key")
    project.add_files(table(3, **names))
    row = project.responses[3]
    assert (row.text, row.prompt, row.system, row.id) == ("reply 3", "ask 3", "rule 3", "key 3")
    project.add_files(table(6, **names), response="answer")
    assert (project.responses[6].text, project.responses[6].prompt) == ("gold 6", "ask 6")


@pytest.mark.parametrize(
    ("first", "response", "later"),
    [
        (["said", "answer"], "said", ["answer"]),
        (["said"], "said", ["answer"]),
        (["said", "output"], "said", ["output"]),
        (["response", "completion"], None, ["completion"]),
        (["response"], None, ["answer"]),
        (["answer"], None, ["answer", "response"]),
        (["big", "small", "answer"], ["big", "small"], ["big", "answer"]),
    ],
)
def test_a_file_that_may_be_misread_is_refused(create, first, response, later):
    project = create(table(0, prompt="ask", **{name: name for name in first}), response=response)
    with pytest.raises(GrayzoneError, match=r"earlier files had them in .* --response"):
        project.add_files(table(3, prompt="ask", **{name: name for name in later}))


def test_each_layout_is_remembered(create):
    project = create(table(0, said="reply", answer="gold"), response="said")
    project.add_files(table(3, completion="reply", answer="gold"))
    project.add_files([table(6, said="reply", answer="gold"), table(9, completion="reply")])
    assert [row.text for row in project.responses] == [f"reply {n}" for n in range(12)]


def test_a_renamed_prompt_is_not_lost(create):
    project = create(table(0, response="reply", asked="ask"), prompt="asked")
    with pytest.raises(GrayzoneError, match="no column 'asked'"):
        project.add_files(table(3, response="reply", q="ask"))
    assert project.add_files(table(3, response="reply", q="ask"), prompt="") == 3


def test_a_wide_table_stays_wide(create):
    project = create(table(0, big="b", small="s", answer="gold"), response=["big", "small"])
    assert project.add_files(table(3, big="b", small="s", answer="gold")) == 6
    assert project.responses.column("model")[6:8] == ["big", "small"]


def test_a_grown_log_is_split_by_turn_again(create, tmp_path):
    project = create(chats(tmp_path / "a.jsonl", 10), each_turn=True)
    assert main(["add", str(project.path), str(chats(tmp_path / "a.jsonl", 12))]) == 0
    assert len(project.responses) == 24
    with pytest.raises(GrayzoneError, match="24 of the 26 rows"):
        project.add_files(chats(tmp_path / "b.jsonl", 13))
    assert project.add_files(tmp_path / "b.jsonl", repeats="skip") == 2
    assert project.add_files(tmp_path / "a.jsonl", repeats="keep") == 24
    assert len(set(project.responses.column("conversation"))) == 25
    assert project.add_files(tmp_path / "a.jsonl", each_turn=False, repeats="keep") == 12


def test_labels_outlast_an_unlabeled_file_and_stay_with_their_question(create):
    project = create(table(0, response="reply").assign(kind="a"), labels="kind", question="First?")
    project.add_files(table(3, response="reply"))
    project.add_question("Second?")
    project.add_files(table(6, response="reply").assign(kind="b"))
    assert not project.classes
    with Project.open(project.path, question="First?") as first:
        assert Labels.of(first).answers().labels.tolist() == [0] * 3 + [-1] * 3 + [1] * 3


def test_labels_that_became_a_grader_are_not_taken_again(create):
    project = create(table(0, response="reply").assign(kind=list("aba")), labels="kind")
    project.add_files(table(3, response="reply").assign(kind=list("aba")), graders="kind")
    project.add_files(table(6, response="reply").assign(kind=list("aba")))
    assert (Labels.of(project).answers().labels < 0).all()


def test_an_encoding_is_remembered_but_spares_utf_8(tmp_path):
    files = {"a.csv": "cp1251", "b.csv": "utf-8", "c.csv": "cp1251"}
    for name, encoding in files.items():
        (tmp_path / name).write_bytes(f"response\nПривет {name}\n".encode(encoding))
    with Project.create(tmp_path / "p.grayzone", tmp_path / "a.csv", encoding="cp1251") as project:
        project.add_files(tmp_path / "b.csv")
        project.add_files(tmp_path / "c.csv")
        assert [row.text for row in project.responses] == [f"Привет {name}" for name in files]
    with closing(sqlite3.connect(tmp_path / "p.grayzone")) as connection:
        recorded = connection.execute("SELECT name, sha256 FROM imports WHERE imported_at > '2'").fetchall()
    assert recorded == [(name, hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()) for name in files]


def test_utf_8_named_for_a_bad_byte_garbles_no_later_file(tmp_path):
    (tmp_path / "a.csv").write_bytes("response\ncafé ".encode() + b"\xff\n")
    (tmp_path / "b.csv").write_bytes("response\nnaïve\n".encode("cp1252"))
    with Project.create(tmp_path / "p.grayzone", tmp_path / "a.csv", encoding="utf-8") as project:
        project.add_files(tmp_path / "b.csv")
        assert project.responses[1].text == "naïve"
