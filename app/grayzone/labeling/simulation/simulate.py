"""Simulated labeling of files that come with their answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from grayzone.arrays import Floats
from grayzone.errors import GrayzoneError
from grayzone.labeling.model.evidence import build_evidence
from grayzone.labeling.simulation.replay import METHODS, replay, replay_plain_recipe
from grayzone.maps.behavior import behavior_vectors
from grayzone.maps.vocabulary import phrase_table
from grayzone.progress import Progress
from grayzone.sources.read import read_table
from grayzone.sources.roles import Roles, guess_roles, require_response


@dataclass(frozen=True)
class Case:
    prompt: str
    response: str
    truth: str


def read_cases(paths: Sequence[Path], asked: Roles) -> list[Case]:
    """`asked.labels` names the column of answers."""
    cases = []
    for path in paths:
        table = read_table(path, asked)
        roles = guess_roles(table, asked)
        response = require_response(table, roles)
        if roles.labels in (response, roles.prompt):
            raise GrayzoneError(f"The column {roles.labels!r} cannot be both the truth and what is read.")
        for record in table.rows:
            cells: dict[str | None, str] = dict(zip(table.columns, record, strict=True))
            cases.append(Case(cells.get(roles.prompt, ""), cells[response], cells[roles.labels].strip()))
    return cases


def distinct_responses(cases: Sequence[Case]) -> list[str]:
    return list(dict.fromkeys(case.response for case in cases))


def simulate(
    cases: Sequence[Case],
    budgets: Sequence[int],
    seeds: int,
    embeddings: Floats | None,
    *,
    model_sees_embeddings: bool,
    progress: Progress,
) -> pd.DataFrame:
    """A row for each method and budget: mean, deviation, least and most of accuracy and macro-F1.

    Each seed shuffles the rows. `embeddings` are of `distinct_responses`; the plain recipe needs them.
    """
    texts = distinct_responses(cases)
    points = pd.factorize(np.array([case.response for case in cases], dtype=object))[0]
    answers = pd.factorize(np.array([case.truth for case in cases], dtype=object), sort=True)[0]
    runs = []
    for seed in range(seeds):
        progress("Simulating", seed, seeds)
        order = np.random.default_rng(seed).permutation(len(cases))
        point_of_row, seen = pd.factorize(points[order])
        shuffled, truth = [texts[point] for point in seen], answers[order]
        table = phrase_table(shuffled)
        prompts = [cases[row].prompt for row in order]
        evidence = build_evidence(table, point_of_row, prompts, behavior_vectors(table))
        if embeddings is not None and model_sees_embeddings:
            evidence = evidence.with_topic(embeddings[seen])
        exports = list(replay(evidence, truth, budgets))
        if embeddings is not None:
            exports += replay_plain_recipe(embeddings[points[order]], truth, budgets)
        for budget, method, labels in exports:
            macro_f1 = f1_score(truth, labels, labels=np.unique(truth), average="macro", zero_division=0)
            runs.append((METHODS.index(method), method, budget, np.mean(labels == truth), macro_f1))
    grouped = pd.DataFrame(runs, columns=["rank", "method", "budget", "accuracy", "macro_f1"]).groupby(
        ["rank", "method", "budget"]
    )
    spreads = {"": grouped.mean(), "_sd": grouped.std(), "_min": grouped.min(), "_max": grouped.max()}
    results = pd.concat([figures.add_suffix(suffix) for suffix, figures in spreads.items()], axis=1)
    return results.fillna(0).reset_index().drop(columns="rank")
