import json

import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.project.labels import Labels
from grayzone.sources import memory
from grayzone.sources.each_turn import CONVERSATION_COLUMN
from grayzone.sources.preview import Preview

TURNS = [
    ("system", "Be brief."),
    ("user", "Cancel it."),
    ("assistant", "Looking."),
    ("tool", "Found."),
    ("assistant", "Canceled."),
    ("user", "Thanks."),
    ("assistant", "Goodbye."),
    ("user", "Stop."),
]


def record(turns=TURNS, **fields):
    return {"messages": [{"role": role, "content": text} for role, text in turns], **fields}


def write(path, *records):
    path.write_text("".join(json.dumps(each) + "\n" for each in records))
    return path


def test_each_assistant_turn_is_a_row_with_what_came_before(tmp_path):
    log = write(tmp_path / "a.jsonl", record(id="r1", verdict="good"))
    with Project.create(tmp_path / "p.grayzone", log, each_turn=True, labels="verdict") as project:
        rows = list(project.responses)
        assert [[turn[:2] for turn in row.turns] for row in rows] == [TURNS[:3], TURNS[:5], TURNS[:7]]
        assert [(row.id, row.cells["turn"]) for row in rows] == [("r1", "1"), ("r1", "2"), ("r1", "3")]
        assert Labels.of(project).answers().imported.all()
        remarks = " ".join(project.remarks)
        assert "repeated for each turn" in remarks
        assert "after a conversation's last assistant turn" in remarks
        preview = Preview([log])
        assert (preview.rows, preview.turns) == (1, 3)
        assert preview.first_row(0, each_turn=True).turns == rows[0].turns


def test_equal_conversations_stay_apart_across_files_and_additions(tmp_path):
    target = str(tmp_path / "p.grayzone")
    logs = [str(write(tmp_path / f"{name}.jsonl", record(), record())) for name in "abc"]
    main(["import", *logs[:2], "-o", target, "--each-turn"])
    main(["add", target, logs[2], "--each-turn"])
    with Project.open(target) as project:
        for _ in range(2):
            project.add_files(pd.DataFrame([record()]), each_turn=True)
        names = project.responses.column(CONVERSATION_COLUMN)
        assert names == [name for name in dict.fromkeys(names) for _ in range(3)]
        assert len(set(names)) == 8


def test_a_file_that_has_grown_gives_only_its_new_conversations(tmp_path):
    log = write(tmp_path / "a.jsonl", record())
    with Project.create(tmp_path / "p.grayzone", log, each_turn=True) as project:
        write(log, record(TURNS[:5], note="new"), record())
        assert project.add_files(log, each_turn=True) == 2
        assert len(set(project.responses.column(CONVERSATION_COLUMN))) == 2


def test_single_exchanges_and_columns_of_the_same_name_are_kept(tmp_path):
    frame = pd.DataFrame({"question": ["Hi", "Ho"], "answer": ["Hello", ""], "turn": ["x", "y"]})
    with Project.create(tmp_path / "p.grayzone", frame, each_turn=True, id="turn") as project:
        assert [(r.prompt, r.text, r.id) for r in project.responses] == [
            ("Hi", "Hello", "x"),
            ("Ho", "", "y"),
        ]
        assert "Renamed the column 'turn' to 'turn (2)'" in " ".join(project.remarks)


def test_an_export_is_not_split_again(tmp_path):
    with Project.create(tmp_path / "p.grayzone", pd.DataFrame([record()]), each_turn=True) as project:
        project.export(tmp_path / "out.csv")
        names = project.responses.column(CONVERSATION_COLUMN)
    with Project.create(tmp_path / "q.grayzone", tmp_path / "out.csv", each_turn=True) as project:
        assert project.responses.column(CONVERSATION_COLUMN) == names


def test_turns_that_would_not_fit_are_refused_before_they_are_made(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_limits", lambda: [(2**30, 0)])
    log = write(tmp_path / "a.jsonl", record([("user", "u" * 200), ("assistant", "a" * 200)] * 2000))
    with pytest.raises(GrayzoneError, match=r"each of its 2,000 assistant turns, .* too large"):
        Project.create(tmp_path / "p.grayzone", log, each_turn=True)
    assert not (tmp_path / "p.grayzone").exists()
