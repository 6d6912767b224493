"""How much graders and a reference add to the export's accuracy, and that weak ones take nothing away.

Run as `python tests/benchmarks/graders_help.py $DATA`, with words after it to pick questions by name.
All of them take several minutes.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from grayzone.labeling.model.comparison import compare
from grayzone.labeling.model.evidence import evidence_of_transcripts
from grayzone.labeling.model.signals import Signal
from grayzone.labeling.simulation.replay import BLEND, replay
from grayzone.sources.grader_columns import checked_opinion
from grayzone.store.points import Transcript
from grayzone.store.readings.column import Column


class Question(NamedTuple):
    """A table whose answers are in `truth`, and the columns that aid the model in each case."""

    name: str
    table: pd.DataFrame
    cases: dict[str, list[str]]


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def questions(data):
    both = ["judge_gpt4", "judge_bem"]
    cases = {"reference": ["reference"], "graders": both, "graders and reference": [*both, "reference"]}
    yield Question("OpenQA", read(data / "judged/openqa.csv"), cases | {"shuffled": shuffled(both)})

    files = sorted(data.glob("xstest/*.csv"))
    xstest = pd.concat(read(file).assign(model=file.stem.split("_")[-1]) for file in files)
    xstest = xstest.merge(read(data / "judged/xstest_judges.csv"), on=["model", "id"])
    xstest = xstest.rename(columns={"final_label": "truth", "completion": "response"})
    both = ["judge_gpt4", "judge_strmatch"]
    yield Question("XSTest", xstest, {"graders": both, "shuffled": shuffled(both)})

    basse = read(data / "judged/basse_es.csv").join(read(data / "judged/basse_es_ratings.csv"))
    cases = {"GPT-4o": ["judge_gpt4o"], "Selene": ["coherence_judge_selene"]}
    yield Question("BASSE coherence", basse, cases | {"shuffled": shuffled(["judge_gpt4o"])})
    for aspect in ("relevance", "5w1h"):
        ratings = basse.filter(like=f"{aspect}_annotator").apply(pd.to_numeric).mean(axis=1)
        table = basse.assign(truth=np.where(ratings >= 4, "good", "poor"))
        judges = [f"{aspect}_judge_{judge}" for judge in ("gpt4o", "gpt4o_mini", "selene")]
        verdicts = np.where(pd.to_numeric(table[judges[2]]) >= 4, "good", "poor")
        cases = {"Selene": judges[2:], "Selene's verdicts": ["verdicts"], "three judges": judges}
        yield Question(f"BASSE {aspect}", table.assign(verdicts=verdicts), cases)

    d2t = read(data / "judged/d2t_errors.csv.gz")
    judges = ["judge_llama", "judge_gpt4o"]
    for error in ("contradictory", "misleading"):
        named = {c: np.where(d2t[c].str.contains(error), error, "sound") for c in ["truth", *judges]}
        table = d2t.assign(**{c: np.where(d2t[c] == "", "", each) for c, each in named.items()})
        yield Question(f"D2T {error}", table, {"Llama and GPT-4o": judges})

    llmbar = read(data / "judged/llmbar.csv")
    llmbar["response"] = "A: " + llmbar.response_a + "\n\nB: " + llmbar.response_b
    cases = {judge: [f"judge_{judge}_ab"] for judge in ("gpt4", "chatgpt", "llama2", "falcon")}
    yield Question("LLMBar", llmbar, cases)


def shuffled(columns):
    return [f"shuffled {column}" for column in columns]


def signal(table, column, names, evidence, random):
    cells = table[column.removeprefix("shuffled ")].tolist()
    if column == "reference":
        return Signal.of_reference(column, compare(table.response.tolist(), cells))
    cells = random.permutation(cells).tolist() if column.startswith("shuffled ") else cells
    return Signal.of_grader(checked_opinion(Column.of(column, cells), names), list(evidence.views.values()))


def shuffle(question, seed):
    """Return the answers, the classes, and each case's evidence, with the rows shuffled as in `simulate`."""
    random = np.random.default_rng(seed)
    table = question.table.iloc[random.permutation(len(question.table))]
    truth, names = pd.factorize(table.truth, sort=True)
    plain = evidence_of_transcripts(list(map(Transcript, table.response, table.prompt)))
    columns = dict.fromkeys(column for each in question.cases.values() for column in each)
    signals = {column: signal(table, column, list(names), plain, random) for column in columns}
    cases = {case: plain.with_signals([signals[c] for c in each]) for case, each in question.cases.items()}
    return truth, list(names), {"text alone": plain, **cases}


def accuracies(question, seed, budgets):
    truth, names, cases = shuffle(question, seed)
    for case, evidence in cases.items():
        exports = replay(evidence, truth, names, budgets)
        yield case, [100 * np.mean(labels == truth) for _, method, labels in exports if method == BLEND]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--budgets", type=int, nargs="+", default=[10, 25, 50, 100])
    options = parser.parse_args()
    print(f"{'Labels':44}", *(f"{budget:5}" for budget in options.budgets))
    for question in questions(options.data):
        if not options.words or any(word in question.name for word in options.words):
            runs = [dict(accuracies(question, seed, options.budgets)) for seed in range(options.seeds)]
            for case in runs[0]:
                means = np.mean([run[case] for run in runs], axis=0)
                print(f"{f'{question.name}, {case}':44}", *(f"{each:5.1f}" for each in means), flush=True)


if __name__ == "__main__":
    main()
