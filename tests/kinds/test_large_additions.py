"""Adding to a large project and drawing from the new rows, without a fit to all rows."""

import numpy as np
import pandas as pd
import pytest

from grayzone import Project
from grayzone.labeling import excerpt
from grayzone.labeling.predictor import Predictor
from grayzone.project.predictions import Predictions
from grayzone.store.responses import Responses

OLD, NEW = 300, 60
WORDS = ["garbled", "plain", "lucid"]
KINDS = {
    "How clear is it?": ["low", "middle", "high"],
    "scale 1-3: How clear is it?": [1, 2, 3],
    "pair: Which is better?": ["B", "tie", "A"],
    "tags: What went wrong?": [["noise"], [], ["length"]],
}


def week(question, count, seed):
    random = np.random.default_rng(seed)
    steps = random.integers(3, size=count)
    texts = [f"A {WORDS[step]} reply, {seed} {random.integers(40)} {at}." for at, step in enumerate(steps)]
    replies = {"response": texts}
    if question.startswith("pair"):
        replies = {"response_a": texts, "response_b": [f"A plain reply, {at}." for at in range(count)]}
    judge = steps + random.normal(size=count)
    return pd.DataFrame(
        {"prompt": "Say it.", **replies, "step": steps, "judge": judge, "gold": "A lucid reply"}
    )


def answer(project, question, rows):
    for row in rows:
        project.label(row, KINDS[question][int(project.responses[row].cells["step"])])


def audited(path, question):
    frame = week(question, OLD, 0)
    project = Project.create(path, frame, question=question, graders="judge", reference="gold")
    for tag in ("noise", "length") if question.startswith("tags") else ():
        project.add_class(tag)
    answer(project, question, project.audit(60, seed=0))
    return project


@pytest.fixture(autouse=True)
def everything_is_large(monkeypatch):
    monkeypatch.setattr(excerpt, "_FEWEST_LEFT_OUT", 100)


@pytest.fixture
def sizes_read(monkeypatch):
    """The numbers of rows that the model has been given."""
    sizes, evidence = set(), Predictor.evidence

    def noting(self, *kind):
        sizes.add(len(self._responses))
        return evidence(self, *kind)

    monkeypatch.setattr(Predictor, "evidence", noting)
    return sizes


@pytest.mark.parametrize("question", KINDS)
def test_a_new_week_is_added_and_drawn_from_without_reading_the_old(tmp_path, question, sizes_read):
    with audited(path := tmp_path / "p.grayzone", question) as project:
        before = project.rates()
    sizes_read.clear()
    with Project.open(path) as project:
        project.add_files(week(question, NEW, 1))
        drawn = next(project.auditing(most=20, seed=0)), *project.unfinished_audit()[1:]
        assert len(set(drawn)) == 20 and min(drawn) >= OLD
        assert sizes_read == {60 + NEW}
        answer(project, question, drawn)
        figures = ["rate", "low", "high"]
        assert np.allclose(project.rates(rows=range(OLD))[figures], before[figures])


@pytest.mark.parametrize("question", KINDS)
def test_the_first_round_goes_by_nearly_the_same_prediction_and_later_ones_by_the_same(tmp_path, question):
    with audited(tmp_path / "p.grayzone", question) as project:
        project.add_files(week(question, NEW, 1))
        is_new, calls = np.arange(OLD + NEW) >= OLD, Predictions.of(project)
        quick, whole = calls.row_labels_to_draw(is_new), calls.row_labels()
        assert quick.prediction is not whole.prediction
        assert np.mean(quick.held_out_labels[is_new] == whole.held_out_labels[is_new]) > 0.9
        project.audit(5)
        assert calls.row_labels_to_draw(is_new).prediction is whole.prediction


def test_known_texts_are_found_by_their_checksums_also_after_a_removal(tmp_path, write_csv, monkeypatch):
    monkeypatch.setattr("grayzone.store.texts._FEWEST_CHECKSUMS_KEPT", 1)
    # The first two have the same CRC-32.
    weeks = [["plumless", "a\0b"], ["buckeroo", "c"], ["c", "d"], ["e", "plumless"], ["e", "buckeroo", "c"]]
    files = [
        write_csv([{"prompt": f"Week {at}", "response": text} for text in texts], f"{at}.csv")
        for at, texts in enumerate(weeks)
    ]
    with Project.create(tmp_path / "p.grayzone", files[0]) as project:
        project.add_files(files[1])
        project.add_files(files[2])
        assert project.responses.text_of_row.tolist() == [0, 1, 2, 3, 3, 4]
        project.remove_file("2.csv")
        project.remove_file("1.csv")
        project.add_files(files[3])
        project.add_files(files[4])
        assert project.responses.text_of_row.tolist() == [0, 1, 2, 0, 2, 3, 4]


def test_a_stock_exchange_does_not_have_every_old_week_read(tmp_path, write_csv, monkeypatch):
    def log(at):
        replies = ["Hello!", *(f"Reply {at} {row}" for row in range(30))]
        return write_csv([{"prompt": "Hi", "response": x, "day": at} for x in replies], f"{at}.csv")

    read, cells_of = [], Responses.cells_of
    with Project.create(tmp_path / "p.grayzone", [log(0), log(1)]) as project:
        monkeypatch.setattr(Responses, "cells_of", lambda own, rows: read.extend(rows) or cells_of(own, rows))
        assert project.add_files(log(2)) == 31
    assert read == [0, 31]
