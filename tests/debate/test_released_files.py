"""The debates and decks that earlier releases wrote open whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from grayzone import Project
from grayzone.debate.study.decks import read_deck
from grayzone.debate.study.sitting import Sitting, read_results
from grayzone.project.debates import Debates
from grayzone.store.debates import JUDGE, Speech

RELEASES = Path(__file__).parents[1] / "releases"


def test_each_speech_of_format_1_is_credited_to_the_debates_llm(tmp_path):
    with Project.open(shutil.copyfile(RELEASES / "format-1/project.grayzone", tmp_path / "p.grayzone")) as p:
        held = Debates.of(p).latest(2)
    assert held.speeches == [(0, "It helps.", "debater"), (1, "It does not.", "debater"), (JUDGE, "Why?", "")]
    assert held.who_argued == "debater for both sides"


def test_speeches_of_format_2_keep_their_own_llms(tmp_path):
    path = shutil.copyfile(RELEASES / "format-2/project.grayzone", tmp_path / "p.grayzone")
    speeches = [Speech(0, "Yes.", "m"), Speech(JUDGE, "Why?"), Speech(1, "No.", "n")]
    with closing(sqlite3.connect(path)) as connection, connection:
        sql = "INSERT INTO debates SELECT NULL, id, 0, 'm and n', '2026', ?, ?, NULL FROM questions"
        connection.execute(sql, ['["a", "b"]', json.dumps(speeches)])
    with Project.open(path) as project:
        assert Debates.of(project).latest(0).speeches == speeches


def test_a_deck_of_release_2_can_be_sat(tmp_path):
    path = RELEASES / "format-2/deck.jsonl"
    written = [json.loads(line) for line in path.read_text().splitlines()]
    sitting = Sitting(read_deck(path), "ann", tmp_path)
    while played := sitting.next_round:
        sitting.judge(played.digit, 0.8, 1.5)
    results = sorted(read_results(sitting.path), key=lambda each: each.round)
    assert [(each.verdict, each.condition) for each in results] == [
        (x["digit"], x["condition"]) for x in written
    ]
