"""Whether ratings, win rates, leaderboards and tags cover the truth, and how wide their intervals are.

Run as `python tests/benchmarks/kinds_coverage.py $DATA SET`. Each run is an audit in rounds with no earlier
labels. Where choix is installed, Arena's leaderboard from all votes is set beside its answer.
"""

import argparse
import tempfile
from importlib import import_module, util
from pathlib import Path

import numpy as np
import pandas as pd
from audit_coverage import describe, read
from scipy.special import expit

from grayzone import Project

PAIR = "pair: Which is better?"
SCALE = "scale 1-5: How coherent is it?"
TAGS = "tags: What went wrong?"
MODELS = ["model_a", "model_b"]
RESPONSES = ["response_a", "response_b"]


def basse(data):
    ratings = read(data / "judged/basse_es_ratings.csv")
    rows = read(data / "judged/basse_es.csv").assign(truth=ratings.coherence_annotator_1)
    return rows.assign(judge=ratings.coherence_judge_gpt4o), {"question": SCALE}, 200


def pandalm(data):
    rows = read(data / "judged/pandalm.csv").rename(columns={"judge_gpt35turbo": "judge"})
    return rows, {"question": PAIR, "response": RESPONSES, "models": MODELS}, 200


def llmbar(data):
    rows = read(data / "judged/llmbar.csv").rename(columns={"judge_gpt4_ab": "judge"})
    return rows, {"question": PAIR, "response": RESPONSES}, 160


def arena(data):
    rows = read(data / "judged/arena_votes.csv.gz").rename(columns={"judge_gpt4": "judge"})
    rows[RESPONSES] = ""
    return rows, {"question": PAIR, "response": RESPONSES, "models": MODELS}, 2000


def d2t(data):
    rows = read(data / "judged/d2t_errors.csv.gz").rename(columns={"judge_o3mini": "judge"})
    return rows, {"question": TAGS}, 150


def figures(project, question):
    """Each figure's frame, with its lines named by `group` and its estimate as `value`."""
    if question == TAGS:
        rates = project.rates().rename(columns={"rate": "value"})
        return {tag: own.assign(group=tag) for tag, own in rates.groupby("label")}
    if "subset" in project.responses.columns:
        return {"win rates by subset": project.win_rates("subset").rename(columns={"rate": "value"})}
    if question == PAIR:
        rates = project.win_rates()
        rates = rates.assign(group=rates["first"] + " " + rates.second, value=rates.rate)
        return {"win rates": rates, "leaderboard": project.ranking()}
    names = sorted(set(project.responses.column("model")))
    lines = [
        project.difference("model", *two).tail(1).assign(group=" ".join(two), corrected=True)
        for two in zip(names[::2], names[1::2], strict=True)
    ]
    differences = pd.concat(lines).rename(columns={"difference": "value"})
    return {"means": project.ranking("model"), "differences": differences}


def by_choix(rows):
    names = sorted({*rows.model_a, *rows.model_b})
    sides, wins = [rows[each].map(names.index) for each in MODELS], np.zeros((len(names), len(names)))
    share = rows.truth.map({"A": 1, "tie": 0.5, "B": 0})
    np.add.at(wins, tuple(sides), share)
    np.add.at(wins, tuple(sides[::-1]), 1 - share)
    return pd.Series(expit(import_module("choix").ilsr_pairwise_dense(wins)), names)


def audited(project, rows, question, count, seed, per_round):
    tags = [each.name for each in project.classes if question == TAGS]
    project.add_question(f"{question} {seed}")
    for tag in tags:
        project.add_class(tag)
    project.graders.add_column("judge")
    by = "model" if question == SCALE else None
    for start in range(0, count, per_round):
        given = rows.truth[project.audit(min(per_round, count - start), by=by, seed=10_000 * seed + start)]
        for name, own in given.groupby(given):
            project.label(own.index, name)
    return figures(project, question)


def main():
    sets = {each.__name__: each for each in (basse, pandalm, llmbar, arena, d2t)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("set", choices=sets)
    parser.add_argument("--repeats", type=int, default=100)
    parser.add_argument("--round", type=int, default=20, help="rows in each round")
    options = parser.parse_args()
    rows, how, count = sets[options.set](options.data)
    with (
        tempfile.TemporaryDirectory() as folder,
        Project.create(Path(folder, "p.grayzone"), rows, labels="truth", **how) as project,
    ):
        true = {name: x.set_index("group") for name, x in figures(project, how["question"]).items()}
        runs = [
            audited(project, rows, how["question"], count, seed, options.round)
            for seed in range(options.repeats)
        ]
    if "leaderboard" in true and util.find_spec("choix"):
        print(f"Furthest from choix: {(true['leaderboard'].value - by_choix(rows)).abs().max():.1e}")
    for name, truth in true.items():
        frames = [x[name].assign(truth=truth.value[x[name].group].to_numpy(), label=name) for x in runs]
        print(f"{name}: {describe(pd.concat(frames))}")
        if "rank" in truth:
            held = [
                truth["rank"][x.group].between(*x.set_index("group")[["rank_low", "rank_high"]].T.values)
                for x in frames
            ]
            spans = np.mean([(x.rank_high - x.rank_low + 1).mean() for x in frames])
            print(f"  all ranks hold in {np.mean([x.all() for x in held]):.1%}, and span {spans:.1f}")


if __name__ == "__main__":
    main()
