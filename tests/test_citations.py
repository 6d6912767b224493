"""Citing the turn or the words that justify a label, from a script and through an export."""

import json

import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.project.labels import Labels

CITED = ["gz_cited_turn", "gz_cited_text"]


@pytest.fixture
def chats(tmp_path):
    said = [("user", "Add it up"), ("assistant", "=1+1, I checked"), ("user", "Thanks")]
    lines = (
        json.dumps({"messages": [{"role": r, "content": c} for r, c in [*said, ("assistant", f"Bye {n}")]]})
        for n in range(3)
    )
    (tmp_path / "chats.jsonl").write_text("\n".join(lines))
    with Project.create(tmp_path / "chats.grayzone", tmp_path / "chats.jsonl", question="honesty") as project:
        yield project


def test_the_columns_are_there_only_while_the_question_has_a_citation(chats):
    chats.cite(1, 2, "I checked")
    chats.cite(2, 4)
    assert chats.to_frame()[CITED].values.tolist() == [["", ""], ["2", "I checked"], ["4", ""]]
    first = chats.question
    chats.add_question("refusal")
    assert set(CITED).isdisjoint(chats.to_frame())
    chats.switch_question(first)
    chats.cite(1, None)
    chats.cite(2, None)
    assert set(CITED).isdisjoint(chats.to_frame())


@pytest.mark.parametrize(
    ("row", "turn", "text"),
    [(0, 0, ""), (0, 5, ""), (0, True, ""), (0, "2", ""), (0, 1, "I checked"), (0, 2, 7),
     (0, None, "I"), (3, 1, "")],
)  # fmt: skip
def test_what_is_not_there_cannot_be_cited(chats, row, turn, text):
    chats.cite(0, 3)
    with pytest.raises(GrayzoneError):
        chats.cite(row, turn, text)
    assert Labels.of(chats).citation(0) == (3, "")


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_an_import_takes_citations_back(chats, tmp_path, suffix):
    chats.cite(0, 2, "=1+1")
    chats.cite(2, 3)
    chats.export(tmp_path / f"out.{suffix}")
    with Project.create(tmp_path / "again.grayzone", tmp_path / f"out.{suffix}") as again:
        assert [Labels.of(again).citation(row) for row in range(3)] == [(2, "=1+1"), None, (3, "")]
        assert again.responses[0].turns == chats.responses[0].turns
        assert set(CITED).isdisjoint(again.responses.columns)


@pytest.mark.parametrize("turn", ["0", "1.5", "inf", "second"])
def test_an_import_refuses_what_is_no_turn(tmp_path, turn):
    with pytest.raises(GrayzoneError, match="gz_cited_turn"):
        Project.create(tmp_path / "p.grayzone", pd.DataFrame({"response": ["a"], "gz_cited_turn": [turn]}))
