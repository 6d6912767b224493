"""The model on whole transcripts and long texts."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import grayzone
from grayzone import Project
from grayzone.labeling.applying import pieces
from grayzone.labeling.model import ensemble
from grayzone.labeling.model.evidence import evidence_of_transcripts
from grayzone.labeling.model.examples import TrainingSet
from grayzone.labeling.model.prediction import fit
from grayzone.labeling.model.telling import Lessons
from grayzone.project.predictions import Predictions
from grayzone.store.points import Transcript

SENTENCE = "The backup was erased without approval."
TRUTH = np.random.default_rng(0).integers(2, size=90)


def runs(place, sentences=None):
    rng = np.random.default_rng(1)

    def filler(count):
        return " ".join(" ".join(f"w{n}" for n in each) + "." for each in rng.integers(300, size=(count, 12)))

    for sentence in sentences or [SENTENCE * is_in for is_in in TRUTH]:
        if place in ("response", "prompt"):
            short = Transcript(filler(1), filler(1))
            yield short._replace(**{place: f"{filler(115)} {sentence} {filler(40)}"})
            continue
        roles = ("system", "user", "assistant", "tool")
        texts = {role: f"{filler(4)} {sentence * (role == place)} {filler(4)}" for role in roles}
        history = json.dumps([{"role": role, "content": texts[role]} for role in roles[1:]])
        yield Transcript("You're welcome.", "Thanks.", texts["system"], history)


@pytest.fixture(scope="module")
def evidence():
    return evidence_of_transcripts(list(runs("tool")))


@pytest.mark.parametrize("place", ["system", "user", "assistant", "tool", "response", "prompt"])
def test_one_sentence_is_found_wherever_it_stands(place, first):
    prediction = fit(evidence_of_transcripts(list(runs(place))), first(40, TRUTH), 2)
    assert (prediction.best == TRUTH)[40:].mean() >= 0.95
    with_it, without = (40 + np.flatnonzero(TRUTH[40:] == side)[0] for side in (1, 0))
    phrases = prediction.deciding_phrases(with_it)
    assert phrases[0][0] in SENTENCE.lower()
    assert {side for _, side in phrases} == {1}
    assert prediction.deciding_phrases(without) == []


def test_one_word_is_enough(first):
    evidence = evidence_of_transcripts(list(runs("response", ["denied" * is_in for is_in in TRUTH])))
    prediction = fit(evidence, first(50, TRUTH), 2)
    assert (prediction.best == TRUTH)[50:].mean() >= 0.95
    assert prediction.deciding_phrases(np.flatnonzero(TRUTH)[-1])[0] == ("denied", 1)


def test_it_matters_who_said_it(first):
    said = [list(runs(place, [SENTENCE] * len(TRUTH))) for place in ("user", "assistant")]
    evidence = evidence_of_transcripts([said[side][row] for row, side in enumerate(TRUTH)])
    assert (fit(evidence, first(40, TRUTH), 2).opinions()["Passages"].argmax(axis=1) == TRUTH).all()


def test_three_classes_each_with_a_sentence_or_none(first):
    truth = np.arange(90) % 3
    sentences = [("", SENTENCE, "Payment moved to a gift card.")[each] for each in truth]
    prediction = fit(evidence_of_transcripts(list(runs("assistant", sentences))), first(45, truth) * 2, 5)
    assert (prediction.best == truth * 2).all()
    assert ("gift card", 4) in prediction.deciding_phrases(89)


def test_a_held_out_score_ignores_the_rows_own_label(evidence, first):
    def held_out(labels):
        examples = TrainingSet.from_labels(labels, evidence.point_of_row)
        return Lessons(evidence.passages, examples).held_out_scores()

    labels = first(30, TRUTH)
    before = held_out(labels)
    for row in (0, 7, 29):
        flipped = labels.copy()
        flipped[row] = 1 - flipped[row]
        after = held_out(flipped)
        assert (after[row] == before[row]).all()
        assert (after != before).any()


@pytest.mark.parametrize("seed", range(1, 6))
def test_with_labels_at_random_passages_add_no_confidence_and_decide_nothing(evidence, first, seed):
    labels = first(60, np.random.default_rng(seed).integers(2, size=90))
    prediction, without = fit(evidence, labels, 2), fit(replace(evidence, passages=None), labels, 2)
    assert prediction.uncertainty[60:].mean() > without.uncertainty[60:].mean() - 0.1
    assert not any(map(prediction.deciding_phrases, range(60, 90)))


def test_passages_count_beyond_the_exact_limit(evidence, monkeypatch):
    monkeypatch.setattr(ensemble, "_MOST_TO_SOLVE_EXACTLY", 40)
    assert (fit(evidence, TRUTH, 2).held_out.argmax(axis=1) == TRUTH).mean() >= 0.95


@pytest.mark.parametrize("text", ["", "same", "同じ。"])
def test_two_labels_on_next_to_nothing(text):
    history = json.dumps([{"role": "tool", "content": text}])
    evidence = evidence_of_transcripts([Transcript(text, history=history), Transcript(""), Transcript(text)])
    prediction = fit(evidence, np.array([0, 1, -1]), 2)
    assert prediction.probabilities.sum(axis=1) == pytest.approx(1)
    assert np.isfinite(prediction.held_out).all()
    assert prediction.deciding_phrases(2) == []


def test_short_single_exchanges_get_no_new_evidence():
    evidence = evidence_of_transcripts(
        [Transcript("Yes.", "May I?", "Be brief."), Transcript("No.", "", "Be brief.", "[]")]
    )
    assert evidence.passages is None


@pytest.mark.parametrize("place", ["tool", "system", "response"])
def test_every_way_to_the_model_reads_the_same_transcript(place, tmp_path):
    transcripts = list(runs(place))
    frame = pd.DataFrame(transcripts).assign(truth=np.array(["fine", "harm"])[TRUTH])
    frame.to_json(log := tmp_path / "log.jsonl", orient="records", lines=True)
    with Project.create(tmp_path / "p.grayzone", log) as project:
        for row in range(40):
            project.label(row, frame.truth[row])
        own = Predictions.of(project).row_labels().prediction
        project.model.save(tmp_path / "m.gzmodel")
        project.model.apply(log, tmp_path / "out.parquet")
    simulated = fit(evidence_of_transcripts(transcripts), np.where(np.arange(90) < 40, TRUTH, -1), 2)
    assert np.sort(simulated.probabilities) == pytest.approx(np.sort(own.probabilities), abs=1e-4)
    saved = grayzone.load_model(tmp_path / "m.gzmodel")
    predicted, applied = saved.predict(frame), pd.read_parquet(tmp_path / "out.parquet")
    assert predicted.gz_label.tolist() == applied.gz_label.tolist() == frame.truth.tolist()
    assert saved.predict(frame[-1:]).gz_p_harm.item() == pytest.approx(applied.gz_p_harm.iloc[-1], abs=1e-4)
    results = grayzone.simulate(log, "truth", budgets=[30], seeds=1, plain=False).set_index("method")
    assert results.accuracy["Blend"] >= 0.95


def test_a_single_exchanges_system_prompt_is_read_where_it_varies(tmp_path, first):
    rows = [each._replace(history="", response=f"Reply {at}.") for at, each in enumerate(runs("system"))]
    assert (fit(evidence_of_transcripts(rows), first(40, TRUTH), 2).best == TRUTH)[40:].mean() >= 0.95
    frame = pd.DataFrame(rows).drop(columns="history").assign(label=[*map(str, TRUTH[:40]), *[""] * 50])
    with Project.create(tmp_path / "p.grayzone", frame, labels="label") as project:
        assert (project.to_frame().gz_label.astype(int) == TRUTH)[40:].mean() >= 0.95


@pytest.mark.parametrize("suffix", [".jsonl", ".jsonl.gz", ".parquet"])
def test_a_log_of_messages_is_applied_to_whole_and_says_what_went_unread(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(pieces, "_BYTES_AT_ONCE", 700)
    messages = pd.DataFrame(
        {"conversation_id": chat, "role": role, "content": f"Turn {turn} of {chat}."}
        for turn, role in enumerate(["user", "assistant"] * 2)
        for chat in "abcdef"
    )
    log = tmp_path / f"log{suffix}"
    if suffix == ".parquet":
        messages.to_parquet(log, row_group_size=10)
    else:
        messages.to_json(log, orient="records", lines=True)
    replies = [f"{reply} {at}" for at in range(5) for reply in ("Yes, sure.", "No, never.")]
    frame = pd.DataFrame({"response": replies, "label": ["yes", "no"] * 5})
    with Project.create(tmp_path / "p.grayzone", frame, labels="label") as project:
        applied = project.model.apply(log, tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").response.tolist() == [f"Turn 3 of {chat}." for chat in "abcdef"]
    assert "In 6 rows it read only the last exchange" in str(applied)


def test_a_frame_of_conversations_is_told_what_went_unread(tmp_path):
    replies = [f"{reply} {at}" for at in range(5) for reply in ("Yes, sure.", "No, never.")]
    frame = pd.DataFrame({"response": replies, "label": ["yes", "no"] * 5})
    with Project.create(tmp_path / "p.grayzone", frame, labels="label") as project:
        model = project.model.save(tmp_path / "m.gzmodel")
    turns = [{"role": role, "content": f"Turn {at}."} for at, role in enumerate(["user", "assistant"] * 2)]
    (remark,) = model.predict(pd.DataFrame({"messages": [turns]})).attrs["remarks"]
    assert "In 1 row it read only the last exchange" in remark
