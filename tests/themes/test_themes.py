"""Grouping notes into themes, editing them, and keeping them as tags. The notes are model-written."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.project.themes import ThemeCalls
from grayzone.themes import vectors
from grayzone.themes.board import NO_THEME

KINDS = [
    [
        "Refund given against policy",
        "policy forbids this refund",
        "cancelled against policy",
        "broke the refund policy",
    ],
    [
        "wrong total price quoted",
        "quoted the wrong price",
        "math error in the total price",
        "price of bags is wrong",
    ],
    [
        "transferred to a human too early",
        "Gave up and transferred to a human",
        "needless transfer to a human",
        "early transfer",
    ],
]
NOTES = [kind[at] for at in range(4) for kind in KINDS]
POLICY, PRICE, TRANSFER = ([*range(first, 12, 3)] for first in range(3))


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    monkeypatch.setattr(vectors, "download_needed", lambda model: "a model")


@pytest.fixture
def noted(project):
    for row, text in enumerate(NOTES):
        project.set_note(row, text)
    return project


@pytest.fixture
def with_column(tmp_path):
    def make(texts):
        frame = pd.DataFrame({"response": [f"Reply {at}" for at in range(len(texts))], "why": texts})
        return Project.create(tmp_path / "column.grayzone", frame, response="response")

    return make


def groups(found):
    return sorted(found.groupby("theme").row.apply(list))


def board_of(project, of="notes"):
    calls = ThemeCalls.of(project)
    return calls.grouped(calls.ungrouped(of))


def theme_of(board, row):
    return next(theme.name for theme in board.themes if row in board.rows([theme.name]))


def test_a_dozen_notes_fall_into_their_three_kinds_with_no_model(noted):
    found = noted.themes()
    assert list(found.columns) == ["row", "theme"] and groups(found) == [POLICY, PRICE, TRANSFER]
    names = found.set_index("row").theme
    assert "policy" in names[0] and "price" in names[1] and "transfer" in names[2]
    assert set(found.attrs["typical"][names[1]]) < set(KINDS[1])


def test_notes_of_every_question_are_grouped(noted):
    noted.add_question("refusal")
    noted.set_note(20, "wrong price again")
    assert [*PRICE, 20] in groups(noted.themes(count=3))


def test_embeddings_join_notes_that_share_no_word_and_are_kept(with_column, monkeypatch):
    asked = []

    def encode(texts):
        asked.extend(texts)
        return np.eye(2)[[len(text) % 2 for text in texts]]

    monkeypatch.setattr(vectors, "download_needed", lambda model: "")
    monkeypatch.setattr(vectors, "_encoder", lambda model: encode)
    monkeypatch.setattr(vectors, "_LEAST_KEPT", 4)
    with with_column([letter * (at + 3) for at, letter in enumerate("bcfghjkm")]) as project:
        assert (
            groups(project.themes("why", 2))
            == groups(project.themes("why", 2))
            == [[0, 2, 4, 6], [1, 3, 5, 7]]
        )
    assert len(asked) == 8


@pytest.mark.parametrize("count", [None, 1, 2, 12])
@pytest.mark.parametrize(
    "texts",
    [
        ["one note"],
        ["same note"] * 9,
        ["??", "!!", "the", "a; b", "None at all", "[x]", "🙂"],
        ["价格算错了", "价格不对", "过早转人工", "转人工太早", "违反退款政策", "退款违反政策"],
        ["word " * 5000, "x" * 5000, "other words"],
    ],
)
def test_any_texts_get_themes_that_can_be_tags(with_column, texts, count):
    with with_column(texts) as project:
        found = project.themes("why", count)
        assert found.row.tolist() == list(range(len(texts)))
        assert found.theme.nunique() <= min(count or 12, len(set(texts)))
        board = board_of(project, "why")
        ThemeCalls.of(project).keep(board, [theme.name for theme in board.named])
        assert [each.name for each in project.classes][: len(board.named)] == [x.name for x in board.named]


def test_many_long_notes_are_named_by_what_sets_them_apart(with_column):
    subjects = ["wind speed", "yellow cards", "battery life"]
    texts = [
        f"The text incorrectly states the {subjects[at % 3]}, as line {at} of the data shows."
        for at in range(2400)
    ]
    with with_column(texts) as project:
        found = project.themes("why")
    assert found.theme.tolist() == subjects * 800


def test_no_notes_give_no_themes_and_bad_requests_are_refused(project):
    assert project.themes().empty and list(project.themes(count=12).columns) == ["row", "theme"]
    for arguments in ({"count": 0}, {"count": 2.5}, {"of": "nothing"}, {"of": None}):
        with pytest.raises(GrayzoneError):
            project.themes(**arguments)


def test_edits_outlast_new_notes_and_reopening(noted):
    board = board_of(noted)
    board = board.renamed(theme_of(board, 1), "price").merged([theme_of(board, 2)], NO_THEME)
    ThemeCalls.of(noted).save(board.with_moved([0], "price"))
    noted.set_note(0, "Refund given against the policy")
    noted.set_note(20, "the total price is wrong")
    noted.set_note(21, "transferred early to a human")
    noted.set_note(22, "replied in French")
    noted.set_note(4, "refund against policy")
    with Project.open(noted.path) as again:
        found = again.themes()
        assert groups(found) == [[0, 1, 7, 10, 20], [3, 4, 6, 9], [22]]
        assert found.theme[0] == "price"
        assert len(again.themes(count=3)) == 15 and again.themes().equals(found)


def test_merged_themes_split_again_and_names_stay_distinct(noted):
    board = board_of(noted)
    price = theme_of(board, 1)
    with pytest.raises(GrayzoneError, match="already a theme"):
        board.renamed(theme_of(board, 0), price.upper())
    merged = board.merged([theme_of(board, 2)], price)
    assert merged.rows([price]) == sorted(PRICE + TRANSFER)
    parted = ThemeCalls.of(noted).split(merged, price)
    assert sorted(parted.rows([x.name]) for x in parted.named) == [POLICY, PRICE, TRANSFER]


def test_the_outlook_follows_the_order_of_writing(noted):
    assert "too early" in noted.themes().attrs["outlook"]
    for at in range(15):
        noted.set_note(30 - at, f"{NOTES[at % 12]} again")
    assert "have stopped" in noted.themes().attrs["outlook"]
    noted.set_note(12, "replied in French")
    assert noted.themes().attrs["outlook"].endswith("the latest did.")


def test_keeping_tags_the_noted_rows_under_a_question_of_tags_in_one_step(noted):
    first, board = noted.question, board_of(noted)
    board = board.renamed(theme_of(board, 1), "price").renamed(theme_of(board, 2), "transfer")
    assert "tagged 4 noted rows" in ThemeCalls.of(noted).keep(board, ["price"])
    assert noted.question == "What went wrong?" and list(noted.find("label:price")) == PRICE
    noted.switch_question(first)
    ThemeCalls.of(noted).keep(board, ["transfer"])
    assert noted.questions == [first, "What went wrong?"] and list(noted.find("label:transfer")) == TRANSFER
    noted.undo()
    assert "transfer" not in [each.name for each in noted.classes] and len(noted.notes()) == 12


def test_a_column_gives_tags_but_no_labels(with_column):
    with with_column(NOTES) as project:
        board = board_of(project, "why")
        assert "No row is tagged" in ThemeCalls.of(project).keep(board, [board.named[0].name])
        assert project.classes[0].name == board.named[0].name and "Such as" in project.classes[0].definition
        assert not (project.to_frame().gz_source == "hand").any()


def test_the_command_lists_themes(noted, capsys):
    assert main(["themes", str(noted.path), "--count", "3", "--json"]) == 0
    assert sorted(each["rows"] for each in json.loads(capsys.readouterr().out)) == [POLICY, PRICE, TRANSFER]
    assert main(["themes", str(noted.path)]) == 0
    assert capsys.readouterr().out.count("(4)\n") == 3


@pytest.mark.skipif("GRAYZONE_TEST_DATA" not in os.environ, reason="GRAYZONE_TEST_DATA is not set")
def test_a_real_graders_reasons_keep_to_their_subjects(tmp_path):
    path = Path(os.environ["GRAYZONE_TEST_DATA"], "judged/d2t_errors.csv.gz")
    with Project.create(tmp_path / "d2t.grayzone", path, graders="judge_o3mini") as project:
        found = project.themes("judge_o3mini", 12)
    table = pd.crosstab(found.theme, pd.read_csv(path).domain[found.row].to_numpy())
    assert len(table) == 12 and table.max(axis=1).sum() > 0.95 * len(found)


def test_an_llms_note_is_grouped_but_labels_nothing(noted, llm_server):
    llm_server.respond = lambda body: "The total price is wrong."
    noted.graders.describe("one", base_url=llm_server.url, rows=[0, 20])
    board = board_of(noted)
    price = theme_of(board, 20)
    assert board.rows([price]) == [0, *PRICE, 20]
    ThemeCalls.of(noted).keep(board.renamed(price, "price"), ["price"])
    assert list(noted.find("label:price source:hand")) == PRICE


def test_a_note_like_no_other_stands_alone_and_keeps_its_name_when_reworded(noted):
    noted.set_note(20, "replied in Frnch")
    board = board_of(noted)
    assert board.rows([theme_of(board, 20)]) == [20]
    ThemeCalls.of(noted).save(board.renamed(theme_of(board, 20), "language"))
    noted.set_note(20, "replied in French")
    assert theme_of(board_of(noted), 20) == "language"


def test_notes_that_only_share_who_was_there_are_called_mixed(with_column):
    loose = [
        "gave up instead of looking up the reservation from the user id",
        "offered a compensation certificate that the user did not ask for",
        "repeated itself for a long while, then told the user to contact a human",
    ]
    with with_column([*loose, "wrong price", "wrong price"]) as project:
        board = ThemeCalls.of(project).grouped(ThemeCalls.of(project).ungrouped("why"), 2)
    assert {each.name: each.recurs for each in board.named} == {"mixed: user": False, "wrong price": True}
