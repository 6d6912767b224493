import zipfile

import numpy as np
import pandas as pd
import pytest

import grayzone
from grayzone import GrayzoneError, Project
from grayzone.cli import main
from grayzone.labeling.model import regression
from grayzone.project.mapping import MapCalls
from grayzone.project.predictions import Predictions

SCALE, PAIR = "scale 1-5: How clear is it?", "pair: Which is better?"
WORDS = ["garbled", "muddled", "plain", "clear", "lucid"]
FILLER = ["river", "stone", "cloud", "paper", "glass", "field", "north", "amber", "wheel", "cedar"]
MIRROR = {"A": "B", "B": "A"}


def reply(step, random):
    return f"A {WORDS[step - 1]} reply about {' '.join(random.choice(FILLER, 4))}."


def ratings(count=150, seed=0):
    random = np.random.default_rng(seed)
    truth = random.integers(1, 6, count)
    return pd.DataFrame(
        {
            "prompt": [f"Request {at}" for at in range(count)],
            "response": [reply(step, random) for step in truth],
            "judge": (truth + random.choice([-1, 0, 0, 1], count)).clip(1, 5),
            "truth": truth,
        }
    )


def preferences(count=150, seed=0):
    random = np.random.default_rng(seed)
    steps = random.integers(1, 6, (count, 2))
    truth = np.array(["B", "tie", "A"])[np.sign(steps @ [1, -1]) + 1]
    frame = pd.DataFrame({"prompt": [f"Request {at // 2}" for at in range(count)], "truth": truth})
    for side, own in zip("ab", steps.T, strict=True):
        frame[f"response_{side}"] = [reply(step, random) for step in own]
        frame[f"model_{side}"] = [f"model {step + random.integers(2)}" for step in own]
    for order in "ab", "ba":
        frame[f"judge_{order}"] = np.where(
            random.random(count) < 0.7, truth, random.choice(["A", "B", ""], count)
        )
    return frame


def swapped(frame, rows):
    other = frame.copy()
    for a, b in ("response_a", "response_b"), ("model_a", "model_b"), ("judge_ab", "judge_ba"):
        other.loc[rows, [a, b]] = frame.loc[rows, [b, a]].to_numpy()
    answers = ["truth", "judge_ab", "judge_ba"]
    other.loc[rows, answers] = other.loc[rows, answers].replace(MIRROR)
    return other


def project_of(path, frame, given=0, graders=None):
    """Return a project that has the first rows' answers."""
    question = SCALE if "response" in frame else PAIR
    graders = list(frame.filter(like="judge")) if graders is None else graders
    known = frame.assign(truth=frame.truth.astype(str).where(frame.index < given, ""))
    return Project.create(
        path.with_suffix(".grayzone"), known, question=question, labels="truth", graders=graders
    )


def row_labels(project):
    return Predictions.of(project).row_labels()


def test_a_scale_is_learned_from_the_text_and_its_label_is_the_median(tmp_path):
    frame = ratings()
    with project_of(tmp_path / "p", frame, 60, graders=[]) as project:
        export = project.to_frame()[60:]
    assert np.mean(abs(export.gz_label.astype(int) - frame.truth[60:])) < 0.3
    shares, steps = export.filter(like="gz_p_").to_numpy(), np.arange(1, 6)
    assert list(export.gz_label.astype(int)) == list(
        steps[(shares @ abs(steps - steps[:, None])).argmin(axis=1)]
    )


def test_steps_between_those_given_are_predicted(tmp_path):
    frame = ratings().assign(response="The same.", prompt="", judge=lambda x: 20 * x.truth)
    with project_of(tmp_path / "p", frame) as project:
        assert set(project.to_frame().gz_label) == {""}
        for step in 1, 5:
            for row in frame.index[frame.truth == step][:10]:
                project.label(row, step)
        values = project.to_frame().gz_value.groupby(frame.truth).mean()
    assert values.is_monotonic_increasing and values[3] == pytest.approx(3, abs=0.3)


def test_without_labels_a_grader_is_the_prediction(tmp_path):
    frame = ratings()
    with project_of(tmp_path / "scale", frame) as project:
        assert list(project.to_frame().gz_label) == list(frame.judge.astype(str))
    frame = preferences().drop(columns="judge_ba")
    with project_of(tmp_path / "pair", frame) as project:
        said = frame.judge_ab != ""
        assert list(project.to_frame().gz_label[said]) == list(frame.judge_ab[said])


def test_one_rating_is_expected_of_all_rows(tmp_path):
    with project_of(tmp_path / "p", ratings(30), graders=[]) as project:
        project.label(0, 4)
        assert set(project.to_frame().gz_label) <= {"3", "4"}
        assert np.allclose(row_labels(project).held_out.sum(axis=1), 1)


def test_the_raters_mean_is_what_is_learned(tmp_path):
    frame = ratings(80).drop(columns=["truth", "judge"]).assign(one=["3"] * 60 + [""] * 20)
    frame["two"] = frame.one.replace("3", "4")
    with Project.create(tmp_path / "p.grayzone", frame, question=SCALE, labels=["one", "two"]) as project:
        assert project.to_frame().gz_value[60:].mean() == pytest.approx(3.5, abs=0.1)


@pytest.mark.parametrize("make", [ratings, preferences])
def test_bulk_labels_teach_too(tmp_path, make):
    frame = make(500)
    with project_of(tmp_path / "p", frame, graders=[]) as project:
        for answer, rows in frame[:420].groupby("truth"):
            project.label(list(rows.index), answer)
        assert np.mean(project.to_frame().gz_label[420:] == frame.truth[420:].astype(str)) > 0.6


@pytest.mark.parametrize("most_exact", [1200, 30])
@pytest.mark.parametrize(("make", "other"), [(ratings, {1: 5}), (preferences, {"A": "tie"})])
def test_no_held_out_prediction_depends_on_its_own_label(tmp_path, monkeypatch, make, other, most_exact):
    monkeypatch.setattr(regression, "_MOST_TO_SOLVE_EXACTLY", most_exact)
    frame, changed = make(), make()
    row = frame.index[frame.truth.isin(list(other))][0]
    changed.loc[row, "truth"] = other[frame.truth[row]]
    with project_of(tmp_path / "a", frame, 50) as one, project_of(tmp_path / "b", changed, 50) as two:
        assert row_labels(one).held_out[row] == pytest.approx(row_labels(two).held_out[row], abs=1e-12)
        assert not np.allclose(row_labels(one).held_out, row_labels(two).held_out)
        assert row in [doubt.row for doubt in Predictions.of(two).doubts(10)]


@pytest.mark.parametrize("given", [0, 1, 60, 200])
@pytest.mark.parametrize("share", [0.5, 1])
def test_swapping_sides_mirrors_every_prediction(tmp_path, given, share):
    frame = preferences(220)
    frame.loc[[3, 210], ["response_b", "model_b"]] = frame.loc[[3, 210], ["response_a", "model_a"]].to_numpy()
    frame.loc[[3, 210], ["judge_ab", "judge_ba"]] = ["A", "B"]
    rows = np.random.default_rng(1).random(len(frame)) < share
    with (
        project_of(tmp_path / "a", frame, given) as one,
        project_of(tmp_path / "b", swapped(frame, rows), given) as two,
    ):
        for shares, others in (
            (row_labels(one).probabilities, row_labels(two).probabilities),
            (row_labels(one).held_out, row_labels(two).held_out),
        ):
            assert np.array_equal(np.where(rows[:, None], shares[:, ::-1], shares), others)
        labels = one.to_frame().gz_label
        assert list(labels.where(~rows, labels.replace(MIRROR))) == list(two.to_frame().gz_label)
        assert labels[210] == "tie"
        assert np.array_equal(*(MapCalls.of(each).maps.behavior_map().xy for each in (one, two)))
        assert MapCalls.of(one).maps.topic_texts == MapCalls.of(two).maps.topic_texts


@pytest.mark.parametrize("blank", [[], ["model_a", "model_b"]])
def test_votes_without_text_are_predicted_queued_mapped_and_saved(tmp_path, blank):
    frame = preferences(300).assign(**dict.fromkeys(["prompt", "response_a", "response_b", *blank], ""))
    with project_of(tmp_path / "p", frame, 100) as project:
        export = project.to_frame()
        assert np.mean(export.gz_label[100:] == frame.truth[100:]) > 0.75
        assert len(set(project.suggest(20)) - set(range(100))) == 20
        maps = MapCalls.of(project).maps
        maps.store_map("behavior", maps.behavior_map().xy)
        assert any("model" in region.name for region in maps.behavior_map().regions) == (not blank)
        predicted = project.model.save(tmp_path / "m").predict(frame[100:])
    assert np.mean(predicted.gz_label == frame.truth[100:]) > 0.75


@pytest.mark.parametrize("make", [ratings, preferences])
def test_a_kept_prediction_has_the_same_labels(tmp_path, make):
    with project_of(tmp_path / "p", make(), 12) as project:
        now, predictions = row_labels(project), Predictions.of(project)
        predictions.keep_prediction()
        assert np.array_equal(predictions.kept_row_labels(now.answers).labels, now.labels)


@pytest.mark.parametrize("make", [ratings, preferences])
def test_a_saved_model_labels_new_rows_with_or_without_graders(tmp_path, make):
    frame, new = make(), make(80, seed=1)
    frame.loc[0, "response" if "response" in frame else "response_b"] += " hunter2secret"
    frame.loc[1, "model_a"] = "hunter2model"
    with project_of(tmp_path / "p", frame, 100) as project:
        fresh = project.model.save(tmp_path / "m").predict(new)
    model = grayzone.load_model(tmp_path / "m")
    with zipfile.ZipFile(tmp_path / "m") as archive:
        assert not any(b"hunter2" in archive.read(name) for name in archive.namelist())
    pd.testing.assert_frame_equal(model.predict(new), fresh)
    for log in new, new.drop(columns=list(new.filter(like="judge"))):
        log.to_json(tmp_path / "log.jsonl", orient="records", lines=True)
        model.apply(tmp_path / "log.jsonl", tmp_path / "out.parquet")
        labeled = pd.read_parquet(tmp_path / "out.parquet")
        assert np.mean(labeled.gz_label == new.truth.astype(str)) > 0.7
        if "response" in new:
            assert np.mean(abs(labeled.gz_value - new.truth)) < 0.5


def test_a_saved_model_of_pairs_mirrors_and_takes_other_columns(tmp_path):
    new = preferences(60, seed=1).assign(gold="A lucid reply about amber.")
    with project_of(tmp_path / "p", preferences().assign(gold=new.gold[0]), 100) as project:
        project.set_reference("gold")
        model = project.model.save(tmp_path / "m")
    assert "gold" in model.columns
    other = swapped(new, new.index).rename(columns={"response_a": "x", "response_b": "y"})
    one, two = model.predict(new), model.predict(other, response=["x", "y"])
    assert list(one.gz_p_A) == list(two.gz_p_B) and list(one.gz_label.replace(MIRROR)) == list(two.gz_label)
    spelled = new.replace({"A": "model_a", "B": "model_b"})
    assert list(model.predict(spelled).gz_p_A) == list(one.gz_p_A)
    assert model.predict(new.assign(model_a="unheard of")).gz_unfamiliar.all()
    with pytest.raises(GrayzoneError, match="two columns"):
        model.predict(other, response="x")


def test_simulate_reads_winners_however_they_are_spelled(tmp_path):
    preferences().to_csv(tmp_path / "plain.csv", index=False)
    preferences().replace({"A": "model_a", "B": "model_b"}).to_csv(tmp_path / "spelled.csv", index=False)
    options = {"question": "pair", "graders": ["judge_ab"], "budgets": [5], "seeds": 1}
    results = (
        grayzone.simulate(tmp_path / name, "truth", **options) for name in ("plain.csv", "spelled.csv")
    )
    pd.testing.assert_frame_equal(*results)


@pytest.mark.parametrize("make", [ratings, preferences])
def test_the_learning_curve_refits_on_fewer_labels(tmp_path, make):
    frame = make()
    with project_of(tmp_path / "p", frame) as project:
        for row in range(40):
            project.label(row, frame.truth[row])
        now, predictor = row_labels(project), project._contents.predictor
        then = predictor.what_if(now, now.answers.only(np.arange(len(frame)) < 10))
    with project_of(tmp_path / "q", frame, 10) as project:
        assert np.allclose(then.probabilities, row_labels(project).probabilities)


def test_simulate_gives_a_scales_error_and_replays_pairs(tmp_path, capsys):
    ratings().to_csv(tmp_path / "scale.csv", index=False)
    results = grayzone.simulate(
        tmp_path / "scale.csv",
        "truth",
        question=SCALE,
        budgets=[5, 40, 150],
        seeds=1,
        output=tmp_path / "x.svg",
    )
    errors = results.mean_absolute_error
    assert errors.is_monotonic_decreasing and errors[2] == 0
    preferences().to_csv(tmp_path / "pair.csv", index=False)
    options = [
        "--truth",
        "truth",
        "--question",
        "pair",
        "--grader",
        "judge_ab",
        "--budget",
        "150",
        "--seeds",
        "1",
    ]
    assert not main(["simulate", str(tmp_path / "pair.csv"), *options])
    assert "100.0%" in capsys.readouterr().out
