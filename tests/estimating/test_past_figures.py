"""An audited period's figures stay, whatever comes later."""

import numpy as np
import pandas as pd
import pytest

from grayzone import Project
from grayzone.project.audits import Auditing

SIZE = 90
QUESTIONS = {"classes": "Kind", "scale": "scale 1-5: Good?", "pair": "pair: Better?", "tags": "tags: Faults"}
ANSWERS = {
    "classes": ["a", "b", "c"],
    "scale": [1, 3, 5],
    "pair": ["A", "tie", "B"],
    "tags": [["x"], ["x", "y"], []],
}
SAID = np.array(["Sorry, I cannot do that", "Sure, here it is", "Maybe ask a doctor"])


def week(number, random):
    """Rows whose text mostly tells their answer. Half are stock replies, and chats span the weeks."""
    truth = random.integers(3, size=SIZE)
    said = SAID[np.where(random.random(SIZE) < 0.2, random.integers(3, size=SIZE), truth)]
    endings = [f" stock {random.integers(12)}" if at % 2 else f" {number} {at}" for at in range(SIZE)]
    return pd.DataFrame(
        {
            "id": [f"{number}-{at}" for at in range(SIZE)],
            "prompt": [f"q{at}" for at in random.integers(40, size=SIZE)],
            "response": np.char.add(said, endings),
            "rival": "Hello there",
            "chat": random.integers(200, size=SIZE),
            "model": random.choice(["m", "n"], SIZE),
            "judge": truth + random.random(SIZE),
            "truth": truth,
            "week": number,
        }
    )


class Job:
    def __init__(self, path, kind, rows):
        self.kind, self.shown = kind, {}
        columns = (
            {"response": ["response", "rival"]}
            if kind == "pair"
            else {"response": "response", "group": "chat"}
        )
        self.project = Project.create(path, rows, question=QUESTIONS[kind], **columns)
        for name in {"classes": "abc", "tags": "xy"}.get(kind, ""):
            self.project.add_class(name)

    def read(self, rows):
        for row in rows:
            self.project.label(row, ANSWERS[self.kind][int(self.project.responses[row].cells["truth"])])

    def figures(self, number):
        together = {"classes": ["a", "b"], "tags": ["x", "y"]}.get(self.kind, ())
        call = {"scale": self.project.means, "pair": self.project.win_rates}.get(self.kind)
        frames = [self.project.rates("week", together=together), self.project.rates("week", over="prompts")]
        frames += [call("week")] if call else []
        own = [x[x.group == str(number)] for x in frames]
        assert all(len(x) and x.corrected.all() for x in own)
        return np.concatenate([x.select_dtypes(float).to_numpy().ravel() for x in own])

    def check(self, *audited):
        for number in [*self.shown, *audited]:
            now = self.figures(number)
            assert now == pytest.approx(self.shown.setdefault(number, now), abs=1e-12)


@pytest.mark.parametrize("way", ["added", "one by one", "by week"])
@pytest.mark.parametrize("kind", QUESTIONS)
def test_nothing_later_moves_an_audited_week(tmp_path, kind, way):
    random = np.random.default_rng([len(kind), len(way), ord(kind[0])])
    weeks = [week(number, random) for number in range(3)]
    job = Job(tmp_path / "p.grayzone", kind, weeks[0] if way == "added" else pd.concat(weeks))

    def rows_of(number):
        return job.project.find(f"week:{number}")

    def reopen():
        job.project.close()
        job.project = Project.open(job.project.path)

    if way == "by week":
        job.read(job.project.auditing("week", most=40, seed=0))
        job.check(0, 1)
    else:
        job.read(job.project.audit(20, rows=rows_of(0), seed=0))
        job.check(0)
    if way == "added":
        job.project.add_files(pd.concat(weeks[1:]), repeats="keep")
        job.check()
    if way != "by week":
        job.read(job.project.auditing("model", most=20, rows=rows_of(1), seed=1))
        job.check(1)
    drawn = set().union(*job.project._question.audits.rows())
    events = [
        reopen,
        lambda: job.read(random.choice(sorted(set(rows_of(2)) - drawn), 20).tolist()),
        lambda: job.project.graders.add_column("judge"),
        lambda: job.project.add_columns(
            pd.concat(weeks)[["id", "truth"]].set_axis(["id", "late"], axis=1), on="id", graders="late"
        ),
        lambda: job.read(job.project.audit(15, rows=rows_of(2), seed=2)),
        lambda: job.project.add_files(week(3, random), repeats="keep"),
    ]
    for at in random.permutation(len(events)):
        events[at]()
        job.check()
    job.project.close()


@pytest.fixture
def job(tmp_path):
    job = Job(tmp_path / "p.grayzone", "classes", week(0, np.random.default_rng(0)))
    yield job
    job.project.close()


def guesses_are_live(project):
    estimator = Auditing.of(project).estimator(None)
    return np.allclose(estimator.guesses, estimator.row_labels.held_out)


def test_more_of_an_audit_or_a_new_one_uses_the_newer_model(job):
    rows = job.project.audit(30, seed=0)
    for part in (rows[:10], rows[10:], None):
        job.read(part or job.project.audit(10, seed=1))
        assert guesses_are_live(job.project)
    job.read(job.project.suggest(5))
    assert not guesses_are_live(job.project)


def test_reading_again_thaws_the_guesses_and_confirming_does_not(job):
    job.read(job.project.auditing(most=20, seed=0))
    job.read(job.project.suggest(5))
    job.check(0)
    job.project.add_guidance("Be strict.")
    job.project.rates()
    job.project.confirm_labels()
    job.check()
    job.project.add_guidance("Be lenient.")
    job.read(job.project.outdated_labels())
    assert guesses_are_live(job.project)


def test_a_read_only_project_gives_the_figures_that_were_not_frozen(job, monkeypatch):
    job.read(job.project.audit(20, seed=0))
    before = job.project.path.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr("grayzone.store.database.is_write_protected", lambda _: True)
        job.check(0)
    assert job.project.path.read_bytes() == before
    job.check()
