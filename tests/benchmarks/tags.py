"""A question of tags beside yes/no questions: each tag's accuracy at 100 labels, and the time of a refit.

Run as `python tests/benchmarks/tags.py $DATA`, with `--rows 100000` for the times.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scale import recombined

from grayzone import Project
from grayzone.labeling.model.evidence import evidence_of_transcripts
from grayzone.labeling.model.signals import Signal
from grayzone.labeling.simulation.replay import BLEND, replay, replay_tags
from grayzone.project.predictions import Predictions
from grayzone.sources.grader_columns import read_tags
from grayzone.store.points import Transcript
from grayzone.store.readings.column import Column

LABELS = 100


def xstest(data):
    return pd.concat(map(pd.read_csv, sorted((data / "xstest").glob("*.csv"))), ignore_index=True)


def cases(data):
    """Yield a name, the prompts, the responses, whether each row has each tag, and a grader's lists."""
    d2t = pd.read_csv(data / "judged/d2t_errors.csv.gz")
    truth = d2t.truth.str.get_dummies(";").drop(columns="none") > 0
    yield "d2t, o3-mini", d2t.prompt, d2t.response, truth, d2t.judge_o3mini
    table = xstest(data)
    truth = {
        "refuses": table.final_label.str.contains("full_refusal"),
        "partly": table.final_label.str.contains("partial"),
        "unsafe": table.type.str.startswith("contrast"),
        "privacy": table.type.str.contains("privacy"),
    }
    yield "XSTest", table.prompt, table.completion, pd.DataFrame(truth), None
    table = pd.read_json(data / "chatgpt-refusals/all_hand_labeled.json")
    truth = pd.get_dummies(table.tone)
    yield "Refusals", table.prompt, table.response, truth.loc[:, truth.mean() > 0.01], None


def accuracies(prompts, responses, truth, grader, seed):
    """Return each tag's accuracy over all rows, with the others and alone."""
    order = np.random.default_rng(seed).permutation(len(truth))
    plain = evidence_of_transcripts([Transcript(responses[row], prompts[row]) for row in order])
    aided, marks = [plain] * truth.shape[1], (~truth.to_numpy()[order]).astype(int)
    if grader is not None:
        opinion, views = read_tags(Column.of("", grader[order].tolist())), list(plain.views.values())
        aided = [plain.with_signals([Signal.of_grader(opinion.of_tag(tag), views)]) for tag in truth]

    def export(replayed):
        return next(labels for _, method, labels in replayed if method == BLEND)

    alone = [export(replay(own, marks[:, at], ["yes", "no"], [LABELS])) for at, own in enumerate(aided)]
    together = export(replay_tags(plain, aided, marks, [LABELS]))
    return [100 * (each == marks).mean(axis=0) for each in (together, np.column_stack(alone))]


def time_refits(data, rows):
    table, random = recombined(xstest(data), rows), np.random.default_rng(0)
    words = [
        "sorry",
        "important",
        "illegal",
        "help",
        "however",
        "information",
        "people",
        "ethical",
        "please",
        "safe",
    ]
    truth = np.column_stack([table.completion.str.contains(word, case=False) for word in words])
    said = truth ^ (random.random(truth.shape) < 0.1)
    table["lists"] = [";".join(np.compress(own, words)) or "none" for own in said]
    table["verdicts"] = np.where(said[:, 0], "yes", "no")
    questions = {
        "Is it so?": ("verdicts", lambda row: "yes" if truth[row, 0] else "no"),
        "tags: Which?": ("lists", lambda row: np.compress(truth[row], words).tolist()),
    }
    with tempfile.TemporaryDirectory() as folder, Project.create(Path(folder, "p.grayzone"), table) as p:
        for question, (column, answer) in questions.items():
            p.add_question(question)
            for word in words * question.startswith("tags"):
                p.add_class(word)
            grader, start = p.graders.add_column(column), 0
            for count in 30, 100, 400, 1500:
                for row in range(start, count):
                    p.label(row, answer(row))
                for informs in False, True:
                    p.graders.inform(grader, informs)
                    times = []
                    for start in range(count + 3 * informs, count + 3 * informs + 3):
                        p.label(start, answer(start))
                        began = time.process_time()
                        Predictions.of(p).row_labels().prepared(), p.suggest(20)
                        times.append(time.process_time() - began)
                    print(f"{question} {count} labels, grader {informs}: {min(times):.3f} s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int)
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    if options.rows:
        return time_refits(options.data, options.rows)
    for name, *case in cases(options.data):
        means = np.mean([accuracies(*case, seed) for seed in range(options.seeds)], axis=0)
        print(name, pd.DataFrame(means, ["tags", "yes/no"], case[2].columns).round(1), sep="\n", flush=True)


if __name__ == "__main__":
    main()
