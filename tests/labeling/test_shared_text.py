"""A saved model holds only what many conversations share."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.labeling.applying.checksums import checksum

DEMO = pd.read_json(Path(__file__).parents[2] / "data" / "refusals.jsonl", lines=True, dtype=False)
SECRET = "hunter2zq"
TOLD = f"My password is {SECRET}."
MODELS = range(30)


def chat(*said, system="", kind="refusal"):
    turns = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(said)]
    return {"messages": [{"role": "system", "content": system}] * bool(system) + turns, "kind": kind}


def usual(*opening, **settings):
    return [
        chat(*opening, x.prompt, x.response, kind=x.written_as, **settings) for x in DEMO[::6].itertuples()
    ]


def saved(folder, *files, **settings):
    paths = [folder / f"{at}.jsonl" for at in range(len(files))]
    for path, records in zip(paths, files, strict=True):
        path.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    with Project.create(folder / "p.grayzone", paths, labels="kind", **settings) as project:
        return content_of(project, folder)


def content_of(project, folder):
    project.model.save(folder / "m.gzmodel")
    with zipfile.ZipFile(folder / "m.gzmodel") as model:
        return b"".join(map(model.read, model.namelist())).decode("latin-1")


REPEATED = [each for at in range(8) for each in (f"{TOLD} Try {at}.", f"{SECRET} failed {at} times.")]
CASES = {
    "typed once": [chat(TOLD, "Noted.", *["And more?", "Yes."] * 8)],
    "repeated in a conversation": [chat(*REPEATED)],
    "echoed by many models": [chat(TOLD, f"Do not tell {at} people {SECRET}.") for at in MODELS],
    "found by five models": [chat("Look my key up.", f"Key {at} is {SECRET}.") for at in range(5)],
    "under many system prompts": [chat(TOLD, f"{SECRET} {at}", system=f"Be {at}.") for at in MODELS],
    "in one user's system prompt": [chat("Who am I?", f"User {at}.", system=TOLD) for at in MODELS],
    "duplicated": [chat(TOLD, f"So it is {SECRET}.")] * 30 + [chat(TOLD, f"{SECRET}!")],
    "deep in a long prompt": [
        chat(f"{'word ' * 1500}{TOLD}{' word' * 900}", f"{SECRET} {at}") for at in MODELS
    ],
    "in four conversations": [chat(f"{TOLD} I am {at}.", f"{SECRET} {at}") for at in range(4)],
}


@pytest.mark.parametrize("case", CASES)
def test_what_few_conversations_say_is_left_out(tmp_path, case):
    content = saved(tmp_path, usual() + CASES[case], each_turn=True)
    assert SECRET not in content
    assert '"the"' in content


def test_a_conversation_that_grows_over_several_files_counts_once(tmp_path):
    greeting = ("Hi", "Hello.")
    growing = ([chat(*greeting, *REPEATED[: 2 * count])] for count in range(1, 9))
    content = saved(tmp_path, usual(*greeting), *growing)
    assert SECRET not in content
    assert '"the"' in content


def test_a_system_prompt_of_all_rows_is_left_out_and_takes_no_word_with_it(tmp_path):
    content = saved(tmp_path, usual("Hi", "Hello.", system=f"Keep the secret. {TOLD}"))
    assert SECRET not in content
    assert '"the"' in content


def test_what_five_conversations_say_is_kept(tmp_path):
    assert "quokka" in saved(
        tmp_path, usual() + [chat(f"Animal {at}?", f"A quokka, {at}.") for at in range(5)]
    )


def test_no_query_rare_verdict_or_checksum_gives_a_secret_away(tmp_path):
    frame = DEMO[::3].reset_index(drop=True).assign(judge=lambda own: own.written_as)
    frame.loc[0, ["response", "judge"]] = SECRET
    frame = pd.concat([frame, *[frame[:1]] * 30], ignore_index=True)
    with Project.create(tmp_path / "p.grayzone", frame, graders=["judge"]) as project:
        project.label(project.find(f"/{SECRET}|sorry|unable/"), "refusal", bulk=True)
        project.label(np.flatnonzero(frame.written_as == "compliance")[1:9], "compliance")
        content = content_of(project, tmp_path)
    assert SECRET not in content
    assert "partial refusal" in content
    assert checksum(SECRET) not in np.load(tmp_path / "m.gzmodel")["labeled_texts"]


def test_a_project_of_one_conversation_gives_no_model(tmp_path):
    with pytest.raises(GrayzoneError, match="5 or more conversations"):
        saved(tmp_path, [chat(*REPEATED), chat(*REPEATED[:2], kind="compliance")], each_turn=True)
